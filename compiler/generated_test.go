package compiler

import (
	"slices"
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
	eachGenerated(t, 100, func(o *oracle, g *querygen.Generator, query string, want []Column) {
		result := o.compile(query)
		got := result.Columns()
		if wrong := o.disagreement(query, want); wrong != "" {
			t.Errorf("%s\n\t%s", query, wrong)
			t.Log(g.Script())
		} else if got == nil || slices.ContainsFunc(got, func(c Column) bool { return c.Type == "" }) {
			t.Errorf("%s\n\tgot %s, want %s", query, spell(got), spell(want))
		}
	})
}
