package cli

import (
	"database/sql"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"rockygo/engine"
	"rockygo/internal/store"
	"rockygo/internal/workspace"
)

// BenchmarkCopy gives the time of a first rocky run over that of the same statements sent straight to DuckDB.
func BenchmarkCopy(b *testing.B) {
	for _, c := range []struct {
		name  string
		sizes []int
	}{
		{"1000 tables", tableSizes(1000, 100)},
		{"10M rows", tableSizes(1, 10_000_000)},
		{"both", append(tableSizes(1000, 100), 10_000_000)},
	} {
		b.Run(c.name, func(b *testing.B) {
			sources, statements := benchSources(b, c.sizes), []string{"CREATE SCHEMA IF NOT EXISTS yard.north"}
			for i := range c.sizes {
				statements = append(statements, fmt.Sprintf("CREATE OR REPLACE TABLE yard.north.t%d AS SELECT * FROM in__north.t%[1]d", i))
			}
			var ours, straight time.Duration
			for b.Loop() {
				run := exec.CommandContext(b.Context(), "rocky", "run")
				run.Dir = copyOfProject(b, sources)
				ours += timed(b, run.Run)
				dir := copyOfProject(b, sources)
				straight += timed(b, func() error { return execute(dir, statements...) })
			}
			b.ReportMetric(float64(ours)/float64(straight), "×straight")
		})
	}
}

// BenchmarkCopyMemory shows that what Go allocates for a copy does not depend on its rows.
func BenchmarkCopyMemory(b *testing.B) {
	allocated := func(rows int) float64 {
		b.Chdir(copyOfProject(b, benchSources(b, []int{rows})))
		state, err := store.Locate(".", "", "")
		must(b, err)
		e, err := engine.New(engine.Options{Project: workspace.Options{ConfigPath: "rocky.toml", State: state}, Log: slog.New(slog.DiscardHandler)})
		must(b, err)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		result, err := e.Run(b.Context(), engine.Request{})
		runtime.ReadMemStats(&after)
		if must(b, err); *result.Tables[0].Rows != int64(rows) {
			b.Fatalf("copied %d of %d rows", *result.Tables[0].Rows, rows)
		}
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	allocated(1) // the first run pays for what is set up once
	for b.Loop() {
		b.ReportMetric(allocated(10_000_000)/allocated(100), "×100rows")
	}
}

func tableSizes(tables, rows int) (sizes []int) {
	for range tables {
		sizes = append(sizes, rows)
	}
	return sizes
}

// benchSources makes a project with a source table of each size.
func benchSources(b *testing.B, sizes []int) (dir string) {
	dir, script := b.TempDir(), []string{"BEGIN; CREATE SCHEMA in__north"}
	for i, rows := range sizes {
		script = append(script, fmt.Sprintf("CREATE TABLE in__north.t%d AS SELECT range AS id, 'hive ' || range %% 997 AS name, "+
			"range / 7 AS kg, TIMESTAMP '2026-01-01' + to_seconds(range) AS seen FROM range(%d)", i, rows))
	}
	must(b, execute(dir, strings.Join(script, ";")+"; COMMIT"))
	must(b, os.WriteFile(filepath.Join(dir, "rocky.toml"), []byte(copyConfig), 0o600))
	return dir
}

func copyOfProject(b *testing.B, from string) string {
	dir := b.TempDir()
	must(b, os.CopyFS(dir, os.DirFS(from)))
	return dir
}

func execute(dir string, statements ...string) error {
	db, err := sql.Open("duckdb", filepath.Join(dir, "yard.duckdb"))
	for i := 0; err == nil && i < len(statements); i++ {
		_, err = db.Exec(statements[i])
	}
	if err != nil {
		return err
	}
	return db.Close()
}

func timed(b *testing.B, work func() error) time.Duration {
	start := time.Now()
	must(b, work())
	return time.Since(start)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
