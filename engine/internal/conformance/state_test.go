package conformance

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rockygo/engine/internal/objstore"
	"rockygo/internal/project"
	"rockygo/internal/scripttest"
)

// backends gives the variables that say where each state backend's servers are.
var backends = map[string][]string{
	"valkey": {"ROCKY_TEST_VALKEY"}, "s3": {"ROCKY_TEST_S3"}, "gcs": {"ROCKY_TEST_GCS"}, "tiered": {"ROCKY_TEST_S3", "ROCKY_TEST_VALKEY"},
}

func serverAt(t *testing.T, variable string) string {
	t.Helper()
	address := os.Getenv(variable)
	if address == "" && os.Getenv("ROCKY_TEST_SERVERS") == "required" {
		t.Fatalf("%s is not set", variable)
	} else if address == "" {
		t.Skipf("%s is not set; see .ci/services", variable)
	}
	return address
}

// deadServer is the address of one that hangs up on everybody.
func deadServer(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

// team is the environment in which a backend answers, and that in which it does not.
type team struct {
	backend  string
	up, down map[string]string
}

func eachBackend(t *testing.T, test func(*testing.T, team)) {
	for _, name := range slices.Sorted(maps.Keys(backends)) {
		t.Run(name, func(t *testing.T) { test(t, teamOn(t, name)) })
	}
}

// teamOn sets the process's environment too. The clients get static credentials, and look for no others.
func teamOn(t *testing.T, backend string) team {
	dead := deadServer(t)
	on := team{backend: backend, down: map[string]string{
		"AWS_ENDPOINT_URL": "http://" + dead, "STORAGE_EMULATOR_HOST": dead, "VALKEY_URL": "valkey://:test-password@" + dead,
	}, up: map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test-secret", "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "", "AWS_ENDPOINT_URL_S3": "",
	}}
	maps.Copy(on.up, on.down)
	clientVariables := map[string]string{"ROCKY_TEST_S3": "AWS_ENDPOINT_URL", "ROCKY_TEST_GCS": "STORAGE_EMULATOR_HOST", "ROCKY_TEST_VALKEY": "VALKEY_URL"}
	for _, variable := range backends[backend] {
		on.up[clientVariables[variable]] = serverAt(t, variable)
	}
	for name, value := range on.up {
		t.Setenv(name, value)
	}
	return on
}

func newPrefix() string { return "t" + strings.ToLower(rand.Text()[:8]) + "/" }

// section ends a config. It is open, so more keys may follow.
func (on team) section(prefix string) string {
	return fmt.Sprintf(`
[state]
backend = %q
s3_bucket = "${BUCKET:-state}"
gcs_bucket = "${BUCKET:-state}"
valkey_url = "${VALKEY_URL}"
s3_prefix = %[2]q
gcs_prefix = %[2]q
valkey_prefix = %[2]q
retry = { max_retries = 1, initial_backoff_ms = 1 }
on_upload_failure = "${ON_UPLOAD_FAILURE:-skip}"
on_schema_mismatch = "${ON_SCHEMA_MISMATCH:-recreate}"
concurrency_control = "${CONCURRENCY_CONTROL:-cas}"
namespacing = "${NAMESPACING:-none}"
idempotency.in_flight_ttl_hours = ${IN_FLIGHT_TTL_HOURS:-24}
`, on.backend, prefix)
}

func (on team) open(backend, prefix string) (objstore.Store, error) {
	dir, err := os.MkdirTemp("", "config")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	on.backend = backend
	path := filepath.Join(dir, "rocky.toml")
	if err := os.WriteFile(path, []byte(on.section(prefix)), 0o600); err != nil {
		return nil, err
	}
	config, err := project.LoadConfig(path, nil)
	if err != nil {
		return nil, err
	}
	return objstore.Open(&config.State, func(error) {})
}

// TestRemoteState runs testdata/state/*.txtar on each backend, over DuckDB. Beside rows, send and scripttest's, the commands are:
//
//	runner                   forget the local state, as a new CI runner has none
//	backend up|down          let the backend answer, or not
//	object NAME              print an object
//	object NAME [gzip] TEXT  replace one
func TestRemoteState(t *testing.T) {
	eachBackend(t, func(t *testing.T, on team) {
		testscript.Run(t, testscript.Params{
			Dir: "testdata/state", RequireExplicitExec: true, RequireUniqueNames: true,
			Cmds: map[string]func(*testscript.TestScript, bool, []string){
				"exits": scripttest.Exits, "json": scripttest.JSON, "jsonenv": scripttest.JSONEnv, "rows": rows, "send": send,
				"runner": newRunner, "backend": on.toggle, "object": on.object,
			},
			Condition: func(backend string) (bool, error) { return backend == on.backend, nil },
			Setup: func(env *testscript.Env) error {
				for name, value := range on.up {
					env.Setenv(name, value)
				}
				env.Setenv("WRONG_VALKEY_URL", strings.Replace(on.up["VALKEY_URL"], "test-password", "wrong-secret", 1))
				env.Setenv("PREFIX", newPrefix())
				path := filepath.Join(env.WorkDir, "rocky.toml")
				own, err := os.ReadFile(path)
				rest := "\n[adapter.default]\n" + targets["duckdb"].adapter("") + on.section(env.Getenv("PREFIX"))
				return errors.Join(err, os.WriteFile(path, append(own, rest...), 0o600))
			},
		})
	})
}

func newRunner(ts *testscript.TestScript, _ bool, _ []string) {
	files, _ := filepath.Glob(ts.MkAbs("models/.rocky-state*"))
	for _, file := range files {
		ts.Check(os.RemoveAll(file))
	}
}

func (on team) toggle(ts *testscript.TestScript, _ bool, args []string) {
	for name, value := range map[string]map[string]string{"up": on.up, "down": on.down}[args[0]] {
		ts.Setenv(name, value)
	}
}

func (on team) object(ts *testscript.TestScript, _ bool, args []string) {
	objects, err := on.open(on.backend, ts.Getenv("PREFIX"))
	ts.Check(err)
	defer objects.Close()
	if len(args) == 1 {
		found, err := objects.Get(context.Background(), args[0])
		ts.Check(err)
		_, _ = ts.Stdout().Write(found.Data)
		return
	}
	data := []byte(args[len(args)-1])
	if len(args) == 3 {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, err = packer.Write(data)
		ts.Check(errors.Join(err, packer.Close()))
		data = packed.Bytes()
	}
	_, err = objects.Put(context.Background(), args[0], objstore.Write{Data: data, Blind: true})
	ts.Check(err)
}

func TestEightRunnersWithOneKeyRunOnce(t *testing.T) {
	eachBackend(t, func(t *testing.T, on team) {
		config := "pipeline.p = { type = 'transformation', target = {} }\n[adapter.default]\n" + targets["duckdb"].adapter("") + on.section(newPrefix())
		var racers sync.WaitGroup
		dirs, statuses := make([]string, 8), make([]string, 8)
		for i := range dirs {
			dirs[i] = t.TempDir()
			must(t, os.Mkdir(filepath.Join(dirs[i], "models"), 0o700))
			must(t, os.WriteFile(filepath.Join(dirs[i], "models", "one.sql"), []byte("select 1 as n"), 0o600))
			must(t, os.WriteFile(filepath.Join(dirs[i], "rocky.toml"), []byte(config), 0o600))
		}
		for i, dir := range dirs {
			racers.Go(func() {
				cmd := exec.CommandContext(t.Context(), "rocky", "run", "--idempotency-key", "nightly")
				var log strings.Builder
				cmd.Dir, cmd.Stderr = dir, &log
				var result struct{ Status string }
				if out, err := cmd.Output(); err != nil || json.Unmarshal(out, &result) != nil {
					t.Errorf("%v\n%s\n%s", err, out, &log)
				}
				statuses[i] = result.Status
			})
		}
		racers.Wait()
		// Each runner has a warehouse of its own, so no lock keeps a second one from writing.
		ran := slices.DeleteFunc(dirs, func(dir string) bool {
			_, err := os.Stat(filepath.Join(dir, "yard.duckdb"))
			return err != nil
		})
		if slices.Sort(statuses); len(ran) != 1 || slices.Index(statuses, "Success") < 0 {
			t.Errorf("%d ran, with the statuses %q", len(ran), statuses)
		}
	})
}

func TestAWriteLandsOnlyOverItsVersion(t *testing.T) {
	eachBackend(t, func(t *testing.T, on team) {
		objects, err := on.open(on.backend, newPrefix())
		must(t, err)
		defer objects.Close()
		const name = "a b/ü?#%"
		put := func(data, over string, want error) string {
			t.Helper()
			version, err := objects.Put(t.Context(), name, objstore.Write{Data: []byte(data), Over: over})
			if !errors.Is(err, want) {
				t.Fatalf("writing %s: got %v, want %v", data, err, want)
			}
			return version
		}
		first := put("first", "", nil)
		put("again", "", objstore.ErrConflict)
		second := put("second\x00\xff", first, nil)
		put("late", first, objstore.ErrConflict)
		if found, err := objects.Get(t.Context(), name); string(found.Data) != "second\x00\xff" || found.Version != second {
			t.Errorf("got %q (%v), want version %s", found, err, second)
		}
	})
}

func TestTieredIsNotFooledByItsCache(t *testing.T) {
	on, prefix := teamOn(t, "tiered"), newPrefix()
	stores := map[string]objstore.Store{}
	for _, backend := range []string{"tiered", "s3", "valkey"} {
		objects, err := on.open(backend, prefix)
		must(t, err)
		defer objects.Close()
		stores[backend] = objects
	}
	put := func(backend, data string) {
		_, err := stores[backend].Put(t.Context(), "x", objstore.Write{Data: []byte(data), Blind: true})
		must(t, err)
	}
	get := func(backend string) string {
		found, err := stores[backend].Get(t.Context(), "x")
		must(t, err)
		return string(found.Data)
	}
	put("tiered", "one")
	if cached, got := get("valkey"), get("tiered"); !strings.HasSuffix(cached, "one") || got != "one" {
		t.Errorf("got %q, with %q in the cache", got, cached)
	}
	put("s3", "two")
	if got := get("tiered"); got != "two" {
		t.Errorf("got %q from a cache that is behind", got)
	}
	put("valkey", strings.TrimSuffix(get("valkey"), "o"))
	if got := get("tiered"); got != "two" {
		t.Errorf("got %q from a damaged cache", got)
	}
}
