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
// Otherwise only the models that those files bear on are. A model that is
// unchanged keeps its pointer.
func (m *Models) Reload(overlay Overlay, changed ...string) (*Models, error) {
	if len(changed) == 0 {
		return m.rewalk(overlay, changed)
	}
	var edited []int
	for _, path := range changed {
		path = filepath.Clean(path)
		owners := m.owners(path)
		if len(owners) > 0 && isFile(overlay, path) {
			edited = append(edited, owners...)
		} else if m.scope.concerns(path) {
			return m.rewalk(overlay, changed)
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

// rewalk lists the directories and reads the shared settings again, and then
// only the models that may differ.
func (m *Models) rewalk(overlay Overlay, changed []string) (*Models, error) {
	opts := m.scope.options
	opts.Overlay = overlay
	touched := touchedBy(changed, slices.Concat(m.scope.contractDirs, []string{opts.Dir}))
	return loadModels(opts, func(l *loader, files modelFiles) *Model {
		i, known := m.search(files.query)
		if !known {
			return l.loadModel(files)
		}
		old, was := m.List[i], m.files[i]
		if !touched(files.query) && !touched(files.sidecar) && !touched(old.ContractPath) && files.sidecar == was.sidecar &&
			l.contractOf(old.Name, files.contract) == old.ContractPath && old.inheritsAlike(was.folder, files.folder) {
			return old
		}
		if model := l.loadModel(files); !model.sameFiles(old) {
			return model
		}
		return old
	})
}

// touchedBy returns a test of whether a file below one of the tops is at or
// below a changed path. With none changed, every file is.
func touchedBy(changed, tops []string) func(path string) bool {
	paths, everything := map[string]bool{}, len(changed) == 0
	for _, path := range changed {
		path = filepath.Clean(path)
		paths[path] = true
		everything = everything || slices.ContainsFunc(tops, func(top string) bool { return within(path, top) })
	}
	return func(path string) bool {
		for path != "" && !paths[path] {
			path = path[:max(strings.LastIndexByte(path, filepath.Separator), 0)]
		}
		return everything || path != ""
	}
}

// inheritsAlike reports whether two loads of the model's folder give it the same
// settings. It cannot tell for a broken model, which may name a missing group or test.
func (m *Model) inheritsAlike(was, now *folder) bool {
	if len(m.Problems) > 0 || !was.defaults.source.equal(now.defaults.source) || was.defaults.broken != now.defaults.broken {
		return false
	}
	if m.group != nil {
		if g := now.findGroup(m.Extras.Group); g == nil || !g.source.equal(m.group.source) {
			return false
		}
	}
	if m.Extras != nil && len(m.Extras.Tests) > 0 {
		for ; was != nil && now != nil; was, now = was.parent, now.parent {
			if !was.tests.source.equal(now.tests.source) {
				return false
			}
		}
	}
	return true
}

// SharedNames lists the groups and the named tests that one of the models can use.
func (m *Models) SharedNames(model *Model) (groups, tests []string) {
	if i, ok := m.search(model.File.Path); ok {
		groups, tests = m.files[i].folder.groupNames(), m.files[i].folder.testNames()
	}
	return slices.Compact(slices.Sorted(slices.Values(groups))), slices.Compact(slices.Sorted(slices.Values(tests)))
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
