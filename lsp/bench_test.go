package lsp

import (
	"fmt"
	"testing"
)

// BenchmarkKeystroke times an edit of a widely read model, from the client's
// message to its diagnostic, in a project of 10,000 models.
func BenchmarkKeystroke(b *testing.B) { benchmarkKeystroke(b, "") }

// BenchmarkKeystrokeWithContracts gives each of those models a contract.
func BenchmarkKeystrokeWithContracts(b *testing.B) {
	benchmarkKeystroke(b, `columns = [{ name = "route", type = "String", nullable = false }, { name = "total", type = "Decimal" }]`)
}

func startLarge(b *testing.B, contract string) *editor {
	d := disk{b, b.TempDir()}
	d.extract("", ferries)
	for i := range 10_000 {
		d.write(fmt.Sprintf("models/many/m%d.sql", i), "select route, sum(fare) as total from trips group by route")
		if contract != "" {
			d.write(fmt.Sprintf("contracts/m%d.contract.toml", i), contract)
		}
	}
	e := start(d)
	e.open(trips)
	e.want(trips)
	return e
}

func benchmarkKeystroke(b *testing.B, contract string) {
	e := startLarge(b, contract)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		e.set(trips, fmt.Sprintf("select id, route, fare from raw.crossings where w%08d", i))
		e.want(trips, "E041 0:48-0:57")
	}
}

// BenchmarkProjectRequests times the requests that look at all of that project.
func BenchmarkProjectRequests(b *testing.B) {
	e := startLarge(b, "")
	e.pullAll()
	params := e.about(trips, object{"column": "fare", "query": "tot", "previousResultIds": []object{}})
	for _, method := range []string{"rocky/modelLineage", "rocky/columnLineage", "rocky/projects", "rocky/models", "workspace/symbol", "workspace/diagnostic"} {
		b.Run(method, func(b *testing.B) {
			for b.Loop() {
				must(b, e.call(method, params, nil))
			}
		})
	}
}

// BenchmarkKeystrokeInDefaults times an edit of settings that one of those models inherits.
func BenchmarkKeystrokeInDefaults(b *testing.B) {
	const defaults = "models/marts/_defaults.toml"
	e := startLarge(b, "")
	for i := 0; b.Loop(); i++ {
		e.set(defaults, fmt.Sprintf("k%08d = 1", i))
		e.want(defaults, "W100 0:0-0:9")
	}
}
