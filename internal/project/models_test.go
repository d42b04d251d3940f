package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

var yard = ModelOptions{Dir: "models", DefaultCatalog: "yard", DefaultSchema: "main"}

func load(t testing.TB, opts ModelOptions) *Models {
	t.Helper()
	models, err := LoadModels(opts)
	must(t, err)
	return models
}

func paths(models *Models) (list []string) {
	for _, m := range models.List {
		list = append(list, filepath.ToSlash(m.File.Path))
	}
	return list
}

func messages(problems []*Problem) (list []string) {
	for _, p := range problems {
		list = append(list, filepath.ToSlash(p.Error()))
	}
	return list
}

// summary is a model's effective settings, or its first fault.
func summary(m *Model) string {
	if len(m.Problems) > 0 {
		return messages(m.Problems)[0]
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s %s", m.Name, m.Target, m.Strategy.Type, m.Intent))
}

func TestPrecedence(t *testing.T) {
	inProject(t, `
-- models/_defaults.toml --
intent = "shared"
target.schema = "staging"
strategy.type = "view"
freshness.max_lag_seconds = 60
-- models/a.sql --
-- models/b.sql --
-- models/b.toml --
name = "renamed"
intent = ""
depends_on = ["a", "c"]
target = { catalog = "", table = "bees" }
strategy.type = "full_refresh"
freshness.warn_after = "2h"
columns.id.description = "The key."
-- models/c.sql --

---toml
target.schema = "${ABSENT_:-front}"
---
select '${NOT_EXPANDED}'
-- models/d.rocky --
-- models/groups/ports.toml --
schema_template = "port_{city}"
strategy.type = "ephemeral"
tags = { team = "quay", tier = "1" }
-- models/sub/e.sql --
-- models/sub/f.sql --
-- models/sub/f.toml --
group = "ports"
args.city = "oban"
tags.tier = "2"
use_test = [{ name = "key", column = "id" }]
-- models/test_definitions.toml --
key = { type = "unique", column = "other" }
-- models/sub/f.contract.toml --
-- models/a.contract.toml --
-- contracts/a.contract.toml --
`)
	opts := yard
	opts.Config = configOf(t, duck+"[freshness]\nexpected_lag_seconds = 5")
	models := load(t, opts)
	var got []string
	for _, m := range models.List {
		got = append(got, summary(m))
	}
	equal(t, "models", got, []string{
		"a yard.staging.a view shared", "renamed staging.bees full_refresh", "c yard.front.c view shared",
		"d yard.staging.d view shared", "e yard.main.e full_refresh", "f yard.port_oban.f ephemeral",
	})
	a, b, c, d, e, f := models.List[0], models.List[1], models.List[2], models.List[3], models.List[4], models.List[5]
	equal(t, "body", c.Body.In(c.File.Text), "select '${NOT_EXPANDED}'\n")
	equal(t, "language", d.Language, DSL)
	equal(t, "docs", b.ColumnDocs, map[string]string{"id": "The key."})
	equal(t, "extras", b.Extras, nil)
	equal(t, "tags", f.Tags, map[string]string{"team": "quay", "tier": "2"})
	equal(t, "tests", f.Extras.Tests, []Assertion{{Type: "unique", Name: "key", Column: "id", Severity: "error"}})
	equal(t, "contracts", filepath.ToSlash(a.ContractPath+" "+f.ContractPath), "contracts/a.contract.toml models/sub/f.contract.toml")
	freshness, err := json.Marshal([]*Freshness{a.Freshness, b.Freshness, e.Freshness})
	must(t, err)
	equal(t, "freshness", string(freshness), `[{"max_lag_seconds":60},{"max_lag_seconds":7200,"severity":"warning"},{"max_lag_seconds":5}]`)
	for want, got := range map[string]fmt.Stringer{
		"models/b.toml:3:20":            b.Where("depends_on", "1"),
		"models/b.toml:6:1":             b.Where("freshness", "max_lag_seconds"),
		"models/c.sql:3:17":             c.Where("target", "schema"),
		"models/_defaults.toml:2:17":    a.Where("target", "schema"),
		"models/groups/ports.toml:1:19": f.Where("target", "schema"),
		"rocky.toml:4:2":                e.Where("freshness"),
		"models/a.sql:1:1":              a.Where("target", "table"),
	} {
		equal(t, "place", filepath.ToSlash(got.String()), want)
	}
}

func TestStrategyJSON(t *testing.T) {
	inProject(t, "-- models/m.sql --")
	for keys, want := range map[string]string{
		"type = 'view'":                                                                 `{"type":"view"}`,
		"type = 'merge'\nunique_key = ['id']":                                           `{"type":"merge","unique_key":["id"],"update_columns":null}`,
		"type = 'microbatch'\ntimestamp_column = 'at'":                                  `{"granularity":"hour","timestamp_column":"at","type":"microbatch"}`,
		"type = 'incremental'\nwatermark = 'at'\nlookback = '6 hours'":                  `{"filter_column":null,"lookback":"6 hours","on_schema_change":"fail","timestamp_column":"at","type":"incremental","unique_key":null}`,
		"type = 'time_interval'\ntime_column = 'on'\ngranularity = 'day'\nlookback = 2": `{"batch_size":1,"first_partition":null,"granularity":"day","lookback":2,"time_column":"on","type":"time_interval"}`,
	} {
		write(t, "models/m.toml", "[strategy]\n"+keys)
		got, err := json.Marshal(load(t, yard).List[0].Strategy)
		must(t, err)
		equal(t, keys, string(got), want)
	}
}

func TestSidecarFaults(t *testing.T) {
	inProject(t, `
-- models/a.sql --
-- models/b.sql --
-- models/groups/ports.toml --
schema_template = "port_{city}"
-- models/groups/strict.toml --
enforce = true
schema_template = "fixed"
strategy.type = "view"
`)
	t.Setenv("LONG", "a-substituted-value")
	opts := yard
	opts.Config = configOf(t, duck)
	for sidecar, want := range map[string]string{
		"[target":                          "a.toml:1:7: invalid TOML",
		"\ntarget.schema = '${ABSENT_}'":   "a.toml:2:18: environment variable ABSENT_ is not set",
		"target.table = 'x; drop table y'": "a.toml:1:16: `target.table` is `x; drop table y`, which is not an identifier",
		"target.catalog = 'a-b'":           "not an identifier",
		"target.schema = ''":               "not an identifier",
		"name = 'a b'":                     "a.toml:1:8: the model's name `a b` is not an identifier",
		"depends_on = 'b'":                 "must be a list, not a string",
		"[strategy]":                       "`strategy` needs the key `type`",
		"strategy = 'view'":                `under it, type = "view"`,
		"strategy.type = '${LONG}'":        "is `${LONG}`",
		"strategy.type = 'merge'":          "needs the key `unique_key`",
		"strategy = { type = 'merge', unique_key = ['a b'] }":   "`strategy.unique_key.0` is `a b`",
		"strategy = { type = 'incremental', lookback = '6h' }":  "whole number of seconds",
		"skip.eligable = true":                                  "unknown key `skip.eligable`; did you mean `eligible`?",
		"surrogate_key = [{ name = 'k', columns = [] }]":        "needs at least one column",
		"retention = '12h'":                                     "days or years",
		"adapter = 'defualt'":                                   "did you mean `default`?",
		"use_test = [{ name = 'x' }]":                           "which no test_definitions.toml defines",
		"group = 'prots'":                                       "unknown group `prots`; did you mean `ports`?",
		"group = 'ports'":                                       "needs a value for {city}",
		"group = 'ports'\nargs.city = 'a b'":                    "gives the schema `port_a b`",
		"group = 'ports'\nargs.city = 'a'\ntarget.schema = 's'": "a.toml:3:17: `target.schema` overrides",
		"group = 'strict'\ntarget.schema = 's'":                 "is set by the enforced group",
		"group = 'strict'\nstrategy.type = 'view'":              "is set by the enforced group",
	} {
		write(t, "models/a.toml", sidecar)
		models := load(t, opts)
		if problems := models.List[0].Problems; len(problems) != 1 {
			t.Errorf("%s gave %q, want one problem", sidecar, messages(problems))
		} else {
			mentions(t, problems[0], want)
		}
		equal(t, "the other model", summary(models.List[1]), "b yard.main.b full_refresh")
	}
}

func TestBrokenFilesAreReportedOnce(t *testing.T) {
	inProject(t, `
-- models/_defaults.toml --
depends_on = ["a"]
-- models/groups/g.toml --
owner.phone = "1"
-- models/a.sql --
-- models/a.toml --
name = "kept"
group = "g"
-- models/b.sql --
-- models/b.toml --
name = "written_above"
oops
-- models/c.sql --
---toml
name = "unclosed"
`)
	write(t, "models/d.sql", "select 'caf\xe9'")
	write(t, "models/e.sql", strings.Repeat(" ", maxQueryBytes+1))
	models := load(t, yard)
	equal(t, "shared", len(models.Problems), 2)
	mentions(t, models.Problems[0], "_defaults.toml:1:1: `depends_on` belongs to one model")
	mentions(t, models.Problems[1], "g.toml:1:7: unknown key `owner.phone`")
	equal(t, "a", summary(models.List[0]), "kept yard.main.kept full_refresh")
	equal(t, "a broken sidecar's name", models.List[1].Name, "written_above")
	mentions(t, models.List[2].Problems[0], "c.sql:1:1: the front matter is never closed")
	mentions(t, models.List[3].Problems[0], "d.sql:1:12: byte 0xE9 is not UTF-8")
	mentions(t, models.List[4].Problems[0], "larger than the limit of 8 MB")
}

func TestTargetWithNoDefault(t *testing.T) {
	inProject(t, "-- models/a.sql --\n-- models/b.sql --\n-- models/b.toml --\ntarget.catalog = 'tide-7'")
	equal(t, "no connection", load(t, ModelOptions{Dir: "models"}).List[0].Target.String(), "warehouse.default.a")
	models := load(t, ModelOptions{Dir: "models", Config: configOf(t, "adapter.type = 'bigquery'")})
	mentions(t, models.List[1].Problems[0], "has no target schema")
}

func TestWhatHasNoEffectIsNamed(t *testing.T) {
	inProject(t, `
-- models/a.sql --
---toml
name = "ignored"
---
select 1
-- models/a.toml --
access = "public"
[strategy]
type = "view"
depends_on = ["b"]
-- models/b.sql --
-- models/b.toml --
access = "private"
-- models/docks.toml --
[[versions]]
-- macros/m.sql --
`)
	models := load(t, yard)
	equal(t, "warnings", messages(models.Unsupported), []string{
		"models/docks.toml:1:3: `[[versions]]` is not supported by this release and has no effect",
		"macros/m.sql:1:1: project macros are not supported by this release, so macros/ is not read",
		"models/a.sql:1:1: the front matter is ignored, because the model has a sidecar; keep the settings in one of the two",
		"models/a.toml:4:1: unknown key `strategy.depends_on` is ignored",
		"models/a.toml:1:1: `access` is not supported by this release and has no effect (the first of 2 places)",
	})
	a := models.List[0]
	equal(t, "a", []any{a.Name, a.Body.In(a.File.Text), len(a.DependsOn)}, []any{"a", "select 1\n", 0})
}

func TestWalk(t *testing.T) {
	inProject(t, `
-- models/z/a.sql --
-- models/z.sql --
-- models/Loud.SQL --
-- models/loud.TOML --
name = "paired"
-- models/twin.sql --
-- models/z/twin.rocky --
-- models/alone.toml --
-- models/.hidden/a.sql --
-- models/._z.sql --
-- models/#z.sql --
-- models/~$z.sql --
-- models/z.sql~ --
-- models/z.sql.swp --
-- models/folder.sql/inner.sql --
-- outside/linked.sql --
-- data/seed.sql --
`)
	for link, target := range map[string]string{
		"models/alias": "z", "models/z/loop": "..", "models/up": "..", "models/out": "../outside", "models/out2": "../outside",
		"models/lost.sql": "nowhere", "models/self": "self",
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	write(t, "models/"+strings.Repeat("d/", maxFolderDepth+1)+"deep.sql", "")
	models := load(t, yard)
	equal(t, "paths", paths(models), []string{
		"models/Loud.SQL", "models/folder.sql/inner.sql", "models/lost.sql", "models/out/linked.sql",
		"models/twin.sql", "models/z.sql", "models/z/a.sql", "models/z/twin.rocky",
	})
	equal(t, "name", models.List[0].Name, "paired")
	mentions(t, models.List[2].Problems[0], "lost.sql:1:1: cannot read the file")
	equal(t, "problems", len(models.Problems), 1)
	mentions(t, models.Problems[0], "nested more than 64 levels")

	for glob, want := range map[string]string{
		"*.sql": "models/Loud.SQL models/lost.sql models/twin.sql models/z.sql", "l*": "models/lost.sql",
		"**/twin.*": "models/twin.sql models/z/twin.rocky", "z/**": "models/z/a.sql models/z/twin.rocky", "*/[!a-l]*": "models/z/twin.rocky",
	} {
		equal(t, glob, strings.Join(paths(load(t, ModelOptions{Dir: "models", Glob: glob})), " "), want)
	}
	if _, err := LoadModels(ModelOptions{Dir: "absent"}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing directory gave %v", err)
	}
}

func TestSeedScriptIsNoModel(t *testing.T) {
	inProject(t, "-- a.sql --\n-- data/seed.sql --\n-- seeds/seed.sql --\n-- data/b.sql --\n-- macros/m.sql --")
	equal(t, "paths", paths(load(t, ModelOptions{Dir: "."})), []string{"a.sql", "data/b.sql"})
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	wide := func(s string) string {
		out := []byte{0xFF, 0xFE}
		for _, unit := range utf16.Encode([]rune(s)) {
			out = append(out, byte(unit), byte(unit>>8))
		}
		return string(out)
	}
	const settings = "# note\nintent = '''\né\nz'''\n[target]\nschema = 's'\n"
	for form, save := range map[string]func(string) string{
		"BOM":    func(s string) string { return "\uFEFF" + s },
		"CRLF":   func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"UTF-16": wide,
	} {
		inProject(t, "-- models/a.sql --")
		write(t, "models/a.toml", save(settings))
		write(t, "models/b.sql", save("---toml\n"+settings+"---\nselect 1"))
		write(t, ConfigName, save(duck))
		a, b := load(t, yard).List[0], load(t, yard).List[1]
		equal(t, form, summary(a), "a yard.s.a full_refresh é\nz")
		equal(t, form, summary(b)+b.Body.In(b.File.Text), "b yard.s.b full_refresh é\nzselect 1")
		_, err := LoadConfig(ConfigName, nil)
		must(t, err)
	}
}

func TestModelFingerprint(t *testing.T) {
	inProject(t, "-- models/.keep --")
	fingerprint := func(opts ModelOptions, dir, query, sidecar string) [32]byte {
		opts.Overlay = Overlay{filepath.Join(dir, "m.sql"): query, filepath.Join(dir, "m.toml"): sidecar}
		return load(t, opts).List[0].Fingerprint()
	}
	const settings = "tags = { a = '1', b = '2' }\n"
	base := fingerprint(yard, "models", "select 1", settings)
	elsewhere := ModelOptions{Dir: "models", DefaultCatalog: "other", DefaultSchema: "public"}
	equal(t, "another layout, folder and connection", fingerprint(elsewhere, "models/sub", "select 1", "[tags] # note\nb = '${ABSENT_:-2}'\na = '1'"), base)
	equal(t, "another query", fingerprint(yard, "models", "select 2", settings) == base, false)
	for _, added := range []string{"target.catalog = ''", "target.schema = 'main'", "strategy.type = 'view'", "skip.eligible = false", "depends_on = ['x']"} {
		equal(t, added, fingerprint(yard, "models", "select 1", settings+added) == base, false)
	}
}
