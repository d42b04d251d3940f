package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"rockygo/internal/version"
)

const project = `
-- rocky.toml --
[adapter]
type = "duckdb"
path = "harbour.duckdb"
-- rocky.schemas.json --
{"version": 1, "tables": {"raw.crossings": [{"name": "fare", "type": "DECIMAL(8,2)", "nullable": false}]}}
-- models/trips.sql --
select '🌊 é' as sea, fare
from raw.crossings
-- models/takings.sql --
select max(fare) as best from trips
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBinary(t *testing.T) {
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", bin, ".").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Run("flags", testFlags)
	t.Run("Neovim", testNeovim)
}

func testFlags(t *testing.T) {
	for _, c := range []struct {
		arg, output string
		status      int
	}{
		{"--version", "rocky-lsp " + version.Number + "\n", 0},
		{"--stdio", "", 0},
		{"--socket=1", "flag provided but not defined: -socket\n" + usage, 2},
		{"serve", "rocky-lsp: unexpected argument \"serve\"\n" + usage, 2},
	} {
		cmd := exec.Command("rocky-lsp", c.arg)
		if out, _ := cmd.CombinedOutput(); string(out) != c.output || cmd.ProcessState.ExitCode() != c.status {
			t.Errorf("%s: %v, and printed %q", c.arg, cmd.ProcessState, out)
		}
	}
}

func testNeovim(t *testing.T) {
	nvim := findNeovim(t)
	dir, home := filepath.Join(t.TempDir(), "Ferry Company"), t.TempDir()
	must(t, txtar.Write(txtar.Parse([]byte(project)), dir))
	script, err := filepath.Abs("testdata/session.lua")
	must(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, nvim, "--headless", "--clean", "-n", "-l", script, documentedSetup(t))
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "XDG_STATE_HOME="+home, "XDG_CACHE_HOME="+home, "XDG_DATA_HOME="+home)
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "done") {
		t.Fatalf("nvim: %v\n%s", err, out)
	}
}

// findNeovim skips the test only if no Neovim was named, and .ci/run always names one.
func findNeovim(t *testing.T) string {
	if named := os.Getenv("ROCKY_TEST_NVIM"); named != "" {
		return named
	}
	path, err := exec.LookPath("nvim")
	if err != nil || exec.Command(path, "--clean", "--headless", "-c", `execute has("nvim-0.11") ? "quit" : "cquit"`).Run() != nil {
		t.Skip("this test needs Neovim 0.11 or later: put nvim on PATH or set ROCKY_TEST_NVIM")
	}
	return path
}

// documentedSetup saves the manual's Lua block, so that what is tested is what users paste.
func documentedSetup(t *testing.T) string {
	manual, err := os.ReadFile("../../docs/editors.md")
	must(t, err)
	block := regexp.MustCompile("(?s)```lua(.*?)```").FindSubmatch(manual)
	if block == nil {
		t.Fatal("docs/editors.md has no Lua block")
	}
	path := filepath.Join(t.TempDir(), "init.lua")
	must(t, os.WriteFile(path, block[1], 0o666))
	return path
}
