package compiler

import (
	"testing"

	"rockygo/internal/dialect"
)

func TestEveryFunctionThatDuckDBCallsUnstableIsVolatile(t *testing.T) {
	rows, err := newOracle(t, "select 1").db.Query(`
		select distinct function_name, len(parameters) from duckdb_functions()
		where stability in ('VOLATILE', 'CONSISTENT_WITHIN_QUERY') and function_name not in ('error')`)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	listed := 0
	for ; rows.Next(); listed++ {
		var name string
		var arguments int
		if err := rows.Scan(&name, &arguments); err != nil || !dialect.IsVolatile(name, arguments) {
			t.Errorf("%s with %d arguments is not known to be volatile (%v)", name, arguments, err)
		}
	}
	if listed < 10 {
		t.Errorf("DuckDB lists only %d", listed)
	}
}

func TestStability(t *testing.T) {
	for query, want := range map[string]Stability{
		"select coalesce(a, 1), ifnull(a, 2), extract(year from b), nullif(a, 0), trim(c) from t": {},
		"select list(a order by a), first(a) over (order by a) from range(3) r(a), unnest([1])":   {},
		"select a from t order by a limit 1":                                                      {Limited: true},
		"select (select a from t limit 1)":                                                        {Volatile: "it has a row limit with no ORDER BY", Limited: true},
		"with c as (select current_date as d) from c":                                             {Volatile: "it reads `current_date`"},
		"from t where random() > 0.5":                                                             {Volatile: "it calls `random`"},
		"from t using sample 3":                                                                   {Volatile: "it takes a sample"},
		"select any_value(a) from t":                                                              {Unordered: "it calls `any_value` with no ORDER BY"},
		"from 'hives.csv'":                                                                        {Hidden: "it reads `'hives.csv'`"},
		"from read_parquet('hives')":                                                              {Hidden: "it reads `read_parquet(…)`"},
		"select my_macro(1)":                                                                      {Hidden: "it calls `my_macro`, which is not built in"},
	} {
		s := newFixture(t, map[string]string{"subject.sql": query}).Snapshot
		if got := s.Stability(s.Model("subject")); got != want {
			t.Errorf("%s: got %+v, want %+v", query, got, want)
		}
	}
}
