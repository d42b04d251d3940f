package ledger

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"rockygo/internal/project"
	"rockygo/internal/store"
)

var (
	dawn  = time.Date(2027, 5, 9, 6, 0, 0, 0, time.UTC)
	rules = project.Idempotency{RetentionDays: 30, InFlightTTLHours: 24}
)

// is gives a function that requires a call's results to be want and no error.
func is[T any](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

// The file is never regenerated: a new format gets a new one beside it.
func TestReadsTheRecordsOfFormat1(t *testing.T) {
	l := Ledger(filepath.Join(t.TempDir(), "state"))
	content, err := os.ReadFile("testdata/records-v1.txt")
	for line := range strings.Lines(string(content)) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); err == nil {
			err = l.update(func(tx *store.Tx) error { return tx.Put(fields[0], fields[1], []byte(fields[2])) })
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	const hives = "yard.north.hives"
	is(t, []Watermark{{hives, "2027-05-09T05:59:59.000000001Z", dawn}})(l.Watermarks())
	is(t, []string{"in__south"})(l.NewSources("copy", []string{"in__north", "in__south"}))
	is(t, map[string][]int64{hives: {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}})(l.AddRowCounts(map[string]int64{hives: 11}))
	is(t, map[string][]int64{hives: {2, 3, 4, 5, 6, 7, 8, 9, 10, 11}})(l.AddRowCounts(map[string]int64{hives: 12}))
	is(t, map[string]string{hives: "v7"})(l.Markers())
	is(t, []Checkpoint{{"run-1", dawn, "copy", "site=north", "e", []string{"a", "b"}, []string{"a"}, "PartialFailure", "run-2"}})(l.Checkpoints())
	is(t, &Claim{"run-1", time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC), false, "runner", 7})(l.Claim("night", "run-3", rules))
	is(t, false)(l.SweepIsDue(time.Hour))
}

func TestAClaimLapses(t *testing.T) {
	for _, c := range []struct {
		hoursAgo        time.Duration
		finished, holds bool
	}{{23, false, true}, {25, false, false}, {29 * 24, true, true}, {31 * 24, true, false}} {
		claim := Claim{At: time.Now().Add(-c.hoursAgo * time.Hour), Finished: c.finished, Host: "elsewhere"}
		if claim.holds(rules, "here") != c.holds {
			t.Errorf("%+v is not so", c)
		}
	}
}

func TestARunSupersedesOnlyWhatItCovers(t *testing.T) {
	l := Ledger(filepath.Join(t.TempDir(), "state"))
	for _, old := range []Checkpoint{
		{RunID: "covered", Endpoint: "e", Planned: []string{"a"}},
		{RunID: "elsewhere", Endpoint: "other", Planned: []string{"a"}},
		{RunID: "wider", Endpoint: "e", Planned: []string{"a", "c"}},
	} {
		is(t, 0)(0, l.Advance(old, nil))
	}
	is(t, 0)(0, l.Close(Checkpoint{RunID: "new", StartedAt: dawn, Endpoint: "e", Planned: []string{"a", "b"}}, false, nil))
	all, err := l.Checkpoints()
	by := map[string]string{}
	for _, c := range all {
		by[c.RunID] = c.SupersededBy
	}
	is(t, map[string]string{"covered": "new", "elsewhere": "", "wider": "", "new": ""})(by, err)
}
