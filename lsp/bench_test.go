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

func benchmarkKeystroke(b *testing.B, contract string) {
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
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		e.set(trips, fmt.Sprintf("select id, route, fare from raw.crossings where w%08d", i))
		e.want(trips, "E041 0:48-0:57")
	}
}
