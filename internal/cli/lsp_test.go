package cli

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"rockygo/lsp"
)

const editedProject = `
-- rocky.toml --
adapter = { type = "duckdb", path = "harbour.duckdb" }
pipeline.harbour = { type = "transformation", target = {} }
-- data/seed.sql --
create schema raw; create table raw.crossings (id smallint);
-- models/trips.sql --
select id from raw.crossings
`

// TestEditorBesideRealRuns has the server start the real rocky, and answer while it runs.
func TestEditorBesideRealRuns(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	check(txtar.Write(txtar.Parse([]byte(editedProject)), dir))
	rocky := func(args ...string) error {
		cmd := exec.Command("rocky", args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Logf("%s", out)
		}
		return err
	}
	check(rocky("seed", "--script"))
	// The server would learn the columns from either.
	check(os.RemoveAll(filepath.Join(dir, "data")))
	check(os.Remove(filepath.Join(dir, "models", ".rocky-state.redb")))

	ours, theirs := net.Pipe()
	defer ours.Close()
	go lsp.Serve(t.Context(), theirs, theirs) //nolint:errcheck // it ends with the pipe
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(ours))
	conn.Go(t.Context(), func(context.Context, *jsonrpc2.Request) (any, error) { return nil, nil })
	type object = map[string]any
	ask := func(method string, params object) string {
		var answer jsonrpc2.RawMessage
		_, err := conn.Call(t.Context(), method, params, &answer)
		check(err)
		return string(answer)
	}
	file := uri.File(filepath.Join(dir, "models", "trips.sql"))
	hover := func() string {
		check(conn.Notify(t.Context(), "textDocument/didOpen", object{"textDocument": object{"uri": file, "text": "select id from raw.crossings"}}))
		return ask("textDocument/hover", object{"textDocument": object{"uri": file}, "position": object{"line": 0, "character": 7}})
	}
	ask("initialize", object{})
	if got := hover(); strings.Contains(got, "SMALLINT") {
		t.Fatalf("the type is known too soon: %s", got)
	}
	t.Log(ask("workspace/executeCommand", object{"command": "rocky.lsp.warmSchemaCache", "arguments": []any{file}}))
	for deadline := time.Now().Add(20 * time.Second); !strings.Contains(hover(), "SMALLINT"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the warmed cache never reached the editor")
		}
	}

	const runs = 20
	finished := make(chan error, runs)
	go func() {
		for range runs {
			finished <- rocky("run")
		}
	}()
	for len(finished) < runs {
		if got := hover(); !strings.Contains(got, "SMALLINT") {
			t.Errorf("during a run, the hover is %s", got)
		}
		time.Sleep(10 * time.Millisecond)
	}
	for range runs {
		check(<-finished)
	}
}
