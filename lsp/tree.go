package lsp

import (
	"path/filepath"
	"slices"
	"strings"

	"rockygo/compiler"
	"rockygo/internal/project"
	"rockygo/internal/store"
	"rockygo/internal/text"
	"rockygo/internal/workspace"
)

// tree is one graph of models, compiled. Most projects have just one.
type tree struct {
	graph    string               // its first pipeline, or ""
	files    *workspace.Workspace // nil if it did not load
	compiled *compiler.Snapshot
	failure  error // nil too for a directory that is merely absent
}

func loadTree(v *view, graph string) (*tree, error) {
	opts := workspace.Options{
		Config: v.config, Pipeline: graph, WholeGraph: true,
		State: v.state(), Overlay: v.overlay(), KeepExpired: true, KeepGoing: true,
	}
	if v.config == nil {
		opts.ModelsDir = v.modelsDirs()[0]
	}
	files, err := workspace.Load(opts)
	if err != nil {
		return nil, err
	}
	return &tree{graph: graph, files: files, compiled: compiler.New(files.Inputs())}, nil
}

// update reads again what the changed paths bear on, and nothing else. It
// returns t itself if that is nothing.
func (t *tree) update(v *view, changed []string, expired bool) (_ *tree, err error) {
	models := slices.DeleteFunc(slices.Clone(changed), func(path string) bool { return store.Owns(path) || filepath.Ext(path) == ".json" })
	if t.files == nil {
		if len(models) == 0 {
			return t, nil
		}
		return loadTree(v, t.graph)
	}
	files := t.files
	if len(models) > 0 {
		if files, err = files.ReloadModels(v.overlay(), models...); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(changed, t.readsForSchemas) {
		files = files.ReloadSchemaFiles(v.overlay())
	}
	if expired || slices.ContainsFunc(changed, isStateFile) {
		files = files.ReloadCache(v.state())
	}
	if files == t.files {
		return t, nil
	}
	next := &tree{graph: t.graph, files: files, compiled: t.compiled}
	was, now := t.files.Inputs(), files.Inputs()
	if was.Models != now.Models || was.Sources != now.Sources || !was.Functions.Equal(now.Functions) {
		next.compiled = t.compiled.With(now)
	}
	return next, nil
}

// readFrom reports whether a model, a contract or a problem came from below dir.
func (t *tree) readFrom(dir string) bool {
	prefix := dir + string(filepath.Separator)
	below := func(file *text.File) bool { return file != nil && strings.HasPrefix(file.Path, prefix) }
	models := t.files.Models
	return slices.ContainsFunc(models.List, func(m *project.Model) bool { return below(m.File) || strings.HasPrefix(m.ContractPath, prefix) }) ||
		slices.ContainsFunc(slices.Concat(models.Problems, models.Unsupported), func(p *project.Problem) bool { return below(p.At.File) })
}

func (t *tree) readsForSchemas(path string) bool {
	return path == t.files.SchemaFile ||
		slices.ContainsFunc(t.files.SeedPlaces(), func(seed string) bool { return workspace.Contains(path, seed) })
}

func isModelFile(path string) bool {
	return slices.Contains([]string{".sql", ".rocky", ".toml"}, strings.ToLower(filepath.Ext(path)))
}
