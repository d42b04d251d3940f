package lsp

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rockygo/internal/workspace"
)

// layout relates the two names that a project's file can have. The loader spells
// a path from the project's root, through any symbolic links; the file system's
// events and some editors give the real one.
type layout struct {
	modelsDirs []string
	dirs       map[string][]string // the real path of a directory to its spellings
	links      map[string][]string // the same for a file that is reached by a link
	isDir      map[string]bool     // every spelling in those two, and which it is in
}

// companions are the directories that are read beside the models or the config.
var companions = []string{".", modelsName, "data", "seeds", "contracts", "functions", "macros"}

// scanLayout finds the directories that the project in root reads from, and
// those where one of them could appear.
func scanLayout(root string, modelsDirs []string) *layout {
	l := &layout{modelsDirs: modelsDirs, dirs: map[string][]string{}, links: map[string][]string{}, isDir: map[string]bool{}}
	homes := []string{root}
	for _, dir := range modelsDirs {
		l.scanModels(dir)
		for _, parent := range ancestors(filepath.Dir(dir)) {
			if workspace.Contains(root, parent) {
				homes = append(homes, parent)
			}
		}
	}
	for _, home := range homes {
		for _, name := range companions {
			if dir := filepath.Join(home, name); !l.isDir[dir] {
				l.scan(dir, workspace.RealPath(dir))
			}
		}
	}
	return l
}

// scanModels gives each directory the spelling that the loader does: it enters
// each once, takes links last, and follows none that leads above the models.
func (l *layout) scanModels(top string) {
	realTop := workspace.RealPath(top)
	entered := map[string]bool{}
	linked := []string{top}
	var descend func(dir, resolved string)
	descend = func(dir, resolved string) {
		if entered[resolved] {
			return
		}
		entered[resolved] = true
		for _, entry := range l.scan(dir, resolved) {
			if path := filepath.Join(dir, entry.Name()); entry.IsDir() {
				descend(path, filepath.Join(resolved, entry.Name()))
			} else if !workspace.Contains(workspace.RealPath(path), realTop) {
				linked = append(linked, path)
			}
		}
	}
	for i := 0; i < len(linked); i++ {
		descend(linked[i], workspace.RealPath(linked[i]))
	}
}

// scan records a directory and its links to files. It returns the entries that
// lead to directories, hidden ones apart.
func (l *layout) scan(dir, resolved string) (below []fs.DirEntry) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil // the loader reports it
	}
	l.dirs[resolved], l.isDir[dir] = append(l.dirs[resolved], dir), true
	for _, entry := range entries {
		if entry.Type()&(fs.ModeDir|fs.ModeSymlink) == 0 {
			continue
		}
		if path := filepath.Join(dir, entry.Name()); !isDir(path) {
			target := workspace.RealPath(path)
			l.links[target], l.isDir[path] = append(l.links[target], path), false
		} else if !strings.HasPrefix(entry.Name(), ".") {
			below = append(below, entry)
		}
	}
	return below
}

// spell returns the loader's names for a real path, which need not exist. There
// are none if it is outside the project.
func (l *layout) spell(resolved string) []string {
	names := slices.Clone(l.links[resolved])
	for _, dir := range ancestors(resolved) {
		for _, spelled := range l.dirs[dir] {
			names = append(names, filepath.Join(spelled, resolved[len(dir):]))
		}
		if l.dirs[dir] != nil {
			break
		}
	}
	return names
}

// reshapedBy reports whether a change at a real path may have made or removed a
// directory or a link.
func (l *layout) reshapedBy(resolved string) bool {
	names := l.spell(resolved)
	if len(names) == 0 {
		return false
	}
	info, err := os.Lstat(resolved)
	if err == nil && !info.Mode().IsRegular() {
		return true
	}
	return slices.ContainsFunc(names, func(name string) bool {
		_, wasOne := l.isDir[name]
		return wasOne
	})
}

// watched lists the real directories in which a change can matter.
func (l *layout) watched() []string {
	dirs := slices.Collect(maps.Keys(l.dirs))
	for file := range l.links {
		dirs = append(dirs, filepath.Dir(file))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
