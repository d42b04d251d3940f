package strategy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

// history is the snapshot strategy: it keeps every version of each row.
type history struct {
	load
	meta project.SnapshotColumns
	// runID is set for a snapshot pipeline. There it is every new version's id, any difference in
	// updated_at is a change, versions begin at the run's time, and NULL is a key like any other.
	runID string
}

// ForPipeline returns the strategy of a snapshot pipeline.
func ForPipeline(p *project.Pipeline, runID string) Strategy {
	keys := &project.StrategyKeys{UniqueKey: p.UniqueKey, UpdatedAt: p.UpdatedAt, ChangeTest: "check", CheckColumns: project.Names{p.UpdatedAt}}
	if p.InvalidateHardDeletes {
		keys.HardDeletes = "invalidate"
	}
	return history{load{keys, project.Snapshot, replace{kind: warehouse.Table}}, keys.SnapshotColumns(), runID}
}

func (history) Note() string { return "the times are those of the run" }

func (h history) Statements(ctx context.Context, spell warehouse.Speller, work Work) ([]string, error) {
	v := &versions{history: h, spell: spell, work: work, clock: warehouse.Stored(spell, "TIMESTAMP")}
	query := h.first.keyed(spell, work.Query)
	alterations, err := v.survey(ctx, query)
	if err != nil {
		return nil, err
	}
	if h.runID == "" {
		query = fmt.Sprintf("SELECT * FROM (\n%s\n) AS __rocky_keys WHERE %s", query, v.each(h.UniqueKey, "# IS NOT NULL", " AND "))
	}
	statements := slices.Concat([]string{spell.CreateEmpty(work.Target, v.shape(query))}, alterations,
		spell.Staged(work.Target, query, h.UniqueKey, func(rows string) []string { return []string{v.merge(rows)} }))
	return h.first.inPlaceOf(spell, work, statements...)
}

// survey finds which columns are captured, and returns what makes the target hold them.
func (v *versions) survey(ctx context.Context, query string) ([]string, error) {
	if v.work.Conn == nil {
		if v.columns = v.first.inferred(v.work); v.columns == nil {
			return nil, ErrNeedsWarehouse
		}
		return nil, nil
	}
	columns, err := columnsOf(ctx, v.work, query)
	if err != nil {
		return nil, err
	}
	for _, name := range v.meta.Names() {
		if find(columns, name) != nil {
			return nil, fmt.Errorf("a snapshot adds a column named %s, and the rows have one already", name)
		}
	}
	if changed := find(columns, v.UpdatedAt); changed != nil && warehouse.HasZone(changed.Type) {
		v.clock = warehouse.Stored(v.spell, changed.Type)
	}
	var alterations []string
	if v.work.Existing == warehouse.Table {
		if columns, alterations, err = v.follow(ctx, columns); err != nil {
			return nil, err
		}
	}
	v.columns = warehouse.Names(columns)
	for _, name := range slices.Concat(v.UniqueKey, v.compared()) {
		if find(columns, name) == nil {
			return nil, fmt.Errorf("the snapshot goes by the column %s, which is not one that it captures: %s", name, strings.Join(v.columns, ", "))
		}
	}
	return alterations, nil
}

// follow keeps to the columns of a target that exists: those of the query that it has, and those of a snapshot.
func (v *versions) follow(ctx context.Context, columns []warehouse.Column) (captured []warehouse.Column, alterations []string, _ error) {
	held, err := targetColumns(ctx, v.work)
	if err != nil {
		return nil, nil, err
	}
	from := find(held, v.meta.ValidFrom)
	if from == nil || find(held, v.meta.ValidTo) == nil {
		return nil, nil, fmt.Errorf("%s is not a snapshot, as it lacks %s or %s; drop it, or choose another target", v.work.Target, v.meta.ValidFrom, v.meta.ValidTo)
	}
	v.clock = from.Type
	if v.meta.IsDeleted != "" && find(held, v.meta.IsDeleted) == nil {
		alterations = append(alterations, v.spell.AddColumn(v.work.Target, warehouse.Column{Name: v.meta.IsDeleted, Type: "BOOLEAN"}))
	}
	for _, optional := range []*string{&v.meta.IsCurrent, &v.meta.ID, &v.meta.UpdatedAt} {
		if find(held, *optional) == nil {
			*optional = ""
		}
	}
	captured = slices.DeleteFunc(columns, func(c warehouse.Column) bool { return find(held, c.Name) == nil })
	held = slices.DeleteFunc(held, func(c warehouse.Column) bool { return hasName(v.meta.Names(), c.Name) })
	widenings, err := v.reconcile(v.spell, v.work, captured, held)
	return captured, append(alterations, widenings...), err
}

func find(columns []warehouse.Column, name string) *warehouse.Column {
	if i := slices.IndexFunc(columns, func(c warehouse.Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return &columns[i]
	}
	return nil
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func (h history) byTimestamp() bool {
	return h.ChangeTest == "timestamp" || h.ChangeTest == "" && len(h.CheckColumns) == 0
}

func (h history) hardDeletes() string { return cmp.Or(h.HardDeletes, "ignore") }
