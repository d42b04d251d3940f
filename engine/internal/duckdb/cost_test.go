package duckdb

import (
	"errors"
	"strings"
	"testing"

	"rockygo/engine/internal/warehouse"
)

func TestExplainForecastsRowsAndRunsNothing(t *testing.T) {
	c := open(t, scratch(t), warehouse.ReadWrite, "create table t as select range as id, range % 7 as k from range(5000)", "create sequence s")
	for query, want := range map[string]int64{
		"select 1": 1,
		"select nextval('s') from t -- a comment":  5000,
		"select sum(id * k) from t":                1,
		"select k from t group by k":               7,
		"select id from t order by k":              5000,
		"select id + 1 from t limit 3":             3,
		"select id from t order by k limit 4":      4,
		"select id from t where false":             0,
		"select id from t union all from range(9)": 5009,
		"with c as materialized (from t) from c":   5000,
	} {
		switch got, err := c.Explain(t.Context(), query); {
		case err != nil || got.Rows == nil || strings.TrimSpace(got.Plan) == "":
			t.Errorf("%s: %+v, %v", query, got, err)
		case *got.Rows != want:
			t.Errorf("%s: %d rows, want %d\n%s", query, *got.Rows, want, got.Plan)
		}
	}
	_, err := c.Explain(t.Context(), "analyze select nextval('s')")
	wantError(t, err, "syntax error")
	wantValue(t, c, "select nextval('s')", "1")
	if _, err := c.Explain(t.Context(), "from unbuilt"); !errors.Is(err, warehouse.ErrNotFound) {
		t.Errorf("a missing table gave %v", err)
	}
}
