package compiler

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rockygo/internal/project"
	"rockygo/internal/text"
)

// fixture is a project whose files are given as text.
type fixture struct {
	t       testing.TB
	overlay project.Overlay
	inputs  Inputs
	*Snapshot
}

// newFixture loads files named relative to the models directory. The file
// "sources.sql" is instead the script of the trusted source tables, and
// "seed.sql" that of the untrusted ones.
func newFixture(t testing.TB, files map[string]string) *fixture {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "models")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t, overlay: project.Overlay{}}
	for name, content := range files {
		if name != "sources.sql" && name != "seed.sql" {
			f.overlay[filepath.Join(dir, name)] = content
		}
	}
	models, err := project.LoadModels(project.ModelOptions{Dir: dir, DefaultCatalog: "memory", DefaultSchema: "main", Overlay: f.overlay})
	if err != nil {
		t.Fatal(err)
	}
	tables := append(trusted(files["sources.sql"]), SeedTables(&text.File{Text: files["seed.sql"]})...)
	f.inputs = Inputs{DefaultCatalog: "memory", DefaultSchema: "main", Models: models, Sources: NewSources(tables)}
	f.Snapshot = New(f.inputs)
	return f
}

func trusted(script string) []SourceTable {
	tables := SeedTables(&text.File{Text: script})
	for i := range tables {
		tables[i].Origin, tables[i].Trusted = FromSchemaFile, true
	}
	return tables
}

// write replaces or adds a file and moves to the next snapshot.
func (f *fixture) write(name, content string) {
	f.t.Helper()
	path := filepath.Join(f.inputs.Models.Dir, name)
	f.overlay[path] = content
	models, err := f.inputs.Models.Reload(f.overlay, path)
	if err != nil {
		f.t.Fatal(err)
	}
	f.inputs.Models = models
	f.Snapshot = f.With(f.inputs)
}

func (f *fixture) result(name string) *Result {
	f.t.Helper()
	results, err := f.Check(f.t.Context(), f.Model(name))
	if err != nil {
		f.t.Fatal(err)
	}
	return results[0]
}

func (f *fixture) diagnostics() []Diagnostic {
	f.t.Helper()
	list, err := f.Diagnostics(f.t.Context())
	if err != nil {
		f.t.Fatal(err)
	}
	return list
}

// spell writes columns as "name TYPE!", where ! is not null and ? an unknown type.
func spell(columns []Column) string {
	if columns == nil {
		return "unknown"
	}
	spelled := make([]string, len(columns))
	for i, column := range columns {
		if column.Type == "" {
			column.Type = "?"
		}
		if spelled[i] = column.Name + " " + column.Type; !column.Nullable {
			spelled[i] += "!"
		}
	}
	return strings.Join(spelled, ", ")
}

func describe(d Diagnostic) string {
	at := d.At.String()
	if d.At.File != nil {
		at = fmt.Sprintf("%s %q", filepath.Base(at), d.At.In(d.At.File.Text))
	}
	return fmt.Sprintf("%s %s: %s / %s", d.Code, at, d.Message, d.Help)
}
