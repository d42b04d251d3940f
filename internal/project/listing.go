package project

import (
	"io/fs"
	"os"
	"slices"
	"strings"
)

// The names that mean something in a models directory.
const (
	defaultsStem   = "_defaults"
	testsStem      = "test_definitions"
	groupsFolder   = "groups"
	contractSuffix = ".contract"
)

// listing is one directory's entries, sorted by their part in a project.
type listing struct {
	dir         string
	queries     []string
	directories []entry
	settings    map[string]string // stem to the name of a .toml file
	lone        map[string]string // lower-case stem to stem, for those with no query of that stem
}

// isScratch recognises hidden files and the lock and backup files of editors.
func isScratch(name string) bool { return strings.IndexByte(".#~", name[0]) >= 0 }

func (l *listing) add(e entry) {
	if isScratch(e.name) {
		return
	}
	mode := e.mode
	if mode&fs.ModeSymlink != 0 {
		// A dangling link counts as a file, so that a lost model is reported.
		mode = 0
		if target, err := os.Stat(join(l.dir, e.name)); err == nil {
			mode = target.Mode().Type()
		}
	}
	stem, extension := splitExtension(e.name)
	switch _, isQuery := languageOf(e.name); {
	case mode.IsDir():
		l.directories = append(l.directories, e)
	case mode&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeDevice) != 0: // reading one could block for ever
	case isQuery:
		l.queries = append(l.queries, e.name)
	case extension == ".toml":
		l.settings[stem] = e.name
	}
}

// pair finds the settings files that are no query's sidecar.
func (l *listing) pair() {
	stems := make(map[string]struct{}, len(l.queries))
	for _, name := range l.queries {
		stem, _ := splitExtension(name)
		stems[stem] = struct{}{}
	}
	l.lone = map[string]string{}
	for stem := range l.settings {
		if _, paired := stems[stem]; !paired {
			folded := strings.ToLower(stem)
			l.lone[folded] = max(l.lone[folded], stem)
		}
	}
}

// path returns the settings file with that stem, or "". As on Windows and macOS,
// one that differs only in case will do, unless it is another query's sidecar.
func (l *listing) path(stem string) string {
	name, ok := l.settings[stem]
	if !ok && len(l.lone) > 0 {
		name, ok = l.settings[l.lone[strings.ToLower(stem)]]
	}
	if !ok {
		return ""
	}
	return join(l.dir, name)
}

// claim is path for a reserved stem. It leaves a query's sidecar alone.
func (l *listing) claim(stem string) string {
	if _, ok := l.lone[stem]; !ok {
		return ""
	}
	return l.path(stem)
}

// loneSettings lists the stems that have no query and no reserved meaning.
func (l *listing) loneSettings() []string {
	var stems []string
	for folded, stem := range l.lone {
		if folded != defaultsStem && folded != testsStem && !strings.HasSuffix(folded, contractSuffix) {
			stems = append(stems, stem)
		}
	}
	slices.Sort(stems)
	return stems
}
