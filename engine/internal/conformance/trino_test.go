package conformance

import "fmt"

func init() {
	targets["trino"] = &target{
		variable: "ROCKY_TEST_TRINO",
		adapter:  func(url string) string { return fmt.Sprintf("type = 'trino'\nhost = %q\ndatabase = 'ice'", url) },
		words: map[string]string{
			"CATALOG": "ice", "INT32": "integer",
			"SLOW":    "select sum(a * b * c) as n from unnest(sequence(1, 9999)) as x(a), unnest(sequence(1, 9999)) as y(b), unnest(sequence(1, 9999)) as z(c) where a + b = c * c",
			"RUNNING": "select count(*) from system.runtime.queries where state not in ('FINISHED', 'FAILED') and query like '%%s%'",
		},
	}
}
