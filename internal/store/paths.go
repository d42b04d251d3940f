package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// stem starts the name of every file and directory that the store makes by
// default. The extension is not bbolt's, but scripts and ignore files know it.
const (
	stem      = ".rocky-state"
	extension = ".redb"
)

// Paths says where one invocation keeps its state.
type Paths struct {
	State       string // history and everything else of one namespace
	SchemaCache string // shared by all namespaces; State itself without one
	Warning     string // for the user, or ""
}

// Locate finds the state files of the project in dir, and creates nothing. A
// statePath is used as it is and turns namespaces off. Either may be "".
func Locate(dir, statePath, namespace string) (Paths, error) {
	if statePath != "" {
		return Paths{State: statePath, SchemaCache: statePath}, nil
	}
	if strings.ContainsFunc(namespace, notInIdentifier) {
		return Paths{}, fmt.Errorf("state namespace %q is not valid: use only letters, digits and underscores", namespace)
	}
	home := dir
	models := filepath.Join(dir, "models")
	if info, err := os.Stat(models); err == nil && info.IsDir() {
		home = models
	}
	paths := Paths{SchemaCache: filepath.Join(home, stem+extension)}
	if beside := filepath.Join(dir, stem+extension); beside != paths.SchemaCache {
		if _, err := os.Stat(beside); err == nil {
			paths.Warning = fmt.Sprintf("using the state file %s; its usual place is %s, so move it there", beside, paths.SchemaCache)
			paths.SchemaCache = beside
		}
	}
	paths.State = paths.SchemaCache
	if namespace != "" {
		paths.State = filepath.Join(home, stem, namespace+extension)
	}
	return paths, nil
}

// NamespaceOf returns the namespace of one of the project's state files, or "" for the file of none.
func (p Paths) NamespaceOf(path string) string {
	if path == p.SchemaCache {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(path), extension)
}

// Owns reports whether path is a state file in a default place, or one of the
// files and directories that go with one. File watchers pass these over.
func Owns(path string) bool {
	return strings.HasPrefix(filepath.Base(path), stem) || filepath.Base(filepath.Dir(path)) == stem
}

func notInIdentifier(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}
