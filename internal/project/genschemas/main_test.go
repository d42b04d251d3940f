package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"rockygo/internal/project"
)

func TestTheCommittedSchemasAreCurrent(t *testing.T) {
	for kind := range project.Forms() {
		want, err := generate(kind)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(pathOf(kind)); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date; run go generate ./internal/project/genschemas", pathOf(kind))
		}
	}
}

func validate(t *testing.T, path string, source []byte) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(pathOf(project.KindOf(path)))
	if err != nil {
		t.Fatal(err)
	}
	settings := map[string]any{}
	if err := toml.Unmarshal(source, &settings); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	asJSON, _ := json.Marshal(settings)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
	if err != nil {
		t.Fatal(err)
	}
	return schema.Validate(value)
}

func TestTheSchemasAcceptTheExampleAndTheTemplates(t *testing.T) {
	checked := 0
	for _, root := range []string{"../../../examples", "../../scaffold/templates"} {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".toml" {
				return err
			}
			source, err := os.ReadFile(path)
			if fault := validate(t, path, source); fault != nil {
				t.Errorf("%s: %v", path, fault)
			}
			checked++
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if checked == 0 {
		t.Error("no settings files were found")
	}
}

func TestTheSchemasTellRightFromWrong(t *testing.T) {
	for _, c := range []struct {
		path, source string
		valid        bool
	}{
		{"rocky.toml", "[adapter.local]\ntype = '${KIND}'", true},
		{"rocky.toml", "[adapter]\ntype = 'duckbd'", false},
		{"rocky.toml", "[mask]\npii = 'hash'\n[mask.dev]\npii = 'none'", true},
		{"rocky.toml", "[mask]\npii = 'scramble'", false},
		{"rocky.toml", "[cache.schemas]\nttl_secs = 5", false},
		{"m.toml", "[strategy]\ntype = 'merge'\nunique_key = ['id']", true},
		{"m.toml", "depends_on = 3", false},
		{"m.toml", "[strategy]\ntype = 'fastest'", false},
		{"m.contract.toml", "[[columns]]\nname = 'id'\ntype = 'Int64'\nnullable = false", true},
		{"m.contract.toml", "[[columns]]\ntype = 'Int64'", false},
	} {
		if err := validate(t, c.path, []byte(c.source)); (err == nil) != c.valid {
			t.Errorf("%s %q: valid should be %t, got %v", c.path, c.source, c.valid, err)
		}
	}
}
