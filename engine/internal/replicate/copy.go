package replicate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/warehouse"
	"rockygo/internal/dialect"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// Copier copies tables within one warehouse.
type Copier struct {
	Spell warehouse.Speller
	Conn  warehouse.Conn
	// Stamp makes the name of a table that is kept aside unique.
	Stamp string
	// MayDrift, if set, can refuse a change to a target's columns.
	MayDrift func(Drift) error
}

// Found is what the warehouse holds of a table's two ends.
type Found struct{ Source, Target warehouse.Description }

// Describe looks at some tables in one go.
func (c *Copier) Describe(ctx context.Context, tables ...*Table) ([]Found, error) {
	names := make([]warehouse.Name, 0, 2*len(tables))
	for _, t := range tables {
		names = append(names, t.Source, t.Target)
	}
	described, err := c.Conn.Describe(ctx, names)
	found := make([]Found, 0, len(tables))
	for pair := range slices.Chunk(described, 2) {
		found = append(found, Found{pair[0], pair[1]})
	}
	return found, err
}

// Work is what one copy will do.
type Work struct {
	// Compared is true if there is a target whose columns were compared with the source's.
	Compared bool
	Drift    []Drift
	// Statements follow those of the drift. An append has none, since they depend on the target's rows.
	Statements []string
	appends    bool
	copy       warehouse.Copy
	// unlike holds the columns whose old values may no longer equal the source's.
	unlike []string
}

// Plan works out a copy. It reads nothing.
func (c *Copier) Plan(t *Table, found Found) (*Work, error) {
	if err := t.admit(found); err != nil {
		return nil, err
	}
	w := &Work{copy: warehouse.Copy{Source: t.Source, Target: t.Target, Computed: t.Computed}}
	for _, column := range found.Source.Columns {
		w.copy.Columns = append(w.copy.Columns, column.Name)
	}
	switch existing := found.Target.Kind; {
	case t.Strategy == project.MaterializedView:
		return nil, errors.New("this warehouse has no materialized views; use the strategy view or full_refresh")
	case t.Strategy == project.View && existing == warehouse.Table:
		return nil, fmt.Errorf("%s is a table, whose rows a view would discard; drop it first", t.Target)
	case t.Strategy == project.View:
		w.Statements = c.Spell.Replace(warehouse.View, t.Target, c.Query(t))
	case existing == warehouse.View:
		w.Statements = append([]string{c.Spell.Drop(existing, t.Target)}, c.create(t, w, t.Target)...)
	case existing == "":
		w.Statements = c.create(t, w, t.Target)
	default:
		c.update(t, w, found)
	}
	for _, drift := range w.Drift {
		if c.MayDrift != nil && c.MayDrift(drift) != nil {
			return nil, c.MayDrift(drift)
		}
	}
	return w, nil
}

// admit refuses a table that cannot be copied rightly.
func (t *Table) admit(found Found) error {
	switch {
	case t.Err != nil:
		return t.Err
	case found.Source.Err != nil:
		return fmt.Errorf("cannot describe the source %s: %w", t.Source, found.Source.Err)
	case found.Target.Err != nil && !errors.Is(found.Target.Err, warehouse.ErrNotFound) && found.Target.Kind != warehouse.View:
		return fmt.Errorf("cannot describe the target %s: %w", t.Target, found.Target.Err)
	}
	columns := found.Source.Columns
	for _, computed := range t.Computed {
		if _, taken := find(columns, computed.Name); taken {
			return fmt.Errorf("%s has a column %s, and so has metadata_columns; rename the metadata column", t.Source, computed.Name)
		}
	}
	if t.Strategy == project.Incremental {
		return t.require(columns, "timestamp_column", t.Timestamp)
	}
	for _, computed := range t.Computed {
		columns = append(slices.Clip(columns), warehouse.Column{Name: computed.Name})
	}
	if t.Strategy == project.Merge {
		return t.require(columns, "merge_keys", t.Keys...)
	}
	return nil
}

func (t *Table) require(columns []warehouse.Column, setting string, names ...string) error {
	for _, name := range names {
		if _, found := find(columns, name); found {
			continue
		}
		help := "name another, or choose another strategy in a table override"
		if nearest := text.Nearest(name, slices.Values(columnNames(columns))); nearest != "" {
			help = "did you mean " + nearest + "?"
		}
		return fmt.Errorf("%s has no column %s, which %s names; %s", t.Source, name, setting, help)
	}
	return nil
}

func columnNames(columns []warehouse.Column) (names []string) {
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}

// Query selects all of a source's rows, with the metadata columns.
func (c *Copier) Query(t *Table) string {
	list := "*"
	for _, column := range t.Computed {
		list += fmt.Sprintf(", CAST(%s AS %s) AS %s", column.SQL, column.Type, c.Spell.Identifier(column.Name))
	}
	return "SELECT " + list + " FROM " + c.Spell.Relation(t.Source)
}

func (c *Copier) create(t *Table, w *Work, name warehouse.Name) (statements []string) {
	if t.Strategy == project.Merge {
		statements = append(statements, c.Spell.RequireUnique(w.copy, t.Keys))
	}
	return append(statements, c.Spell.Replace(warehouse.Table, name, c.Query(t))...)
}

// update plans a copy into a table that exists.
func (c *Copier) update(t *Table, w *Work, found Found) {
	d := compare(c.Spell, t, found.Source.Columns, found.Target.Columns)
	if _, timed := find(found.Target.Columns, t.Timestamp); t.Strategy == project.Incremental && !timed {
		d.conflicts = append(d.conflicts, "the target has no column "+t.Timestamp+" to tell which rows it holds")
	}
	for _, key := range t.Keys {
		if _, keyed := find(found.Target.Columns, key); t.Strategy == project.Merge && !keyed {
			d.conflicts = append(d.conflicts, "the target has no column "+key+" to match its rows by")
		}
	}
	w.Compared, w.Drift, w.unlike = true, d.inPlace(c.Spell, t.Target), columnNames(slices.Concat(d.added, d.widened))
	if d.conflicts != nil {
		w.Drift = []Drift{{Action: Recreate, Reason: strings.Join(d.conflicts, "; ")}}
	}
	switch {
	case t.Strategy == project.FullRefresh:
		for i := range w.Drift {
			w.Drift[i].Statements = nil // the table is replaced in any case
		}
		w.Statements = c.create(t, w, t.Target)
	case d.conflicts != nil:
		c.rebuild(t, w)
	case t.Strategy == project.Merge:
		w.Statements = c.Spell.Merge(w.copy, t.Keys)
	default:
		w.appends = true
	}
}

// rebuild builds the target aside and swaps it in. The old table stays, since
// it may hold rows that the source has purged.
func (c *Copier) rebuild(t *Table, w *Work) {
	drift, fresh := &w.Drift[0], t.Target
	drift.KeptAs = t.Target
	drift.KeptAs.Table += "__rocky_before_" + c.Stamp
	fresh.Table += "__rocky_new_" + c.Stamp
	drift.Reason += "; the old rows are kept in " + drift.KeptAs.String()
	w.Statements = append(c.create(t, w, fresh), c.Spell.Rename(t.Target, drift.KeptAs.Table), c.Spell.Rename(fresh, t.Target.Table))
}

// Copied is what a copy did.
type Copied struct {
	Rows *int64
	// SQL is the last statement that was sent.
	SQL string
	// Untimed counts the source's rows that have no timestamp and that the target lacks.
	Untimed int64
}

// Copy carries out planned work, as one transaction.
func (c *Copier) Copy(ctx context.Context, t *Table, found Found, w *Work) (done Copied, err error) {
	var statements []string
	for _, drift := range w.Drift {
		statements = append(statements, drift.Statements...)
	}
	if statements = append(statements, w.Statements...); w.appends {
		var a warehouse.Append
		if a, done.Untimed, err = c.survey(ctx, t, found, w); err != nil {
			return done, err
		}
		statements = append(statements, c.Spell.Append(a))
	}
	done.SQL = statements[len(statements)-1]
	done.Rows, err = c.Conn.Write(ctx, statements...)
	return done, err
}

// survey asks the target which rows it needs, and which columns of its newest ones can be relied on.
func (c *Copier) survey(ctx context.Context, t *Table, found Found, w *Work) (a warehouse.Append, untimed int64, err error) {
	candidates := slices.DeleteFunc(slices.Clone(found.Source.Columns), func(column warehouse.Column) bool {
		return !t.isTimestamp(column.Name) && (slices.Contains(w.unlike, column.Name) || !t.identifies(found, column))
	})
	target, timestamp := c.Spell.Relation(t.Target), c.Spell.Identifier(t.Timestamp)
	counts := ""
	for _, column := range candidates {
		counts += ", count(" + c.Spell.Identifier(column.Name) + ")"
	}
	rows, err := c.Conn.Query(ctx, fmt.Sprintf(
		"SELECT (SELECT count(*) FROM %[1]s WHERE %[3]s IS NULL), (SELECT count(*) FROM %[2]s WHERE %[3]s IS NULL), count(*)%[4]s "+
			"FROM %[2]s WHERE %[3]s = (SELECT max(%[3]s) FROM %[2]s)", c.Spell.Relation(t.Source), target, timestamp, counts))
	if err != nil {
		return a, 0, err
	}
	count := func(i int) int64 { n, _ := rows[0][i].(int64); return n }
	inSource, inTarget, tied := count(0), count(1), count(2)
	a = warehouse.Append{Copy: w.copy, Timestamp: t.Timestamp}
	switch {
	case tied == 0 && inTarget == 0:
		a.Extent, inSource = warehouse.Everything, 0
	case tied == 0:
		a.Extent = warehouse.Timed
	}
	// A NULL may stand for a value that the source had before the target had the column.
	for i, column := range candidates {
		if count(3+i) == tied {
			a.Identity = append(a.Identity, column.Name)
		}
	}
	return a, max(inSource-inTarget, 0), nil
}

func (t *Table) isTimestamp(column string) bool {
	return dialect.Fold(column) == dialect.Fold(t.Timestamp)
}

// identifies reports whether a column helps to know a row again: the merge keys
// do if the table has them, and otherwise any whose values a reload cannot round.
func (t *Table) identifies(found Found, column warehouse.Column) bool {
	if len(t.Keys) > 0 && t.require(found.Source.Columns, "", t.Keys...) == nil {
		return slices.ContainsFunc(t.Keys, func(key string) bool { return dialect.Fold(key) == dialect.Fold(column.Name) })
	}
	return !slices.Contains([]string{"FLOAT", "DOUBLE", "REAL", "DOUBLE PRECISION"}, strings.ToUpper(column.Type))
}
