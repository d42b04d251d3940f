package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"rockygo/engine/internal/checks"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

func (x *execution) qualityStages() []stage { return []stage{x.checkQuality} }

// checkQuality runs a quality pipeline's checks on tables that are already there.
func (x *execution) checkQuality(ctx context.Context) error {
	if x.result.FailOnCheck = x.pipeline.Checks.FailOnError; !x.hasQualityChecks() {
		return nil
	}
	listed := x.listedTables()
	checker := x.checker(func(name warehouse.Name) bool { return listed[x.folded(name)] })
	checker.InPlace = true
	tables, absences, err := x.qualityTables(ctx, checker)
	if err != nil {
		return err
	}
	x.warnOfIdleAssertions(tables)
	first := len(x.result.Tables)
	for _, t := range tables {
		x.result.Tables = append(x.result.Tables, tableToCheck(t.Target))
	}
	results, start := make([]*TableResult, len(tables)), time.Now()
	for i := range tables {
		results[i] = &x.result.Tables[first+i]
	}
	if err := x.runChecks(ctx, checker, tables, results); err != nil {
		return err
	}
	for i, r := range results {
		r.Outcome, r.Rows, r.StartedAt, r.Duration = Checked, tables[i].Rows, start, time.Since(start)
		// Where a check has met the fault, its severity and fail_on_error have the say.
		if absences[i] != nil && r.Checks == nil {
			x.failTable(r, absences[i])
		}
	}
	return nil
}

// hasQualityChecks warns of what keeps the pipeline, or a check of it, from running.
func (x *execution) hasQualityChecks() bool {
	p, c := x.pipeline, &x.pipeline.Checks
	warn := func(message string, keys ...string) {
		x.warn("%s: %s", x.config.Where(append([]string{"pipeline", p.Name}, keys...)...), message)
	}
	needSource := []bool{c.ColumnMatch.Enabled, c.Freshness != nil, c.NullRate != nil, c.CrossSourceOverlap != nil}
	for i, key := range []string{"column_match", "freshness", "null_rate", "cross_source_overlap"} {
		if needSource[i] {
			warn("a quality pipeline never runs "+key, "checks", key)
		}
	}
	switch {
	case !c.Enabled:
		warn("nothing is checked; set checks.enabled = true", "checks", "enabled")
	case len(p.Tables) == 0:
		warn("nothing is checked, since no tables are listed", "tables")
	case !c.RowCount.Enabled && len(c.Custom)+len(c.Assertions) == 0:
		warn("nothing is checked; set row_count, custom or assertions", "checks")
	default:
		return true
	}
	return false
}

// folded gives the one spelling of a table's name.
func (x *execution) folded(name warehouse.Name) warehouse.Name {
	if name.Catalog == "" {
		name.Catalog, _ = x.adapter.Defaults()
	}
	return warehouse.Name{Catalog: x.conn.Fold(name.Catalog), Schema: x.conn.Fold(name.Schema), Table: x.conn.Fold(name.Table)}
}

// listedTables holds the tables that the pipeline names one by one.
func (x *execution) listedTables() map[warehouse.Name]bool {
	listed := map[warehouse.Name]bool{}
	for _, entry := range x.pipeline.Tables {
		listed[x.folded(warehouse.Name(entry))] = true
	}
	return listed
}

// qualityTables describes each table to check, once, and says of each why it cannot be read, if so.
func (x *execution) qualityTables(ctx context.Context, checker *checks.Checker) (tables []*checks.Table, absences []error, _ error) {
	var names []warehouse.Name
	seen := map[warehouse.Name]bool{}
	for i, entry := range x.pipeline.Tables {
		for _, name := range x.tablesOfEntry(ctx, checker, i, warehouse.Name(entry)) {
			if key := x.folded(name); !seen[key] {
				seen[key], names = true, append(names, name)
			}
		}
	}
	described, err := x.conn.Describe(ctx, names)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot describe the tables: %w", err)
	}
	for i, d := range described {
		name := names[i]
		if d.Err == nil {
			name.Schema, name.Table = d.Name.Schema, d.Name.Table
		}
		t := &checks.Table{Source: name, Target: name, TargetColumns: d.Columns, IsView: d.Kind == warehouse.View}
		// A column that is named like a label is the user's own, unless it is from an earlier tagging.
		if x.pipeline.Checks.Quarantine.Mode != "tag" {
			t.SourceColumns = d.Columns
		}
		tables, absences = append(tables, t), append(absences, d.Err)
	}
	return tables, absences, nil
}

// tablesOfEntry gives the table of an entry, or else all that its schema has but for the quarantine's own.
func (x *execution) tablesOfEntry(ctx context.Context, checker *checks.Checker, i int, entry warehouse.Name) (names []warehouse.Name) {
	if entry.Table != "" {
		return []warehouse.Name{entry}
	}
	at := x.config.Where("pipeline", x.pipeline.Name, "tables", strconv.Itoa(i))
	relations, err := x.relationsOf(ctx, entry.Parent())
	switch {
	case err != nil && ctx.Err() == nil:
		x.result.Tables = append(x.result.Tables, tableToCheck(warehouse.Name{Catalog: entry.Catalog, Schema: entry.Schema, Table: "*"}))
		x.failTable(&x.result.Tables[len(x.result.Tables)-1], fmt.Errorf("%s: %w", at, err))
	case err == nil && relations == nil:
		x.warn("%s: the schema %s has no table to check", at, entry.Parent())
	}
	written := map[string]bool{}
	for _, relation := range relations {
		entry.Table = relation.Name.Table
		names = append(names, entry)
		for _, table := range checker.WrittenBeside(entry) {
			written[x.conn.Fold(table)] = true
		}
	}
	return slices.DeleteFunc(names, func(name warehouse.Name) bool { return written[x.conn.Fold(name.Table)] })
}

// relationsOf tells a schema that is missing from one that is empty.
func (x *execution) relationsOf(ctx context.Context, schema warehouse.Schema) ([]warehouse.Relation, error) {
	schemas, err := x.conn.Schemas(ctx, schema.Catalog)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(schemas, func(name string) bool { return x.conn.Fold(name) == x.conn.Fold(schema.Name) }) {
		return nil, warehouse.NotFound(fmt.Errorf("the schema %s does not exist", schema))
	}
	return x.conn.Relations(ctx, schema)
}

func (x *execution) warnOfIdleAssertions(tables []*checks.Table) {
	for i, assertion := range x.pipeline.Checks.Assertions {
		if !slices.ContainsFunc(tables, func(t *checks.Table) bool { return equalNames(t.Target.Table, assertion.Table) }) {
			x.warn("%s: the assertion is about %s, which is not among the pipeline's tables",
				x.config.Where("pipeline", x.pipeline.Name, "checks", "assertions", strconv.Itoa(i)), assertion.Table)
		}
	}
}

func tableToCheck(name warehouse.Name) TableResult {
	key := []string{name.Catalog, name.Schema, name.Table}
	if name.Catalog == "" {
		key = key[1:]
	}
	return TableResult{ModelResult: ModelResult{Name: name.Table, Target: project.Target(name)}, AssetKey: key}
}
