package conformance

func init() {
	targets["duckdb"] = &target{
		adapter: func(string) string { return "type = 'duckdb'\npath = 'yard.duckdb'" },
		lacks:   []string{"materialized_view", "server"},
		words:   map[string]string{"CATALOG": "yard", "INT32": "INTEGER", "SLOW": "select sum(range) as n from range(1000000000000)"},
	}
}
