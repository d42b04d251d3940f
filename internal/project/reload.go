package project

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// Reload returns the models as they are after the named files or directories
// changed, on disk or in the overlay. With none named, everything is read again.
// A model that is unchanged keeps its pointer, and an edit to a known query,
// sidecar or contract reads only that model.
func (m *Models) Reload(overlay Overlay, changed ...string) (*Models, error) {
	if len(changed) == 0 {
		return m.reloadAll(overlay)
	}
	var edited []int
	for _, path := range changed {
		path = filepath.Clean(path)
		owners := m.owners(path)
		if len(owners) > 0 && isFile(overlay, path) {
			edited = append(edited, owners...)
		} else if m.scope.concerns(path) {
			return m.reloadAll(overlay)
		}
	}
	next := *m
	next.List = slices.Clone(m.List)
	l := &loader{m.scope, overlay}
	notesChanged := false
	for _, i := range edited {
		if model := l.loadModel(m.files[i]); !model.sameFiles(m.List[i]) {
			next.List[i] = model
			notesChanged = notesChanged || len(model.notes)+len(m.List[i].notes) > 0
		}
	}
	if notesChanged {
		next.gatherNotes()
	}
	return &next, nil
}

func (m *Models) reloadAll(overlay Overlay) (*Models, error) {
	opts := m.scope.options
	opts.Overlay = overlay
	next, err := LoadModels(opts)
	if err != nil {
		return nil, err
	}
	for i, model := range next.List {
		if old, ok := m.search(model.File.Path); ok && model.sameFiles(m.List[old]) {
			next.List[i] = m.List[old]
		}
	}
	return next, nil
}

func (m *Models) search(path string) (int, bool) {
	return slices.BinarySearchFunc(m.files, path, func(f modelFiles, path string) int { return strings.Compare(f.query, path) })
}

// owners returns the index of each model whose query, sidecar or contract is at path.
func (m *Models) owners(path string) []int {
	stem, _ := splitExtension(path)
	var owners []int
	if _, extension := splitExtension(stem); extension == contractSuffix {
		for i, model := range m.List {
			if model.ContractPath == path {
				owners = append(owners, i)
			}
		}
	}
	for i, _ := m.search(stem + "."); i < len(m.files) && strings.HasPrefix(m.files[i].query, stem+"."); i++ {
		if m.files[i].query == path || m.files[i].sidecar == path {
			owners = append(owners, i)
		}
	}
	return owners
}

func isFile(overlay Overlay, path string) bool {
	if _, unsaved := overlay[path]; unsaved {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// concerns reports whether a change at path could alter the models.
func (s *scope) concerns(path string) bool {
	if within(path, s.options.Dir) {
		return true
	}
	if isScratch(filepath.Base(path)) {
		return false
	}
	for _, root := range s.roots {
		for _, beside := range []string{"functions", "macros"} {
			if within(filepath.Join(root, beside), path) {
				return true
			}
		}
	}
	return within(s.options.Dir, path) || slices.ContainsFunc(s.contractDirs, func(dir string) bool { return within(dir, path) })
}

// sameFiles reports whether two loads of one model read the same text everywhere.
func (m *Model) sameFiles(other *Model) bool {
	if m.File.Text != other.File.Text || !m.contractText.equal(other.contractText) || !m.own.equal(other.own) ||
		!m.folder.defaults.source.equal(other.folder.defaults.source) {
		return false
	}
	if (m.group == nil) != (other.group == nil) || m.group != nil && !m.group.source.equal(other.group.source) {
		return false
	}
	sameProblem := func(a, b *Problem) bool { return a.Message == b.Message && a.Help == b.Help }
	// Named tests are copied into the extras, from whichever folder defines them.
	return slices.EqualFunc(m.Problems, other.Problems, sameProblem) && reflect.DeepEqual(m.Extras, other.Extras)
}
