package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rockygo/internal/text"
)

// maxFolderDepth is how far below the models directory the walk goes.
const maxFolderDepth = 64

// modelFiles are the files that make one model. Absent ones are "".
type modelFiles struct {
	query, sidecar, contract string
	folder                   *folder
}

// directory is one directory to be listed.
type directory struct {
	path     string   // as reached from the models directory
	resolved string   // absolute, with links resolved
	segments []string // below the models directory
	parent   *folder
}

// walker finds the models below a directory, and reads the settings that they share.
type walker struct {
	*loader
	top     directory
	unsaved map[string][]entry // overlay files and their folders, by directory
	entered map[string]bool    // by real path
	links   []directory

	found           []modelFiles
	functions       []string
	problems, notes []*Problem
}

type entry struct {
	name string
	mode fs.FileMode // type bits only
}

func (w *walker) walk() error {
	dir := w.options.Dir
	resolved, err := realPath(dir)
	if err != nil {
		return err
	}
	w.top, w.entered, w.unsaved = directory{path: dir, resolved: resolved}, map[string]bool{}, unsavedEntries(dir, w.overlay)
	if err := w.enter(w.top); err != nil {
		return err
	}
	// Links come last, so a directory reachable both ways keeps its real path.
	for i := 0; i < len(w.links); i++ {
		w.descend(w.links[i])
	}
	slices.SortFunc(w.found, func(a, b modelFiles) int { return strings.Compare(a.query, b.query) })
	return nil
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func (w *walker) descend(dir directory) {
	if w.entered[dir.resolved] {
		return
	}
	if len(dir.segments) > maxFolderDepth {
		w.problems = append(w.problems, fileProblem(dir.path, "folders are nested more than %d levels deep", maxFolderDepth))
	} else if err := w.enter(dir); err != nil {
		w.problems = append(w.problems, fileProblem(dir.path, "cannot read the directory: %v", cause(err)))
	}
}

func (w *walker) enter(dir directory) error {
	w.entered[dir.resolved] = true
	found, err := w.list(dir.path)
	if err != nil {
		return err
	}
	f := w.readFolder(dir, found)
	for _, name := range found.queries {
		if w.glob.matches(dir.segments, name) && !w.outsideModels(dir, name) {
			stem, _ := splitExtension(name)
			w.found = append(w.found, modelFiles{
				query:    join(dir.path, name),
				sidecar:  found.path(stem),
				contract: found.path(stem + contractSuffix),
				folder:   f,
			})
		}
	}
	w.noteVersions(found)
	for _, e := range found.directories {
		if !w.outsideModels(dir, e.name) {
			w.enterChild(dir, e, f)
		}
	}
	return nil
}

func (w *walker) enterChild(dir directory, e entry, f *folder) {
	child := directory{join(dir.path, e.name), filepath.Join(dir.resolved, e.name), append(slices.Clip(dir.segments), e.name), f}
	if e.mode.IsDir() {
		w.descend(child)
		return
	}
	// A link to a directory above the models is a loop that would sweep in the whole project.
	if resolved, err := realPath(child.path); err == nil && !within(resolved, w.top.resolved) {
		child.resolved = resolved
		w.links = append(w.links, child)
	}
}

// outsideModels recognises the other parts of a project whose models directory is its root.
func (w *walker) outsideModels(dir directory, name string) bool {
	if !w.dirIsRoot || len(dir.segments) > 1 {
		return false
	}
	if len(dir.segments) == 0 {
		return name == "macros" || name == "functions"
	}
	return (dir.segments[0] == "data" || dir.segments[0] == "seeds") && strings.EqualFold(name, "seed.sql")
}

// readFolder reads the shared settings of a directory.
func (w *walker) readFolder(dir directory, found *listing) *folder {
	f := &folder{parent: dir.parent}
	if path := found.claim(defaultsStem); path != "" {
		f.defaults.source, f.defaults.broken = w.readShared(path, &f.defaults, func(file *settingsFile) {
			w.checkCatalog(file, file.root.Get("target", "catalog"))
			expectIdentifiers(&file.Decoder, file.root.Get("target", "schema"))
		})
	}
	if path := found.claim(testsStem); path != "" {
		f.tests.source, f.tests.broken = w.readShared(path, &f.tests.byName, nil)
	}
	if slices.ContainsFunc(found.directories, func(e entry) bool { return e.name == groupsFolder }) {
		f.groups = w.readGroups(join(dir.path, groupsFolder))
	}
	return f
}

func (w *walker) readGroups(dir string) map[string]*group {
	found, err := w.list(dir)
	if err != nil {
		return nil // reported when the walk enters it
	}
	groups := map[string]*group{}
	for _, stem := range found.loneSettings() {
		g := new(group)
		g.source, _ = w.readShared(found.path(stem), g, nil)
		groups[stem] = g
	}
	return groups
}

// readShared decodes a file that several models share, so that its faults are
// reported once.
func (w *walker) readShared(path string, into any, check func(*settingsFile)) (src *source, broken bool) {
	file, err := w.overlay.read(path, maxSettingsBytes)
	if err != nil {
		w.problems = append(w.problems, readProblem(path, err))
		return &source{file: file}, true
	}
	src = &source{file: file, span: whole(file)}
	decoded := decodeSettings(src, into)
	if check != nil && len(decoded.Faults) == 0 {
		check(decoded)
	}
	problems, notes := decoded.report()
	w.problems, w.notes = append(w.problems, problems...), append(w.notes, notes...)
	return src, len(problems) > 0
}

// noteVersions warns of settings files that declare a versioned model.
func (w *walker) noteVersions(found *listing) {
	for _, stem := range found.loneSettings() {
		file, err := w.overlay.read(found.path(stem), maxSettingsBytes)
		if err != nil {
			continue
		}
		if at, ok := (&source{file: file, span: whole(file)}).where([]string{"versions"}); ok {
			w.notes = append(w.notes, &Problem{At: at, Field: "versions",
				Message: "`[[versions]]` is not supported by this release and has no effect"})
		}
	}
}

// list reads a directory, with the overlay's files added.
func (w *walker) list(dir string) (*listing, error) {
	onDisk, err := os.ReadDir(dir)
	unsaved := w.unsaved[dir]
	if err != nil && (len(unsaved) == 0 || !os.IsNotExist(err)) {
		return nil, err
	}
	found := &listing{dir: dir, settings: make(map[string]string, len(onDisk)/2)}
	for _, e := range onDisk {
		found.add(entry{e.Name(), e.Type()})
	}
	for _, e := range unsaved {
		_, saved := slices.BinarySearchFunc(onDisk, e.name, func(d fs.DirEntry, name string) int {
			return strings.Compare(d.Name(), name)
		})
		if !saved {
			found.add(e)
		}
	}
	found.pair()
	return found, nil
}

// unsavedEntries lists, for each directory below top, what the overlay puts in it.
func unsavedEntries(top string, overlay Overlay) map[string][]entry {
	entries := map[string][]entry{}
	for path := range overlay {
		for mode := fs.FileMode(0); path != top && within(top, path); mode = fs.ModeDir {
			e := entry{filepath.Base(path), mode}
			path = filepath.Dir(path)
			if !slices.Contains(entries[path], e) {
				entries[path] = append(entries[path], e)
			}
		}
	}
	return entries
}

// within reports whether path is dir or lies below it, going by their spelling alone.
func within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// join is filepath.Join for a clean directory and a plain name, without the cleaning.
func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + name
}

// startOf is the location of a file that has not been read.
func startOf(path string) text.Location { return text.Location{File: &text.File{Path: path}} }
