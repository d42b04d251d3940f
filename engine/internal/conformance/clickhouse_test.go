package conformance

import (
	"fmt"
	"strings"
)

func init() {
	targets["clickhouse"] = &target{
		variable: "ROCKY_TEST_CLICKHOUSE",
		adapter: func(host string) string {
			return fmt.Sprintf("type = 'clickhouse'\nhost = %q\npassword = 'test-password'", host)
		},
		// An alias there hides a column of its name, so sum(revenue) AS revenue cannot be used twice.
		lacks: []string{"merge", "snapshot", "materialized_view", "widening", "lines", "standard_sql"},
		words: map[string]string{
			"CATALOG": "", "INT32": "Int32", "SLOW": "select sum(cityHash64(number)) as n from numbers(1000000000000)",
			"RUNNING": "select count(*) from system.processes where query like '%%s%'",
		},
		column: strings.NewReplacer("DECIMAL(8,2)", "Decimal(8, 2)").Replace,
	}
}
