package store

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "state.redb") }

func put(path string, keys ...string) error {
	return Update(path, func(tx *Tx) error {
		for _, key := range keys {
			if err := tx.Put("runs", key, []byte("value of "+key)); err != nil {
				return err
			}
		}
		return nil
	})
}

func list(path, prefix string, order Order) (keys []string, err error) {
	err = View(path, func(tx *Tx) error {
		return tx.ForEach("runs", prefix, order, func(key string, value []byte) error {
			if string(value) != "value of "+key {
				return fmt.Errorf("wrong value %q for %q", value, key)
			}
			keys = append(keys, key)
			return nil
		})
	})
	return keys, err
}

func wantKeys(t *testing.T, path, prefix string, order Order, want ...string) {
	t.Helper()
	if got, err := list(path, prefix, order); err != nil || !slices.Equal(got, want) {
		t.Errorf("keys under %q = %q, %v; want %q", prefix, got, err, want)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

// filled returns the content of a store of many pages.
func filled(t *testing.T) []byte {
	var keys []string
	for i := range 600 {
		keys = append(keys, fmt.Sprintf("run-%04d", i))
	}
	path := tempPath(t)
	must(t, put(path, keys...))
	return readFile(t, path)
}

func rawBolt(t *testing.T, bucket, key, value string) []byte {
	path := tempPath(t)
	db, err := bolt.Open(path, 0o600, &bolt.Options{NoFreelistSync: true})
	must(t, err)
	must(t, db.Update(func(tx *bolt.Tx) error {
		b, err := tx.CreateBucket([]byte(bucket))
		must(t, err)
		return b.Put([]byte(key), []byte(value))
	}))
	must(t, db.Close())
	return readFile(t, path)
}

// The file in testdata is never regenerated: every release must open it.
func TestOpensFormat1(t *testing.T) {
	packed, err := gzip.NewReader(bytes.NewReader(readFile(t, "testdata/format1.redb.gz")))
	must(t, err)
	content, err := io.ReadAll(packed)
	must(t, err)
	path := tempPath(t)
	must(t, os.WriteFile(path, content, 0o600))

	wantKeys(t, path, "", Forwards, "first", "second")
	must(t, put(path, "third"))
	wantKeys(t, path, "", Forwards, "first", "second", "third")
}

func TestReadingCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	wantKeys(t, filepath.Join(dir, "sub", "state.redb"), "", Forwards)
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("reading left %v", left)
	}
}

func TestGetPutDelete(t *testing.T) {
	path := tempPath(t)
	must(t, os.WriteFile(path, nil, 0o600)) // as mktemp leaves it
	must(t, put(path, "kept", "dropped"))
	must(t, Update(path, func(tx *Tx) error {
		return errors.Join(tx.Delete("runs", "dropped"), tx.Put("flags", "empty", nil))
	}))
	must(t, View(path, func(tx *Tx) error {
		for _, c := range []struct {
			bucket, key string
			want        []byte
		}{{"runs", "kept", []byte("value of kept")}, {"runs", "dropped", nil}, {"flags", "empty", []byte{}}, {"none", "kept", nil}} {
			got, err := tx.Get(c.bucket, c.key)
			if err != nil || !bytes.Equal(got, c.want) || (got == nil) != (c.want == nil) {
				t.Errorf("Get(%s, %s) = %#v, %v; want %#v", c.bucket, c.key, got, err, c.want)
			}
		}
		if tx.Put("runs", "new", nil) == nil {
			t.Error("Put succeeded in a View")
		}
		return nil
	}))
}

func TestForEach(t *testing.T) {
	path := tempPath(t)
	must(t, put(path, "a", "b/1", "b/2", "b0", "c\xff", "c\xff\xff", "\xff"))
	wantKeys(t, path, "b/", Forwards, "b/1", "b/2")
	wantKeys(t, path, "b/", Backwards, "b/2", "b/1")
	wantKeys(t, path, "c\xff", Backwards, "c\xff\xff", "c\xff")
	wantKeys(t, path, "\xff", Backwards, "\xff")
	wantKeys(t, path, "A", Backwards)
	wantKeys(t, path, "d", Forwards)

	visits := 0
	must(t, View(path, func(tx *Tx) error {
		return tx.ForEach("runs", "", Backwards, func(string, []byte) error { visits++; return ErrStop })
	}))
	if visits != 1 {
		t.Errorf("%d visits after ErrStop, want 1", visits)
	}
}

func TestFailedUpdateChangesNothing(t *testing.T) {
	path := tempPath(t)
	refusal := errors.New("no")
	err := Update(path, func(tx *Tx) error { return errors.Join(tx.Put("runs", "a", nil), refusal) })
	if !errors.Is(err, refusal) {
		t.Errorf("Update = %v, want the callback's error", err)
	}
	func() {
		defer func() {
			if cause := recover(); cause != "a bug" {
				t.Errorf("recovered %v, want the callback's own panic", cause)
			}
		}()
		_ = Update(path, func(tx *Tx) error { must(t, tx.Put("runs", "b", nil)); panic("a bug") })
	}()
	wantKeys(t, path, "", Forwards)
}

func TestUnusableFilesAreLeftAlone(t *testing.T) {
	whole := filled(t)
	page := os.Getpagesize()
	for name, c := range map[string]struct {
		content []byte
		cause   error
		says    string
	}{
		"text":          {[]byte("notes\n"), ErrForeign, "move it aside"},
		"redb":          {append([]byte("redb\x1a\x0a\xa9\x0d\x0a"), make([]byte, 1<<16)...), ErrForeign, "a redb database"},
		"another bbolt": {rawBolt(t, "users", "ada", "1"), ErrForeign, "another program's"},
		"newer":         {rawBolt(t, metaBucket, formatKey, "2"), ErrNewer, "format 2"},
		"no version":    {rawBolt(t, metaBucket, formatKey, "x"), ErrDamaged, "no format version"},
		"cut in header": {whole[:100], ErrDamaged, "backup"},
		"cut in data":   {whole[:3*page], ErrDamaged, "cut short"},
		"zeroed data":   {append(slices.Clone(whole[:2*page]), make([]byte, len(whole)-2*page)...), ErrDamaged, "backup"},
	} {
		t.Run(name, func(t *testing.T) {
			path := tempPath(t)
			must(t, os.WriteFile(path, c.content, 0o600))
			_, readErr := list(path, "", Forwards)
			for _, err := range []error{readErr, put(path, "new")} {
				if !errors.Is(err, c.cause) || !strings.Contains(err.Error(), c.says) || !strings.Contains(err.Error(), path) {
					t.Errorf("got %v; want %q, naming the file and saying %q", err, c.cause, c.says)
				}
			}
			if !bytes.Equal(readFile(t, path), c.content) {
				t.Error("the file was changed")
			}
		})
	}
	if err := put(t.TempDir(), "new"); !errors.Is(err, ErrForeign) {
		t.Errorf("writing to a directory: %v", err)
	}
}

// Whichever page is lost, the store gives an error or true values, and the file
// is not left locked.
func TestAnyDamagedPage(t *testing.T) {
	whole := filled(t)
	size, refused := os.Getpagesize(), 0
	noise := rand.NewChaCha8([32]byte{})
	for start := 0; start < len(whole); start += size {
		content := slices.Clone(whole)
		_, _ = noise.Read(content[start : start+size])
		path := tempPath(t)
		must(t, os.WriteFile(path, content, 0o600))
		writeErr := put(path, "new")
		_, readErr := list(path, "", Forwards)
		for _, err := range []error{writeErr, readErr} {
			if errors.Is(err, ErrDamaged) {
				refused++
			} else if err != nil {
				t.Errorf("page %d: %v", start/size, err)
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func TestChangedValueIsNoticed(t *testing.T) {
	whole := filled(t)
	path := tempPath(t)
	must(t, os.WriteFile(path, bytes.ReplaceAll(whole, []byte("of run-0007"), []byte("of run-0008")), 0o600))
	if _, err := list(path, "", Forwards); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v, want ErrDamaged", err)
	}
}

func TestFirstWritersAndReadersRace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "state.redb")
	var group sync.WaitGroup
	for i := range 6 {
		group.Go(func() {
			if err := put(path, strconv.Itoa(i)); err != nil {
				t.Error(err)
			}
		})
		group.Go(func() {
			for range 20 {
				if _, err := list(path, "", Forwards); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	wantKeys(t, path, "", Forwards, "0", "1", "2", "3", "4", "5")
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
}

func TestCreationAfterAKilledCreator(t *testing.T) {
	path := tempPath(t)
	must(t, os.WriteFile(path+".draft", []byte("half"), 0o600))
	must(t, os.WriteFile(path+".creating", nil, 0o600))
	wantKeys(t, path, "", Forwards)
	must(t, put(path, "a"))
	wantKeys(t, path, "", Forwards, "a")
}

func TestCreationFollowsALink(t *testing.T) {
	link := tempPath(t)
	if err := os.Symlink("real.redb", link); err != nil {
		t.Skip(err)
	}
	must(t, put(link, "a"))
	wantKeys(t, filepath.Join(filepath.Dir(link), "real.redb"), "", Forwards, "a")
}

func shorten(t *testing.T, wait *time.Duration) {
	old := *wait
	*wait = 60 * time.Millisecond
	t.Cleanup(func() { *wait = old })
}

func TestBusyFileTimesOut(t *testing.T) {
	shorten(t, &openTimeout)
	path := tempPath(t)
	must(t, Update(path, func(*Tx) error {
		if _, err := list(path, "", Forwards); !errors.Is(err, ErrBusy) {
			t.Errorf("reading during a write: %v, want ErrBusy", err)
		}
		return nil
	}))
}

func TestLock(t *testing.T) {
	shorten(t, &lockWait)
	path := tempPath(t)
	release, err := Lock(t.Context(), path, "rocky run")
	must(t, err)
	must(t, put(path, "written under the lock"))

	_, err = Lock(t.Context(), path, "rocky apply")
	locked, ok := errors.AsType[*LockedError](err)
	if want := fmt.Sprintf("rocky run (process %d ", os.Getpid()); !ok || !strings.HasPrefix(locked.Holder, want) {
		t.Errorf("second Lock = %v, want it held by %q", err, want)
	}
	release()
	release, err = Lock(t.Context(), path, "rocky apply")
	must(t, err)
	release()
}

func TestLocate(t *testing.T) {
	t.Chdir(t.TempDir())
	check := func(statePath, namespace, state, cache string, warns bool) {
		t.Helper()
		got, err := Locate(".", statePath, namespace)
		if err != nil || filepath.ToSlash(got.State) != state || filepath.ToSlash(got.SchemaCache) != cache || (got.Warning != "") != warns {
			t.Errorf("Locate(%q, %q) = %+v, %v", statePath, namespace, got, err)
		}
		if statePath == "" && (!Owns(got.State) || !Owns(got.State+".lock")) {
			t.Errorf("%s is not recognised as a state file", got.State)
		}
	}
	check("", "", ".rocky-state.redb", ".rocky-state.redb", false)
	check("", "eu", ".rocky-state/eu.redb", ".rocky-state.redb", false)
	must(t, os.Mkdir("models", 0o777))
	check("", "", "models/.rocky-state.redb", "models/.rocky-state.redb", false)
	check("", "eu_1", "models/.rocky-state/eu_1.redb", "models/.rocky-state.redb", false)
	check("x/../s.db", "not valid", "x/../s.db", "x/../s.db", false)
	must(t, os.WriteFile(".rocky-state.redb", nil, 0o600))
	check("", "", ".rocky-state.redb", ".rocky-state.redb", true)

	if _, err := Locate(".", "", "../eu"); err == nil || !strings.Contains(err.Error(), `"../eu"`) {
		t.Errorf("a bad namespace gave %v", err)
	}
	if Owns("models/orders.sql") {
		t.Error("a model counts as a state file")
	}
}
