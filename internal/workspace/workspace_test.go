package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"rockygo/compiler"
	"rockygo/internal/store"
	"rockygo/schemacache"
)

const (
	adapter  = "[adapter]\ntype = \"duckdb\"\npath = \"harbour.duckdb\"\n"
	pipeline = "[pipeline.main]\ntype = \"transformation\"\n[pipeline.main.target]\n"

	// In each of these, and in the cache, the type of height names the place.
	schemaFile = "-- rocky.schemas.json --\n" + `{"version": 1, "tables": {"raw.tides": [{"name": "height", "type": "BIGINT"}]}}` + "\n"
	seedScript = "-- data/seed.sql --\ncreate table raw.tides (height double);\n"
	model      = "-- models/m.sql --\nselect height from raw.tides where missing\n"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enter makes a project the working directory, and returns the options of a command run there.
func enter(t *testing.T, config, files string) Options {
	t.Chdir(t.TempDir())
	if config != "" {
		files += "-- rocky.toml --\n" + config
	}
	must(t, txtar.Write(txtar.Parse([]byte(files)), "."))
	state, err := store.Locate(".", "", "")
	must(t, err)
	return Options{ConfigPath: "rocky.toml", State: state}
}

func load(t *testing.T, opts Options) *Workspace {
	t.Helper()
	w, err := Load(opts)
	must(t, err)
	return w
}

func warm(t *testing.T, opts Options, cachedAt time.Time) {
	cache := schemacache.Cache{Path: opts.State.SchemaCache, Connection: load(t, opts).Adapter.Connection()}
	columns := []schemacache.Column{{Name: "height", Type: "SMALLINT"}}
	must(t, cache.Put([]schemacache.Table{{Catalog: "harbour", Schema: "raw", Name: "tides", Columns: columns, CachedAt: cachedAt}}))
}

// verdict gives the type of the model's column, and the code for its missing one.
func verdict(t *testing.T, in compiler.Inputs) string {
	results, err := compiler.New(in).Check(t.Context())
	must(t, err)
	words := results[0].Columns()[0].Type
	for _, d := range results[0].Diagnostics {
		words += fmt.Sprint(" ", d.Code)
	}
	return words
}

func TestPriorityAndTrust(t *testing.T) {
	const hour, stale = time.Hour, 25 * time.Hour
	keepExpired := func(o *Options) { o.KeepExpired = true }
	ttl := func(d time.Duration) func(*Options) { return func(o *Options) { o.CacheTTL = &d } }
	for name, c := range map[string]struct {
		age             time.Duration // of the cache entry; zero for none
		files, settings string
		options         func(*Options)
		want            string
	}{
		"nothing":                   {want: ""},
		"seed":                      {files: seedScript, want: "DOUBLE W041"},
		"seed in seeds":             {files: strings.Replace(seedScript, "data/", "seeds/", 1), want: "DOUBLE W041"},
		"file before seed":          {files: schemaFile + seedScript, want: "BIGINT E041"},
		"cache before seed":         {age: hour, files: seedScript, want: "SMALLINT W041"},
		"cache, confirmed by file":  {age: hour, files: schemaFile, want: "SMALLINT E041"},
		"expired":                   {age: stale, want: ""},
		"expired, in the editor":    {age: stale, options: keepExpired, want: "SMALLINT W041"},
		"seed before expired":       {age: stale, files: seedScript, options: keepExpired, want: "DOUBLE W041"},
		"disabled":                  {age: hour, settings: "enabled = false", options: keepExpired, want: ""},
		"short ttl":                 {age: hour, settings: "ttl_seconds = 60", want: ""},
		"endless ttl":               {age: stale, settings: "ttl_seconds = 9223372036854775807", want: "SMALLINT W041"},
		"flag lengthens ttl":        {age: hour, settings: "ttl_seconds = 60", options: ttl(2 * hour), want: "SMALLINT W041"},
		"flag expires all":          {age: -hour, options: ttl(0), want: ""},
		"young enough to trust":     {age: hour, settings: "trusted_max_age_seconds = 7200", want: "SMALLINT E041"},
		"too old to trust":          {age: hour, settings: "trusted_max_age_seconds = 1800", want: "SMALLINT W041"},
		"expired is never trusted":  {age: stale, settings: "trusted_max_age_seconds = 999999", options: keepExpired, want: "SMALLINT W041"},
		"strict by config":          {files: seedScript, settings: "strict_sources = true", want: "DOUBLE E041"},
		"strict by flag, for cache": {age: hour, options: func(o *Options) { o.StrictSources = true }, want: "SMALLINT E041"},
	} {
		t.Run(name, func(t *testing.T) {
			opts := enter(t, adapter+pipeline+"[cache.schemas]\n"+c.settings, model+c.files)
			if c.age != 0 {
				warm(t, opts, time.Now().Add(-c.age))
			}
			if c.options != nil {
				c.options(&opts)
			}
			if got := verdict(t, load(t, opts).Inputs()); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestNextExpiry(t *testing.T) {
	opts := enter(t, adapter+"[cache.schemas]\ntrusted_max_age_seconds = 7200\n", model)
	for age, lifetime := range map[time.Duration]time.Duration{time.Hour: 2 * time.Hour, 3 * time.Hour: 24 * time.Hour} {
		cachedAt := time.Now().Add(-age).Truncate(time.Second)
		warm(t, opts, cachedAt)
		if got := load(t, opts).NextExpiry(); !got.Equal(cachedAt.Add(lifetime)) {
			t.Errorf("an entry %v old changes %v after it was cached, want %v", age, got.Sub(cachedAt), lifetime)
		}
	}
}

func TestUnreadableSchemas(t *testing.T) {
	opts := enter(t, adapter, model+"-- models/.rocky-state.redb --\nnotes\n-- rocky.schemas.json --\n{\n  oops\n"+seedScript)
	if _, err := Load(opts); err == nil || !strings.HasPrefix(err.Error(), "rocky.schemas.json:2:3: ") {
		t.Errorf("Load = %v, want the place of the fault", err)
	}
	opts.KeepGoing = true
	w := load(t, opts)
	if w.SchemaFileErr == nil || len(w.Warnings) != 1 || !strings.Contains(w.Warnings[0], ".rocky-state.redb") {
		t.Errorf("got the error %v and the warnings %q", w.SchemaFileErr, w.Warnings)
	}
	if got := verdict(t, w.Inputs()); got != "DOUBLE W041" {
		t.Errorf("got %q, want the seed script's verdict", got)
	}
}

func TestLoadWritesNothing(t *testing.T) {
	opts := enter(t, adapter+pipeline, model+schemaFile+seedScript)
	listing := func() (paths []string) {
		must(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error { paths = append(paths, path); return err }))
		return paths
	}
	before := listing()
	load(t, opts)
	if after := listing(); !slices.Equal(before, after) {
		t.Errorf("the files went from %q to %q", before, after)
	}
}

func TestNoConfig(t *testing.T) {
	opts := enter(t, "", model+schemaFile)
	if _, err := Load(opts); !errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrNoModels) {
		t.Errorf("with a required config: %v", err)
	}
	opts.ConfigOptional = true
	if got := verdict(t, load(t, opts).Inputs()); got != "BIGINT E041" {
		t.Errorf("got %q, want the schema file's verdict", got)
	}
	must(t, os.RemoveAll("models"))
	if _, err := Load(opts); !errors.Is(err, ErrNoModels) {
		t.Errorf("with no models: %v", err)
	}
	opts.Pipeline = "main"
	if _, err := Load(opts); err == nil || !strings.Contains(err.Error(), `no pipeline "main"`) {
		t.Errorf("with a pipeline named: %v", err)
	}
}

func TestAFolderOfAProjectPointsToItsRoot(t *testing.T) {
	opts := enter(t, "", model)
	must(t, os.WriteFile("rocky.toml", nil, 0o600))
	t.Chdir("models")
	opts.ConfigOptional = true
	if _, err := Load(opts); !errors.Is(err, ErrNoModels) || !strings.Contains(err.Error(), "which has a rocky.toml") {
		t.Errorf("got %v", err)
	}
}

func TestChoiceOfPipelineAndModels(t *testing.T) {
	config := func(globs ...string) (toml string) {
		for i, glob := range globs {
			toml += fmt.Sprintf("[adapter.a%[1]d]\ntype = \"duckdb\"\npath = \"db%[1]d.duckdb\"\n"+
				"[pipeline.p%[1]d]\ntype = \"transformation\"\nmodels = %[2]q\n[pipeline.p%[1]d.target]\nadapter = \"a%[1]d\"\n", i, glob)
		}
		return toml
	}
	const files = "-- models/x_1.sql --\n-- models/marts/y.sql --\n-- audit/z.sql --\n"
	for _, c := range []struct{ config, pipeline, dir, want string }{
		{config("models/x_*.sql"), "", "", "p0: db0.main.x_1"},
		{config("models/x_*.sql"), "", "audit", "p0: db0.main.z"},
		{config("audit/**", "models/x_*.sql"), "", "", "p0: db0.main.z"},
		{config("audit/**", "models/marts/**"), "", "models", "p1: db1.main.y db1.main.x_1"},
		{config("models/**", "audit/**"), "", "audit", "p1: db1.main.z"},
		{config("models/**", "audit/**"), "p1", "", "p1: db1.main.z"},
		{config("other/**", "more/**"), "", "audit", "p0: db0.main.z"},
	} {
		opts := enter(t, c.config, files)
		opts.Pipeline, opts.ModelsDir = c.pipeline, c.dir
		w := load(t, opts)
		got := w.Pipeline.Name + ":"
		for _, m := range w.Models.List {
			got += " " + m.Target.String()
		}
		if got != c.want {
			t.Errorf("%s--pipeline %q --models %q: got %q, want %q", c.config, c.pipeline, c.dir, got, c.want)
		}
	}
}
