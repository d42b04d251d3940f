package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rockygo/internal/scripttest"
)

// TestExample runs each testdata/example/NAME.txtar in a copy of examples/NAME.
func TestExample(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/example",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scripttest.Exits, "json": scripttest.JSON, "sql": scriptSQL, "same": scriptSame,
		},
		Setup: func(env *testscript.Env) error {
			return copySources("../../examples/"+strings.TrimPrefix(filepath.Base(env.WorkDir), "script-"), env.WorkDir)
		},
	})
}

// copySources leaves out the database and state of any run made in place.
func copySources(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".sql", ".toml", ".csv"}, filepath.Ext(path)) {
			return err
		}
		content, err := os.ReadFile(filepath.Join(from, path))
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Join(to, filepath.Dir(path)), 0o777); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(to, path), content, 0o666)
	})
}
