package history

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"rockygo/internal/store"
)

var (
	dawn = time.Date(2027, 5, 9, 6, 0, 0, 5000, time.UTC)

	// testdata/run-v1.txt holds this run's key and value. The file is never
	// regenerated: a new format gets a new file beside it.
	goldenRun = &Run{
		ID: "run-20270509-060000-abcdef", StartedAt: dawn, DurationMS: 30, Status: "PartialFailure",
		Trigger: "Manual", Pipeline: "apiary", PlanID: "cc", Interrupted: true,
		Audit: Audit{
			Principal: "agent", PrincipalID: "nightly", User: "ci", SessionSource: "cli",
			Hostname: "runner", GitCommit: "dd", GitBranch: "main", Version: "0.1.0",
		},
		Models: []Execution{{
			Model: "yield", Catalog: "yard", Schema: "marts", Table: "yield", Strategy: "full_refresh",
			Status: Succeeded, StartedAt: dawn, DurationMS: 20, Rows: new(int64(0)),
			SQLHash: "aa", RecipeHash: "bb", HashScheme: "v1",
		}},
	}
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func golden(t *testing.T) (key, value string) {
	content, err := os.ReadFile("testdata/run-v1.txt")
	check(t, err)
	key, value, _ = strings.Cut(strings.TrimSpace(string(content)), "\n")
	return key, value
}

func runsSince(t *testing.T, path string, since time.Time) (runs []*Run) {
	check(t, Walk(path, since, func(run *Run) bool {
		runs = append(runs, run)
		return true
	}))
	return runs
}

func TestWritesTheGoldenRecord(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	key, want := golden(t)
	check(t, Record(path, goldenRun))
	check(t, store.View(path, func(tx *store.Tx) error {
		got, err := tx.Get("runs", key)
		if string(got) != want {
			t.Errorf("stored %s\nwant   %s", got, want)
		}
		return err
	}))
}

func TestReadsTheGoldenRecordWithFieldsAddedLater(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	key, value := golden(t)
	value = strings.Replace(value, "{", `{"added_later":[1],`, 1)
	check(t, store.Update(path, func(tx *store.Tx) error { return tx.Put("runs", key, []byte(value)) }))
	if got := runsSince(t, path, time.Time{}); !reflect.DeepEqual(got, []*Run{goldenRun}) {
		t.Errorf("read %+v", got)
	}
}

func TestRunsComeNewestFirstWhateverTheirZone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	for id, start := range map[string]time.Time{
		"old":    dawn.Add(-time.Hour).In(time.FixedZone("east", 9*3600)),
		"middle": dawn,
		"new":    dawn.Add(time.Microsecond).In(time.FixedZone("west", -9*3600)),
	} {
		check(t, Record(path, &Run{ID: id, StartedAt: start}))
	}
	var ids []string
	for _, run := range runsSince(t, path, dawn) {
		ids = append(ids, run.ID)
	}
	if want := []string{"new", "middle"}; !slices.Equal(ids, want) {
		t.Errorf("got %v, want %v", ids, want)
	}
}

func TestRollingStatistics(t *testing.T) {
	var executions []Execution
	for _, rows := range []int64{200, 100, 100, 100, 100, 100, 100, 100, 100, 100} {
		executions = append(executions, Execution{Rows: &rows, DurationMS: 8})
	}
	want := Stats{
		Samples:    10,
		Rows:       Spread{Mean: 110, StdDev: 30, LatestZ: new(3.0)},
		DurationMS: Spread{Mean: 8},
		Health:     0.75,
	}
	if got := Summarize(executions); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := Summarize(nil); !reflect.DeepEqual(got, Stats{Health: 1}) {
		t.Errorf("no executions gave %+v", got)
	}
}
