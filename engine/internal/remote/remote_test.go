package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"rockygo/engine/internal/ledger"
	"rockygo/engine/internal/objstore"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
	"rockygo/internal/store"
)

// memory is a store whose faults a test chooses. The real ones are in the conformance suite.
type memory struct {
	objects map[string]objstore.Object
	writes  int
	// around, if set, stands in for the next Put, and may call it.
	around func(put func() error) error
	hangs  bool
}

var errLost = warehouse.Marked(errors.New("the answer was lost"), warehouse.ErrTransient)

func (m *memory) Get(ctx context.Context, name string) (objstore.Object, error) {
	if m.hangs {
		<-ctx.Done()
	}
	return m.objects[name], ctx.Err()
}

func (m *memory) Put(_ context.Context, name string, w objstore.Write) (string, error) {
	put := func() error {
		if !w.Blind && w.Over != m.objects[name].Version {
			return objstore.ErrConflict
		}
		m.writes++
		m.objects[name] = objstore.Object{Data: w.Data, Version: strconv.Itoa(m.writes)}
		return nil
	}
	if around := m.around; around != nil {
		m.around = nil
		return "", around(put)
	}
	err := put()
	return m.objects[name].Version, err
}

func (m *memory) Address(name string) string { return fmt.Sprintf("%p/%s", m, name) }
func (m *memory) Close()                     {}

func newMemory() *memory { return &memory{objects: map[string]objstore.Object{}} }

func (m *memory) backend(retries int) *Backend {
	return newBackend(m, &project.State{TransferTimeoutSeconds: 60, Retry: project.Retry{MaxRetries: retries}})
}

type machine struct {
	*Mirror
	t *testing.T
}

func (m *memory) machine(t *testing.T) machine {
	return machine{m.backend(0).Mirror(filepath.Join(t.TempDir(), "state"), "", "private"), t}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// set deletes the record if the value is "".
func (m machine) set(bucket, key, value string) machine {
	must(m.t, store.Update(m.path, func(tx *store.Tx) error {
		if value == "" {
			return tx.Delete(bucket, key)
		}
		return tx.Put(bucket, key, []byte(value))
	}))
	return m
}

func (m machine) upload() { m.t.Helper(); must(m.t, m.Upload(m.t.Context())) }

// want downloads, and requires a bucket's records.
func (m machine) want(bucket, want string) {
	m.t.Helper()
	must(m.t, m.Download(m.t.Context()))
	got := map[string]string{}
	must(m.t, store.View(m.path, func(tx *store.Tx) error {
		return tx.ForEach(bucket, "", store.Forwards, func(key string, value []byte) error {
			got[key] = string(value)
			return nil
		})
	}))
	if fmt.Sprint(got) != "map["+want+"]" {
		m.t.Fatalf("%s has %v, want %s", bucket, got, want)
	}
}

func TestMachinesEndWithEveryonesChanges(t *testing.T) {
	objects, random := newMemory(), rand.New(rand.NewPCG(1, 2))
	machines := []machine{objects.machine(t), objects.machine(t), objects.machine(t)}
	want := map[string]string{}
	for step := range 120 {
		i := random.IntN(len(machines))
		switch m, key := machines[i], fmt.Sprint(i, "-", random.IntN(3)); random.IntN(6) {
		case 0, 1:
			want[key] = strconv.Itoa(step)
			m.set("runs", key, want[key])
		case 2:
			delete(want, key)
			m.set("runs", key, "")
		case 3:
			must(t, m.Download(t.Context()))
		case 4: // another comes between the look and the write
			objects.around = func(put func() error) error {
				machines[(i+1)%len(machines)].upload()
				return put()
			}
			m.upload()
		case 5: // the answer is lost
			objects.around = func(put func() error) error { return errors.Join(put(), errLost) }
			m.upload()
		}
		objects.around = nil
	}
	for _, m := range machines {
		m.upload()
	}
	for _, m := range append(machines, objects.machine(t)) {
		m.want("runs", strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(want), "map["), "]"))
	}
}

func TestALostAnswerIsResolvedByLooking(t *testing.T) {
	objects := newMemory()
	a := objects.machine(t).set("runs", "a", "1")
	objects.around = func(put func() error) error {
		must(t, put())
		objects.machine(t).set("runs", "b", "2").upload()
		return errLost
	}
	if a.upload(); objects.writes != 2 {
		t.Errorf("%d writes, want one by each machine", objects.writes)
	}
	objects.around = func(func() error) error { return errLost }
	if err := a.set("runs", "c", "3").Upload(t.Context()); !errors.Is(err, errLost) {
		t.Errorf("an upload that never landed gave %v", err)
	}
	a.Backend, objects.around = objects.backend(1), func(func() error) error { return errLost }
	a.upload()
	objects.machine(t).want("runs", "a:1 b:2 c:3")
}

func TestStateThatIsLostOrRestoredIsGivenBack(t *testing.T) {
	for name, harm := range map[string]func(objects *memory, backup map[string]objstore.Object){
		"deleted":  func(objects *memory, _ map[string]objstore.Object) { clear(objects.objects) },
		"restored": func(objects *memory, backup map[string]objstore.Object) { objects.objects = backup },
	} {
		t.Run(name, func(t *testing.T) {
			objects := newMemory()
			a := objects.machine(t)
			a.set("runs", "a", "1").upload()
			backup := maps.Clone(objects.objects)
			a.set("runs", "b", "2").upload()
			harm(objects, backup)
			objects.machine(t).set("runs", "c", "3").upload()
			a.upload()
			objects.machine(t).want("runs", "a:1 b:2 c:3")
		})
	}
}

func TestOneTeamsStateStaysOutOfAnothers(t *testing.T) {
	dev, prod := newMemory(), newMemory()
	prod.machine(t).set("runs", "prod", "1").upload()
	laptop := dev.machine(t).set("runs", "dev", "1")
	laptop.upload()
	laptop.Backend = prod.backend(0)
	laptop.upload()
	prod.machine(t).want("runs", "prod:1")
}

func TestWhatIsNotShared(t *testing.T) {
	objects := newMemory()
	sharer := objects.machine(t)
	sharer.private = ""
	sharer.set("private", "theirs", "1").set("idempotency", "key", "1").upload()
	other := objects.machine(t).set("private", "own", "1").set("runs", "a", "1")
	other.upload()
	other.want("private", "own:1")
	other.want("idempotency", "")
	sharer.want("private", "theirs:1")
}

func TestRivalRecordsOfABuildCancel(t *testing.T) {
	objects := newMemory()
	a, b := objects.machine(t).set("builds", "t", "a"), objects.machine(t).set("builds", "t", "b")
	a.upload()
	b.upload()
	a.want("builds", "")
}

func TestDamageIsNeverEmptyOrWrittenOver(t *testing.T) {
	objects := newMemory()
	a := objects.machine(t).set("runs", "a", "1")
	a.upload()
	whole := objects.objects[a.name].Data
	a.set("runs", "b", "2")
	var harmed [][]byte
	for i := range whole {
		flipped := bytes.Clone(whole)
		if flipped[i] ^= 0x10; i >= 10 { // gzip does not check its own header
			harmed = append(harmed, flipped)
		}
		harmed = append(harmed, whole[:i])
	}
	for _, data := range harmed {
		objects.objects[a.name] = objstore.Object{Data: data, Version: "harmed"}
		if d, err := decode(data); err == nil && bytes.Equal(d.encode(), whole) {
			continue // the bit was padding
		}
		if err := a.Upload(t.Context()); !errors.Is(err, ErrDamaged) || objects.writes != 1 {
			t.Fatalf("%x gave %v, after %d writes", data, err, objects.writes)
		}
	}
	aside, err := a.SetAside(t.Context())
	must(t, err)
	a.upload()
	objects.machine(t).want("runs", "a:1 b:2")
	if kept := objects.objects[filepath.Base(aside)].Data; !bytes.Equal(kept, harmed[len(harmed)-1]) {
		t.Errorf("%s holds %x", aside, kept)
	}
}

func TestFormat1StillOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/format1.gz")
	must(t, err)
	objects := newMemory()
	objects.objects["state.gz"] = objstore.Object{Data: data, Version: "1"}
	objects.machine(t).want("branches", `trial:{"name":"trial"}`)
}

func TestATransferEndsAtItsTimeOut(t *testing.T) {
	objects := newMemory()
	a := objects.machine(t)
	objects.hangs, a.timeout = true, 1
	if _, _, err := a.Inspect(t.Context()); err == nil || !strings.Contains(err.Error(), "transfer_timeout_seconds") {
		t.Errorf("got %v", err)
	}
}

func TestOneClaimantWins(t *testing.T) {
	objects, rules := newMemory(), project.Idempotency{RetentionDays: 1, InFlightTTLHours: 1}
	claims := objects.backend(0).Claims("", ledger.Ledger(filepath.Join(t.TempDir(), "state")))
	claim := func(runID, wantHolder string) {
		t.Helper()
		holder, err := claims.Claim(t.Context(), "key", runID, rules)
		if must(t, err); (holder == nil) != (wantHolder == "") || holder != nil && holder.RunID != wantHolder {
			t.Fatalf("%s found the holder %+v, want %q", runID, holder, wantHolder)
		}
	}
	objects.around = func(put func() error) error { return errors.Join(put(), errLost) }
	claim("first", "")
	claim("second", "first")

	// Two find the claim stale, and one is quicker.
	rules.InFlightTTLHours = 0
	objects.around = func(put func() error) error {
		claim("quick", "")
		must(t, claims.Release(t.Context(), "key", "quick", true, rules))
		return put()
	}
	claim("slow", "quick")
	must(t, claims.Release(t.Context(), "key", "first", false, rules))
	claim("later", "quick")

	objects.objects[claims.nameOf("key")] = objstore.Object{Data: []byte("{"), Version: "harmed"}
	if _, err := claims.Claim(t.Context(), "key", "last", rules); !errors.Is(err, ErrDamaged) {
		t.Errorf("a damaged claim gave %v", err)
	}
}
