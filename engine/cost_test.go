package engine

import (
	"log/slog"
	"os"
	"testing"
	"time"

	"rockygo/engine/internal/adapters"
	"rockygo/engine/internal/history"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
	"rockygo/internal/store"
	"rockygo/internal/workspace"
)

// metered is DuckDB at a dollar a second, for its own price of 0 would hide which run was priced.
type metered struct{ warehouse.Warehouse }

func (metered) USD(busy time.Duration) float64 { return busy.Seconds() }

func TestPreviousCostIsThatOfTheLastBuildInProduction(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(t.TempDir())
	must(os.WriteFile("rocky.toml", []byte("adapter = { type = 'duckdb', path = 'yard.duckdb' }\npipeline.yard = { type = 'transformation', target = {} }"), 0o600))
	must(os.Mkdir("models", 0o700))
	must(os.WriteFile("models/hives.sql", []byte("select 1 as id"), 0o600))
	must(os.WriteFile("models/bees.sql", []byte("select 2 as id"), 0o600))
	plain := adapters.Types["duckdb"]
	adapters.Types["duckdb"] = func(a *project.Adapter) warehouse.Warehouse { return metered{plain(a)} }
	t.Cleanup(func() { adapters.Types["duckdb"] = plain })

	built := func(model, schema, status string, seconds int64) []history.Execution {
		return []history.Execution{{Model: model, Catalog: "yard", Schema: schema, Table: model, Status: status, DurationMS: seconds * 1000}}
	}
	for i, run := range []history.Run{
		{Status: "Success", Models: built("bees", "main", history.Succeeded, 1)}, // counts
		{Status: "Success", Models: built("hives", "main", history.Succeeded, 2)},
		{Status: "Success", Models: built("hives", "main", history.Succeeded, 4)}, // counts
		{Status: "Success", Models: built("hives", "main", history.Skipped, 8)},
		{Status: "Success", Models: built("hives", "elsewhere", history.Succeeded, 16)},
		{Status: "Success", Models: built("hives", "main", history.Succeeded, 32), Shadow: true},
		{Status: "PartialFailure", Models: built("hives", "main", history.Succeeded, 64)},
	} {
		run.StartedAt = time.Date(2027, 5, 1+i, 0, 0, 0, 0, time.UTC)
		must(history.Record("state", &run))
	}
	e, err := New(Options{
		Project: workspace.Options{ConfigPath: "rocky.toml", State: store.Paths{State: "state", SchemaCache: "state"}}, Log: slog.New(slog.DiscardHandler),
	})
	must(err)
	plan, err := e.Plan(t.Context(), Request{All: true, CostSource: AdapterCost})
	must(err)
	previous, delta := plan.Cost.PreviousUSD(), plan.Cost.DeltaUSD()
	if previous == nil || delta == nil {
		t.Fatalf("a figure is missing: %v", plan.Cost.Notes)
	}
	if *previous != 5 || *delta != -5 {
		t.Errorf("the previous cost is %v and the delta %v; want 5 and -5", *previous, *delta)
	}
}

func TestAScanIsPricedOnlyIfItsSizeIsKnownOrItIsFree(t *testing.T) {
	if usd := priceOfScan("bigquery", new(int64(2<<40))); usd == nil || *usd != 12.5 {
		t.Errorf("two tebibytes on BigQuery do not cost $12.50")
	}
	if usd := priceOfScan("trino", nil); usd != nil {
		t.Errorf("a scan of unknown size costs %v", *usd)
	}
}
