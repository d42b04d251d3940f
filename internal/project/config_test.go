package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// inProject writes the files of a txtar archive to a new working directory.
func inProject(t testing.TB, archive string) {
	t.Chdir(t.TempDir())
	for _, file := range txtar.Parse([]byte(archive)).Files {
		write(t, file.Name, string(file.Data))
	}
}

func write(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(content), 0o666))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func mentions(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), want) {
		t.Errorf("got %v\nwant it to hold %s", err, want)
	}
}

func configOf(t testing.TB, src string) *Config {
	t.Helper()
	c, err := LoadConfig(ConfigName, Overlay{ConfigName: src})
	must(t, err)
	return c
}

const (
	duck      = "[adapter]\ntype = 'duckdb'\npath = 'yard.duckdb'\n"
	transform = "[pipeline.t]\ntype = 'transformation'\ntarget = {}\n"
	pattern   = "source.schema_pattern = { prefix = 'in__', separator = '__', components = ['port'] }\n"
	templates = "target.catalog_template = 'yard'\ntarget.schema_template = '{port}'\n"
	replicate = "[pipeline.r]\n" + pattern + templates
)

func TestDefaults(t *testing.T) {
	c := configOf(t, duck+replicate)
	p := c.Pipelines[0]
	equal(t, "cache", c.Cache.Schemas, SchemaCache{Enabled: true, TTLSeconds: 86400})
	equal(t, "cost", c.Cost, Cost{0.40, 0.023, "Medium", 5})
	equal(t, "retention", c.State.Retention.AppliesTo, []string{"history", "lineage", "audit"})
	equal(t, "retries", c.Adapters[0].Retry.MaxRetries, 3)
	equal(t, "contain_failures", c.Resilience.ContainFailures, true)
	equal(t, "pipeline", []string{p.Type, p.Strategy, p.TimestampColumn, p.Models}, []string{"replication", "incremental", "_fivetran_synced", ""})
	equal(t, "execution", p.Execution, Execution{ErrorRateAbortPct: 50, TableRetries: 1})
	equal(t, "policy", c.Policy, nil)
	equal(t, "concurrency_control", configOf(t, "[state]\nbackend = 's3'\ns3_bucket = 'b'").State.ConcurrencyControl, "cas")
}

func TestSectionsDecode(t *testing.T) {
	c := configOf(t, duck+replicate+`
execution.concurrency = ${ABSENT_:-4}
checks.row_count = true
checks.column_match = { enabled = true, severity = "warning" }
checks.anomaly_threshold_pct = 20
checks.assertions = [
  { table = "t", type = "in_range", column = "c", min = "0.5" },
  { table = "t", type = "row_count_range", min = 1_000 },
]
[cache.schemas]
enabled = false
trusted_max_age_seconds = 0
[mask]
personal = "hash"
dev.personal = "none"
[state.retention]
applies_to = []
[[hooks.on_model_error]]
command = "first"
[[hooks.on_model_error]]
command = "second"
[hooks.webhooks.on_pipeline_start]
url = "https://hooks.invalid"
`)
	checks := c.Pipelines[0].Checks
	equal(t, "concurrency", c.Pipelines[0].Execution.Concurrency, 4)
	equal(t, "switches", []CheckSwitch{checks.RowCount, checks.ColumnMatch}, []CheckSwitch{{Enabled: true, Severity: "error"}, {Enabled: true, Severity: "warning"}})
	equal(t, "anomaly", checks.AnomalyThresholdPct, 20)
	equal(t, "min", []any{checks.Assertions[0].Min, *checks.Assertions[1].MinRows}, []any{"0.5", int64(1000)})
	equal(t, "cache", c.Cache.Schemas, SchemaCache{TTLSeconds: 86400, TrustedMaxAgeSeconds: new(int64(0))})
	equal(t, "mask", c.Mask, Mask{map[string]string{"personal": "hash"}, map[string]map[string]string{"dev": {"personal": "none"}}})
	equal(t, "applies_to", c.State.Retention.AppliesTo, []string{})
	equal(t, "second hook", c.Hooks.Commands[1], CommandHook{Event: "on_model_error", Command: "second", TimeoutMS: 30000, OnFailure: "warn"})
	equal(t, "webhook", c.Hooks.Webhooks[0].Method, "POST")
}

func TestShorthands(t *testing.T) {
	c := configOf(t, duck+"[adapter.retry]\nmax_retries = 9\n[pipeline]\n"+pattern+templates)
	equal(t, "names", append(c.Adapters.names(), c.Pipelines.names()...), []string{"default", "default"})
	equal(t, "retries", c.Adapter("default").Retry.MaxRetries, 9)
	equal(t, "place", c.Where("adapter", "default", "path").String(), "rocky.toml:3:8")

	c = configOf(t, "[adapters.z]\ntype = 'duckdb'\n[adapter.a]\ntype = 'duckdb'\n[adapters.m]\ntype = 'duckdb'\n"+
		replicate+"source.adapter = 'm'\ntarget.adapter = 'a'")
	equal(t, "file order", c.Adapters.names(), []string{"z", "a", "m"})
	equal(t, "discovery", c.Pipelines[0].Source.Discovery.Adapter, "m")

	c = configOf(t, "[adapter.only]\ntype = 'duckdb'\n[pipelines.models]\ntype = 'transformation'\ntarget = {}")
	equal(t, "a pipeline named like a key", []string{c.Pipelines[0].Name, c.Pipelines[0].Target.Adapter}, []string{"models", "only"})
}

func TestLoadFaults(t *testing.T) {
	t.Setenv("LONG", "a-substituted-value")
	for src, want := range map[string]string{
		"[cahce.schemas]":                                       "1:2: unknown key `cahce`; did you mean `cache`?",
		duck + "pasword = 'x'":                                  "4:1: unknown key `adapter.default.pasword`; did you mean `password`?",
		"[adapter]\npath = 'x'":                                 "1:2: `adapter.default` needs the key `type`",
		"[run]\nskip_unchanged = 'true'":                        "2:18: `run.skip_unchanged` must be true or false, not a string",
		"[cache.schemas]\nttl_seconds = -1":                     "2:15: `cache.schemas.ttl_seconds` must not be negative",
		"cache.schemas.ttl_seconds = 9223372036854775808":       "does not fit",
		"cost.compute_cost_per_dbu = nan":                       "must be a finite number",
		"state.backend = 'valky'":                               "must be one of: local, s3, gcs, valkey, tiered; did you mean `valkey`?",
		"state.backend = '${LONG}'":                             "1:17: `state.backend` is `${LONG}`,",
		duck + "[state]\ns3_prefix = 'a/${ABSENT_}'":            "5:16: environment variable ABSENT_ is not set",
		"[adapter.${ABSENT_}]\ntype = 'duckdb'":                 "1:10: environment variable ABSENT_ is not set",
		duck + "[pipeline.t]\ntype = 'transformation'":          "`pipeline.t` needs the key `target`",
		duck + "[pipeline.t]\nmodels = 'models'":                `add type = "transformation"`,
		duck + replicate + "target.table = 'x'":                 "unknown key `pipeline.r.target.table`",
		duck + transform + "[pipeline.t.sources]":               "write [[pipeline.t.sources]]",
		"adapter.a.type = 'duckdb'\nadapters.a.type = 'duckdb'": "2:10: `adapters.a` is also defined under [adapter]",
		"[adapter]\ntype = 'postgres'\nextra.secure = true":     "unknown key `adapter.default.extra.secure`",
		"#" + strings.Repeat("-", maxSettingsBytes):             "larger than the limit of 4 MB",
	} {
		_, err := LoadConfig(ConfigName, Overlay{ConfigName: src})
		mentions(t, err, want)
	}
	if _, err := LoadConfig(filepath.Join(t.TempDir(), ConfigName), nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestUnsetVariablesOfAnAdapterWait(t *testing.T) {
	c := configOf(t, `
[adapter.pg]
type = "postgres"
host = "${ABSENT_HOST}"
extra.port = ${ABSENT_PORT}
[adapter.file]
type = "duckdb"
path = "${ABSENT_DB}.duckdb"
[adapter.fine]
type = "duckdb"
[adapter.bare]
type = "trino"
`)
	mentions(t, c.Adapter("pg").Ready(), "rocky.toml:4:9: environment variable ABSENT_HOST is not set")
	mentions(t, c.Adapter("bare").Ready(), "trino needs `host`")
	must(t, c.Adapter("fine").Ready())
	catalog, _ := c.Adapter("file").Defaults()
	equal(t, "an unknown file", []any{catalog, c.Adapter("file").InMemory()}, []any{"", false})
}

func TestCredentialsAreNeverPrinted(t *testing.T) {
	t.Setenv("HOST", "db.internal.invalid")
	t.Setenv("TOKEN", "tok-0123456789")
	t.Setenv("CATALOG", "harbour_production")
	c := configOf(t, `
[adapter]
type = "trino"
host = "${HOST}"
token = "${TOKEN}"
password = "pw1"
pat = "written-in-the-file"
[state]
valkey_url = "redis://:url-password@cache.invalid"
[pipeline.r]
target = { catalog_template = "${CATALOG}", schema_template = "s" }
`+pattern)
	a := c.Adapters[0]
	equal(t, "token", a.Token.Reveal(), "tok-0123456789")
	marshalled, err := json.Marshal(c)
	must(t, err)
	printed := fmt.Sprintf("%s %v %+v %#v %q %+v", marshalled, *a, *c, *a, a.Token, struct{ private Secret }{a.Token})
	for _, secret := range []string{"tok-0123456789", "pw1", "written-in-the-file", "url-password"} {
		if strings.Contains(printed, secret) {
			t.Errorf("%s was printed", secret)
		}
	}
	equal(t, "redacted",
		c.Redact("db.internal.invalid refused tok-0123456789, 'pw1', written-in-the-file, url-password for harbour_production.pw10"),
		"${HOST} refused ${TOKEN}, '***', ***, *** for harbour_production.pw10")
}

// The names are those that DuckDB reports after attaching each file.
func TestDuckDBCatalog(t *testing.T) {
	for path, want := range map[string]string{
		"": "memory", ":memory:": "memory", "data/yard.duckdb": "yard", "a.b.duckdb": "a", ".hidden.db": "hidden", "Main.duckdb": "Main_db",
	} {
		catalog, schema := (&Adapter{Type: "duckdb", Path: path}).Defaults()
		equal(t, path, catalog+"."+schema, want+".main")
	}
}

func TestConnection(t *testing.T) {
	key := func(keys string) string { return configOf(t, "[adapter]\n"+keys).Adapters[0].Connection() }
	equal(t, "two spellings", key("type='duckdb'\npath='./a.db'"), key("type='duckdb'\npath='a.db'"))
	equal(t, "two passwords", key("type='postgres'\npassword='a'"), key("type='postgres'\npassword='b'"))
	equal(t, "two files", key("type='duckdb'\npath='a.db'") == key("type='duckdb'\npath='b.db'"), false)
}

func TestModelsDir(t *testing.T) {
	c := &Config{Dir: "p"}
	for models, want := range map[string]string{
		"models/**": "p/models ", "./models/": "p/models ", `models\marts\*.sql`: "p/models/marts *.sql",
		"models/a.sql": "p/models a.sql", "**/stg_*": "p **/stg_*",
	} {
		dir, glob := c.ModelsDir(&Pipeline{Models: models})
		equal(t, models, filepath.ToSlash(dir)+" "+glob, want)
	}
}

func TestConfigFingerprint(t *testing.T) {
	fingerprint := func(src string) [32]byte {
		c := configOf(t, src)
		p, err := c.Pipeline("t")
		must(t, err)
		return c.Fingerprint(p)
	}
	base := fingerprint(duck + transform)
	for src, same := range map[string]bool{
		transform + "# note\n[adapter.default]\npath = \"${ABSENT_:-yard}.duckdb\"\ntype = 'duckdb'": true,
		duck + "password = 'x'\n" + transform:                                                        true,
		duck + transform + replicate:                                                                 true,
		duck + transform + "[run]\nskip_unchanged = true":                                            false,
		duck + transform + "models = 'other'":                                                        false,
		strings.Replace(duck, "yard", "dock", 1) + transform:                                         false,
	} {
		equal(t, src, fingerprint(src) == base, same)
	}
}
