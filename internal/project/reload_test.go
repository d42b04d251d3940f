package project

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReloadReadsOnlyTheEditedModel(t *testing.T) {
	inProject(t, "-- models/a.sql --\n-- models/a.toml --\n-- models/b.sql --\nselect 1")
	before := load(t, yard)
	write(t, "models/b.sql", "a change that nobody announced")
	write(t, "models/c.sql", "")
	sidecar := filepath.Join("models", "a.toml")
	after, err := before.Reload(Overlay{sidecar: "name = 'edited'"}, sidecar, "rocky.schemas.json")
	must(t, err)
	equal(t, "paths", paths(after), paths(before))
	equal(t, "names", []string{before.List[0].Name, after.List[0].Name}, []string{"a", "edited"})
	equal(t, "b is shared", after.List[1] == before.List[1], true)
}

func TestReloadKeepsPointersAcrossAWalk(t *testing.T) {
	inProject(t, "-- models/a.sql --\n-- models/sub/b.sql --")
	before := load(t, yard)
	write(t, "models/sub/_defaults.toml", "target.schema = 's'")
	after, err := before.Reload(nil, "models/sub/_defaults.toml")
	must(t, err)
	equal(t, "a is shared", after.List[0] == before.List[0], true)
	equal(t, "b", after.List[1].Target.Schema, "s")
}

func TestReloadEqualsAFreshLoad(t *testing.T) {
	inProject(t, "-- models/.keep --")
	files := []string{
		"models/a.sql", "models/a.rocky", "models/a.toml", "models/a.b.sql", "models/a.contract.toml", "models/_defaults.toml",
		"models/sub/c.sql", "models/sub/c.toml", "models/groups/g.toml", "models/test_definitions.toml", "contracts/c.contract.toml",
	}
	contents := []string{
		"", "select 1", "---toml\nname = 'front'\n---\nselect 2", "name = 'n'", "group = 'g'", "strategy.type = 'view'", "odd = 1",
		"use_test = [{ name = 't' }]", "t.type = 'unique'", "t.type = 'not_null'",
	}
	describe := func(models *Models) (lines []string) {
		for _, m := range models.List {
			lines = append(lines, fmt.Sprint(m.File.Path, m.Fingerprint(), m.ContractPath, m.Where("strategy"), messages(m.Problems)))
		}
		return append(lines, fmt.Sprint(messages(models.Problems), messages(models.Unsupported)))
	}
	random := rand.New(rand.NewPCG(3, 4))
	opts := yard
	opts.Overlay = Overlay{}
	models := load(t, opts)
	for step := 0; step < 1500 && !t.Failed(); step++ {
		path, content := filepath.FromSlash(files[random.IntN(len(files))]), contents[random.IntN(len(contents))]
		switch random.IntN(4) {
		case 0:
			write(t, path, content)
		case 1:
			opts.Overlay[path] = content
		case 2:
			os.Remove(path)
		case 3:
			delete(opts.Overlay, path)
		}
		var err error
		models, err = models.Reload(opts.Overlay, path)
		must(t, err)
		equal(t, fmt.Sprintf("step %d, %s", step, path), describe(models), describe(load(t, opts)))
	}
}

func manyModels(b *testing.B) {
	inProject(b, "")
	query := "select\n" + strings.Repeat("    coalesce(some_column, 0) as some_column,\n", 36) + "from upstream\n"
	for i := range 10_000 {
		stem := fmt.Sprintf("models/layer_%d/model_%05d", i%8, i)
		write(b, stem+".sql", query)
		write(b, stem+".toml", fmt.Sprintf("depends_on = [\"model_%05d\", \"model_%05d\"]\n\n[target]\ncatalog = \"big\"\nschema = \"main\"\n", i/2, i/3))
	}
}

func Benchmark10000Models(b *testing.B) {
	manyModels(b)
	models := load(b, yard)
	b.Run("load", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			load(b, yard)
		}
	})
	// What reading the same files costs on one core, with no walk and no decoding.
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			for _, files := range models.files {
				for _, path := range []string{files.query, files.sidecar} {
					_, err := os.ReadFile(path)
					must(b, err)
				}
			}
		}
	})
	b.Run("keystroke", func(b *testing.B) {
		b.ReportAllocs()
		path := models.List[5000].File.Path
		for b.Loop() {
			_, err := models.Reload(Overlay{path: "select 1"}, path)
			must(b, err)
		}
	})
}

func TestSharedSettingsReloadOnlyTheirModels(t *testing.T) {
	inProject(t, "-- models/groups/g.toml --\n-- models/member.toml --\ngroup = 'g'\n-- models/sub/_defaults.toml --")
	queries := []string{"models/member.sql", "models/other.sql", "models/sub/below.sql"}
	for shared, want := range map[string][]string{"models/groups/g.toml": {"member"}, "models/sub/_defaults.toml": {"below"}, "models/_defaults.toml": {"member", "other"}} {
		for _, query := range queries {
			write(t, query, "old")
		}
		before := load(t, yard)
		for _, query := range queries {
			write(t, query, "a change that nobody announced")
		}
		shared = filepath.FromSlash(shared)
		after, err := before.Reload(Overlay{shared: "strategy.type = 'view'"}, shared)
		must(t, err)
		var read []string
		for _, m := range after.List {
			if m.File.Text != "old" {
				read = append(read, m.Name)
			}
		}
		equal(t, shared, read, want)
	}
}
