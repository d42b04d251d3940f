package cli

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const copyConfig = `
[adapter]
type = "duckdb"
path = "yard.duckdb"

[pipeline.copy]
timestamp_column = "seen"
source.schema_pattern = { prefix = "in__", separator = "__", components = ["site"] }
target = { catalog_template = "yard", schema_template = "{site}", governance.auto_create_schemas = true }
`

const apiaryConfig = copyConfig + `
execution.concurrency = 2
checks.row_count = true
checks.quarantine.enabled = true
checks.assertions = [{ table = "weights", type = "expression", expression = "id % 7 > 0" }]
checks.fail_on_error = false
table_overrides = [
  { match.table = "queens", strategy = "merge", merge_keys = ["id"] },
  { match.table = "keepers", strategy = "full_refresh" },
]
`

var apiaryTables = []string{"weights", "visits", "swarms", "queens", "keepers"}

// apiary is a project whose sources grow, with ties at the watermark and drift of each kind.
type apiary struct {
	*testing.T
	dir        string
	deliveries int
}

func newApiary(t *testing.T) *apiary {
	a := &apiary{T: t, dir: t.TempDir()}
	must(a, os.WriteFile(filepath.Join(a.dir, "rocky.toml"), []byte(apiaryConfig), 0o600))
	setUp := "create schema in__north;"
	for _, table := range apiaryTables {
		setUp += "create table in__north." + table + " (id int, seen timestamp);"
	}
	a.exec(setUp)
	a.deliver()
	return a
}

func (a *apiary) withDatabase(use func(*sql.DB) error) {
	a.Helper()
	db, err := sql.Open("duckdb", filepath.Join(a.dir, "yard.duckdb"))
	must(a, err)
	defer db.Close()
	must(a, use(db))
}

func (a *apiary) exec(statements string) {
	a.Helper()
	a.withDatabase(func(db *sql.DB) error {
		_, err := db.Exec(statements)
		return err
	})
}

// deliver adds rows to every source. The first have the timestamp of the last delivery's last.
func (a *apiary) deliver() {
	a.Helper()
	from, statements := a.deliveries*1000, ""
	for _, table := range apiaryTables {
		statements += fmt.Sprintf("insert into in__north.%s (id, seen) select range, timestamp '2026-01-01' + to_microseconds(range // 300) from range(%d, %d);", table, from, from+1000)
	}
	if a.deliveries++; a.deliveries > 1 {
		statements += fmt.Sprintf("alter table in__north.visits add column note%d text; alter table in__north.swarms alter id type %s;",
			a.deliveries, []string{"decimal(12,1)", "int"}[a.deliveries%2])
	}
	a.exec(statements)
}

func (a *apiary) command(dieAt string, flags ...string) *exec.Cmd {
	cmd := exec.CommandContext(a.Context(), "rocky", append([]string{"run"}, flags...)...)
	cmd.Dir, cmd.Env = a.dir, append(os.Environ(), "DIE_AT="+dieAt)
	return cmd
}

// finish runs to the end, and requires that every target has exactly its source's rows.
func (a *apiary) finish(flags ...string) {
	a.Helper()
	if out, err := a.command("", flags...).CombinedOutput(); err != nil {
		a.Fatalf("%v\n%s", err, out)
	}
	a.withDatabase(func(db *sql.DB) error {
		for _, table := range apiaryTables {
			if err := sameRows(db, "from in__north."+table, "from north."+table); err != nil {
				return err
			}
		}
		return sameRows(db, "from in__north.weights where id % 7 > 0", "from north.weights__valid")
	})
}

func (a *apiary) stateFile() string { return filepath.Join(a.dir, ".rocky-state.redb") }

func TestARunKilledAtAnyBoundaryIsMendedByTheNext(t *testing.T) {
	for _, place := range []string{
		"key claimed", "checkpoint opened", "schema created", "copied#1", "copied#3", "copied#5",
		"watermarks stored", "checked", "run recorded", "checkpoint closed",
	} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			a := newApiary(t)
			for _, key := range []string{"first", "second"} {
				if place == "schema created" && key == "second" {
					break
				}
				if out, _ := a.command(place, "--idempotency-key", key).Output(); len(out) > 0 {
					t.Fatalf("the %s run was not killed:\n%s", key, out)
				}
				a.finish("--idempotency-key", key)
				a.deliver()
			}
		})
	}
}

func TestARunKilledAtARandomInstantIsMendedByTheNext(t *testing.T) {
	t.Parallel()
	a, random, start := newApiary(t), rand.New(rand.NewPCG(6, 6)), time.Now()
	a.finish()
	whole := time.Since(start)
	for round := range 12 {
		a.deliver()
		cmd := a.command("")
		must(a, cmd.Start())
		time.Sleep(time.Duration(random.Float64() * float64(whole)))
		_ = cmd.Process.Kill()
		if _ = cmd.Wait(); round%3 == 2 {
			a.finish()
		}
	}
}

func TestAStateFileThatIsOldOrGoneCostsNoRows(t *testing.T) {
	t.Parallel()
	a := newApiary(t)
	a.finish()
	old, err := os.ReadFile(a.stateFile())
	must(a, err)
	a.deliver()
	a.finish()

	a.deliver()
	must(a, os.WriteFile(a.stateFile(), old, 0o600))
	a.finish()

	a.deliver()
	must(a, os.Remove(a.stateFile()))
	a.finish()
}

// Two namespaces share no run lock, so there only the warehouse keeps the runs apart.
func TestRunsStartedTogetherDoubleNoRow(t *testing.T) {
	t.Parallel()
	a := newApiary(t)
	for _, namespaces := range [][]string{{"a", "a"}, {"a", "b"}, {"b", "c"}} {
		var runs sync.WaitGroup
		var succeeded atomic.Int64
		for _, namespace := range namespaces {
			runs.Go(func() {
				if a.command("", "--state-namespace", namespace).Run() == nil {
					succeeded.Add(1)
				}
			})
		}
		if runs.Wait(); succeeded.Load() == 0 {
			t.Errorf("neither run in %v succeeded", namespaces)
		}
		a.finish()
		a.deliver()
	}
}
