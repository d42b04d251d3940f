package lsp

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"rockygo/internal/project"
	"rockygo/internal/store"
	"rockygo/internal/workspace"
	"rockygo/schemacache"
)

// disk is a directory, whose files are named by slash-separated relative paths.
type disk struct {
	t   tester
	dir string
}

func newDisk(t *testing.T, archive string) disk {
	d := disk{t, workspace.RealPath(t.TempDir())}
	d.extract("", archive)
	return d
}

func (d disk) path(name string) string { return filepath.Join(d.dir, filepath.FromSlash(name)) }

func (d disk) uri(name string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(d.path(name)), "/")}).String()
}

func (d disk) extract(under, archive string) {
	for _, file := range txtar.Parse([]byte(archive)).Files {
		d.write(under+file.Name, string(file.Data))
	}
}

func (d disk) write(name, content string) {
	must(d.t, os.MkdirAll(filepath.Dir(d.path(name)), 0o777))
	must(d.t, os.WriteFile(d.path(name), []byte(content), 0o666))
}

func (d disk) read(name string) string {
	content, err := os.ReadFile(d.path(name))
	must(d.t, err)
	return string(content)
}

func (d disk) remove(name string)     { must(d.t, os.RemoveAll(d.path(name))) }
func (d disk) rename(from, to string) { must(d.t, os.Rename(d.path(from), d.path(to))) }
func (d disk) link(name, to string)   { must(d.t, os.Symlink(d.path(to), d.path(name))) }

func (d disk) cache() schemacache.Cache {
	config, err := project.LoadConfig(d.path("rocky.toml"), nil)
	must(d.t, err)
	paths, err := store.Locate(d.dir, "", "")
	must(d.t, err)
	return schemacache.Cache{Path: paths.SchemaCache, Connection: config.Adapters[0].Connection()}
}
