package compiler

import (
	"slices"
	"strings"
	"testing"

	"rockygo/compiler/internal/querygen"
)

// eachGenerated puts random queries that the engine accepts to a judge, over several random schemas.
func eachGenerated(t *testing.T, queries int, judge func(o *oracle, g *querygen.Generator, query string, want []Column)) {
	random := sweep(t)
	accepted, made := 0, 0
	for range 4 * *sweepScale {
		g := querygen.New(random.Uint64())
		g.DuckDB = true
		o := newOracle(t, g.Script())
		for range queries {
			query := g.Query()
			want, err := o.describe(query)
			if made++; err != nil {
				t.Logf("the engine refuses %s\n\t%.200v", query, err)
				continue
			}
			accepted++
			judge(o, g, query, want)
		}
	}
	if accepted < made*9/10 {
		t.Errorf("the engine accepts only %d of %d queries", accepted, made)
	}
}

func TestGeneratedQueriesGetTheEnginesColumns(t *testing.T) {
	claims := 0
	eachGenerated(t, 60, func(o *oracle, g *querygen.Generator, query string, want []Column) {
		got := o.compile(query).Columns()
		if wrong := o.disagreement(query, want); wrong != "" {
			t.Errorf("%s\n\t%s", query, wrong)
			t.Log(g.Script())
		} else if got == nil || slices.ContainsFunc(got, func(c Column) bool { return c.Type == "" }) {
			t.Errorf("%s\n\tgot %s, want %s", query, spell(got), spell(want))
		}
		claims += strings.Count(spell(got), "!")
	})
	if t.Logf("%d columns were called not null", claims); claims < 100 {
		t.Error("that is too few to show anything")
	}
}

// rowsOf returns a query's rows as sorted text. ok is false if it fails on the data.
func (o *oracle) rowsOf(query string) (rows string, ok bool) {
	err := o.db.QueryRow("SELECT coalesce(string_agg(r::VARCHAR, ' ' ORDER BY r::VARCHAR), '') FROM (" + query + ") AS r").Scan(&rows)
	return rows, err == nil
}

func TestColumnsOutsideTheLineageMoveNoResult(t *testing.T) {
	compared := 0
	eachGenerated(t, 30, func(o *oracle, g *querygen.Generator, query string, _ []Column) {
		o.compile(query)
		lineage, err := o.Lineage(t.Context(), o.Model("subject"))
		before, ok := o.rowsOf(query)
		if err != nil || lineage.Partial {
			t.Errorf("%s\n\twas not followed: %v", query, err)
		} else if ok && before != "" {
			restore := o.scrambleUnused(t, g, lineage)
			if after, ok := o.rowsOf(query); ok && after != before {
				t.Errorf("%s\n\tunused columns changed the result from %s to %s", query, before, after)
			}
			compared++
			o.run(t, restore)
		}
	})
	if compared < 30 {
		t.Errorf("only %d queries gave rows", compared)
	}
}

// scrambleUnused changes every column that a lineage leaves out, and returns the SQL that undoes it.
func (o *oracle) scrambleUnused(t *testing.T, g *querygen.Generator, lineage *Lineage) (restore string) {
	used := slices.Clone(lineage.Rows)
	for _, column := range lineage.Columns {
		used = append(used, column.From...)
	}
	for _, table := range g.Tables {
		change, undo := g.Scramble(table, func(c querygen.Column) bool {
			return !slices.ContainsFunc(used, func(d Dependency) bool { return strings.HasSuffix(d.String(), table.Name+"."+c.Name) })
		})
		o.run(t, change)
		restore += undo
	}
	return restore
}

func (o *oracle) run(t *testing.T, script string) {
	t.Helper()
	if _, err := o.db.Exec(script + "SELECT 1"); err != nil {
		t.Fatal(err)
	}
}
