package engine

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"

	"rockygo/engine/internal/adapters"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/boundary"
	"rockygo/internal/project"
	"rockygo/internal/store"
	"rockygo/internal/workspace"
)

const yardConfig = `
[adapter]
type = "duckdb"
path = "yard.duckdb"
retry.initial_backoff_ms = 1

[pipeline.copy]
timestamp_column = "seen"
prune_unchanged = true
source.schema_pattern = { prefix = "in__", separator = "__", components = ["site"] }
target = { catalog_template = "yard", schema_template = "{site}", governance.auto_create_schemas = true }
checks.assertions = [{ table = "hives", type = "not_null", column = "id" }]
`

// yard is DuckDB with what only remote warehouses have: change markers, and
// things that happen around a write.
type yard struct {
	warehouse.Warehouse
	t      *testing.T
	engine *Engine
	marker string
	// around, if set, carries out the next INSERT.
	around func(conn warehouse.Conn, write func() error) error
}

type yardConn struct {
	warehouse.Conn
	yard *yard
}

func (y *yard) Connect(ctx context.Context, access warehouse.Access) (warehouse.Conn, error) {
	conn, err := y.Warehouse.Connect(ctx, access)
	return yardConn{conn, y}, err
}

func (c yardConn) Marker(context.Context, warehouse.Name) (string, error) { return c.yard.marker, nil }

func (c yardConn) Write(ctx context.Context, statements ...string) (rows *int64, err error) {
	around := c.yard.around
	if around == nil || !strings.HasPrefix(statements[len(statements)-1], "INSERT") {
		return c.Conn.Write(ctx, statements...)
	}
	c.yard.around = nil
	err = around(c.Conn, func() (err error) {
		rows, err = c.Conn.Write(ctx, statements...)
		return err
	})
	return rows, err
}

func newYard(t *testing.T) *yard {
	t.Chdir(t.TempDir())
	y, plain := &yard{t: t}, adapters.Types["duckdb"]
	y.must(os.WriteFile("rocky.toml", []byte(yardConfig), 0o600))
	var err error
	y.engine, err = New(Options{
		Project: workspace.Options{ConfigPath: "rocky.toml", State: store.Paths{State: "state", SchemaCache: "state"}}, Log: slog.New(slog.DiscardHandler),
	})
	y.must(err)
	y.Warehouse = plain(y.engine.config.Adapters[0])
	adapters.Types["duckdb"] = func(*project.Adapter) warehouse.Warehouse { return y }
	t.Cleanup(func() { adapters.Types["duckdb"] = plain })
	y.sql("create schema in__north; create table in__north.hives as select 1 as id, timestamp '2026-01-01' as seen")
	return y
}

func (y *yard) must(err error) {
	y.t.Helper()
	if err != nil {
		y.t.Fatal(err)
	}
}

func (y *yard) sql(query string) string {
	conn, err := y.Warehouse.Connect(y.t.Context(), warehouse.ReadWrite)
	y.must(err)
	defer conn.Close()
	rows, err := conn.Query(y.t.Context(), query)
	y.must(err)
	return fmt.Sprint(rows)
}

func (y *yard) run(request Request, want Outcome) TableResult {
	y.t.Helper()
	result, err := y.engine.Run(y.t.Context(), request)
	if y.must(err); result.Tables[0].Outcome != want {
		y.t.Fatalf("the table ended as %v, want %v: %v", result.Tables[0].Outcome, want, result.Tables[0].Failure)
	}
	return result.Tables[0]
}

func (y *yard) wantIDs(want string) {
	y.t.Helper()
	if got := y.sql("select string_agg(id, ' ' order by id) from north.hives"); got != "[["+want+"]]" {
		y.t.Errorf("the target has %s, want %s", got, want)
	}
}

func TestOnlyAGoodAndCheckedCopyIsPruned(t *testing.T) {
	y := newYard(t)
	y.run(Request{}, Built)
	y.run(Request{}, Built) // no marker is no evidence

	y.marker = "v1"
	y.run(Request{}, Built)
	y.run(Request{}, Unchanged)
	y.run(Request{NoPrune: true}, Built)
	y.sql("drop table north.hives")
	y.run(Request{}, Built)

	y.marker = "v2"
	y.sql("insert into in__north.hives values (null, '2026-01-02')")
	y.run(Request{}, Built)
	y.run(Request{}, Built) // its check failed
}

func TestACopyThatWasNeverCheckedIsNotPruned(t *testing.T) {
	y := newYard(t)
	y.marker = "v1"
	y.run(Request{}, Built)
	func() {
		defer func() { boundary.Hook, _ = nil, recover() }()
		boundary.Hook = func(point string) {
			if point == "checked" {
				panic("stop")
			}
		}
		y.run(Request{NoPrune: true}, Built)
	}()
	y.run(Request{}, Built)
	y.run(Request{}, Unchanged)
}

func TestACommitWhoseAnswerIsLostIsNotRepeated(t *testing.T) {
	y := newYard(t)
	y.run(Request{}, Built)
	y.sql("alter table in__north.hives add column kg int; insert into in__north.hives values (2, '2026-01-02', 5)")
	y.around = func(_ warehouse.Conn, write func() error) error {
		y.must(write())
		return warehouse.ErrTransient
	}
	if attempts := y.run(Request{}, Built).Attempts; len(attempts) != 2 {
		t.Errorf("made %d attempts, want 2", len(attempts))
	}
	y.wantIDs("1 2")
}

func TestRowsThatArriveDuringACopyComeOnce(t *testing.T) {
	y := newYard(t)
	y.run(Request{}, Built)
	y.around = func(conn warehouse.Conn, write func() error) error {
		_, err := conn.Write(t.Context(), "insert into in__north.hives values (2, '2026-01-01'), (3, '2026-01-02')")
		y.must(err)
		y.must(write())
		_, err = conn.Write(t.Context(), "insert into in__north.hives values (4, '2026-01-02'), (5, '2026-01-03')")
		return err
	}
	if watermark := y.run(Request{}, Built).Watermark; watermark != "2026-01-02T00:00:00Z" {
		t.Errorf("the watermark is %s, past what was copied", watermark)
	}
	y.run(Request{}, Built)
	y.wantIDs("1 2 3 4 5")
}
