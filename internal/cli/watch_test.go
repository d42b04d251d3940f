package cli

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestWatchRunsAgainAfterEachKindOfSave(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent an interrupt")
	}
	t.Parallel()
	a := &apiary{T: t, dir: t.TempDir()}
	const config = `adapter = { type = "duckdb", path = "yard.duckdb" }` + "\n" + `pipeline.apiary = { type = "transformation", target = {} }`
	a.write("rocky.toml", config)
	a.write("models/hives.sql", "select 1 as n")
	cmd := a.command("", "--watch")
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	results, log := bufio.NewScanner(stdout), bufio.NewScanner(stderr)
	untilLogged := func(words string) {
		for log.Scan() {
			if strings.Contains(log.Text(), words) {
				return
			}
		}
		t.Fatalf("the log ended without %q", words)
	}
	wantRun := func(status string, built int) {
		t.Helper()
		var run runOutput
		if results.Scan(); json.Unmarshal(results.Bytes(), &run) != nil || string(run.Status) != status || run.TablesCopied != built {
			t.Fatalf("want %s with %d built, got %s", status, built, results.Text())
		}
		untilLogged("watching for changes")
	}
	saveByRenaming := func(name, content string) {
		a.write("draft", content)
		must(t, os.Rename(filepath.Join(a.dir, "draft"), filepath.Join(a.dir, name)))
	}
	wantRun("Success", 1)
	saveByRenaming("models/hives.sql", "select nothing")
	wantRun("Failure", 0)
	saveByRenaming("models/hives.sql", "select 2 as n")
	wantRun("Success", 1)
	a.write("models/new/reader.sql", "select n from hives")
	wantRun("Success", 2)
	a.write("models/new/reader.sql", "select m from hives")
	wantRun("PartialFailure", 1)
	saveByRenaming("rocky.toml", "[adapter")
	untilLogged("rocky.toml:1")
	untilLogged("watching for changes")
	must(t, os.RemoveAll(filepath.Join(a.dir, "models", "new")))
	saveByRenaming("rocky.toml", config)
	wantRun("Success", 1)
	must(t, cmd.Process.Signal(os.Interrupt))
	if results.Scan() {
		t.Errorf("a run that nothing caused: %s", results.Text())
	}
	must(t, cmd.Wait())
}
