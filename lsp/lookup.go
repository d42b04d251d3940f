package lsp

import (
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"rockygo/internal/workspace"
)

// What a file, open or not, is to the projects of a snapshot.

// spellings returns the loader's names for a file in one project.
func (v *view) spellings(file uri.URI) []string {
	if path := pathOf(file); path != "" {
		return v.layout.spell(workspace.RealPath(path))
	}
	return nil
}

// viewAround returns the innermost project that a file or directory belongs to, or nil.
func (s *snapshot) viewAround(file uri.URI) (innermost *view) {
	for _, v := range s.views {
		if v.spellings(file) != nil && (innermost == nil || len(v.realRoot) > len(innermost.realRoot)) {
			innermost = v
		}
	}
	return innermost
}

// treesAround returns the trees of a file's project, with the file's own first.
func (s *snapshot) treesAround(file uri.URI) (trees []*tree) {
	for _, m := range s.modelsUsing(file) {
		trees = append(trees, m.tree)
	}
	if v := s.viewAround(file); v != nil {
		trees = append(trees, v.loaded()...)
	}
	return slices.Compact(trees)
}

// modelsUsing returns the models whose query, sidecar or contract a file is.
func (s *snapshot) modelsUsing(file uri.URI) (models []openModel) {
	for _, v := range s.views {
		for _, path := range v.spellings(file) {
			for _, t := range v.loaded() {
				models = append(models, t.modelsUsing(path)...)
			}
		}
	}
	return models
}

func (t *tree) modelsUsing(path string) (models []openModel) {
	if !isTOML(path) {
		if m := t.compiled.ModelAt(path); m != nil {
			return []openModel{{m, t}}
		}
		return nil
	}
	for _, m := range t.compiled.Models() {
		if m.Def.Owns(path) {
			models = append(models, openModel{m, t})
		}
	}
	return models
}

func isTOML(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }
