package lsp

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"rockygo/internal/store"
	"rockygo/internal/workspace"
)

// layout relates the two names that a project's file can have. The loader spells
// a path from the project's root, through any symbolic links; the file system's
// events and some editors give the real one.
type layout struct {
	dirs  map[string][]string // the real path of a directory to its spellings
	links map[string][]string // the same for a file that is reached by a link
	isDir map[string]bool     // every spelling in the two, and which it is in
}

// scanLayout finds the directories that the project in root reads from, and
// those where one of them could appear.
func scanLayout(root string, modelsDirs []string) *layout {
	l := &layout{dirs: map[string][]string{}, links: map[string][]string{}, isDir: map[string]bool{}}
	homes := []string{root}
	for _, dir := range modelsDirs {
		l.scan(dir, map[string]bool{})
		for _, parent := range ancestors(filepath.Dir(dir)) {
			if parent == filepath.Dir(dir) || parent != root && workspace.Contains(root, parent) {
				homes = append(homes, parent)
			}
		}
	}
	for _, home := range slices.Compact(homes) {
		for _, name := range []string{".", modelsName, "data", "seeds", "contracts"} {
			l.scan(filepath.Join(home, name), nil)
		}
	}
	return l
}

// scan records dir. Given a set of the directories entered so far it descends as
// the loader does: in sorted order, through links, into each directory once.
func (l *layout) scan(dir string, entered map[string]bool) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil || entered[resolved] || entered == nil && l.isDir[dir] {
		return
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return
	}
	l.dirs[resolved], l.isDir[dir] = append(l.dirs[resolved], dir), true
	if entered != nil {
		entered[resolved] = true
	}
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			continue
		}
		switch path := filepath.Join(dir, entry.Name()); {
		case entry.Type()&fs.ModeSymlink != 0 && !isDir(path):
			target := realPath(path)
			l.links[target], l.isDir[path] = append(l.links[target], path), false
		case entered != nil && !store.Owns(path):
			l.scan(path, entered)
		}
	}
}

// spell returns the loader's names for a real path, which need not exist. There
// are none if it is outside the project.
func (l *layout) spell(real string) []string {
	names := slices.Clone(l.links[real])
	for _, dir := range ancestors(real) {
		for _, spelled := range l.dirs[dir] {
			names = append(names, filepath.Join(spelled, real[len(dir):]))
		}
		if l.dirs[dir] != nil {
			break
		}
	}
	return names
}

// reshapedBy reports whether a change at a real path may have made or removed a
// directory or a link.
func (l *layout) reshapedBy(real string) bool {
	names := l.spell(real)
	if len(names) == 0 {
		return false
	}
	info, err := os.Lstat(real)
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
	var dirs []string
	for dir := range l.dirs {
		dirs = append(dirs, dir)
	}
	for file := range l.links {
		dirs = append(dirs, filepath.Dir(file))
	}
	return dirs
}
