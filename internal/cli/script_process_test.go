package cli

import (
	"database/sql"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func onlyArgument(ts *testscript.TestScript, negated bool, args []string) string {
	if negated || len(args) != 1 {
		ts.Fatalf("this command takes one argument, and no !")
	}
	return args[0]
}

// scriptHold locks the file from the test's process, which is not rocky's.
func scriptHold(ts *testscript.TestScript, negated bool, args []string) {
	db, err := sql.Open("duckdb", ts.MkAbs(onlyArgument(ts, negated, args)))
	ts.Check(err)
	ts.Defer(func() { db.Close() })
	ts.Setenv("HOLDER", strconv.Itoa(os.Getpid()))
}

func scriptAwait(ts *testscript.TestScript, negated bool, args []string) {
	path := ts.MkAbs(onlyArgument(ts, negated, args))
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(path); err == nil {
			return
		}
	}
	ts.Fatalf("%s did not appear", path)
}

// signalled remembers a program past the wait that makes testscript forget it.
type signalled struct{ cmd *exec.Cmd }

func scriptSignal(ts *testscript.TestScript, negated bool, args []string) {
	signal := map[string]os.Signal{"INT": os.Interrupt, "TERM": syscall.SIGTERM}[onlyArgument(ts, negated, args)]
	running := ts.BackgroundCmds()
	if signal == nil || len(running) != 1 {
		ts.Fatalf("usage: signal INT|TERM, with one program in the background")
	}
	ts.Value(signalled{}).(*signalled).cmd = running[0]
	ts.Check(running[0].Process.Signal(signal))
}

func scriptExited(ts *testscript.TestScript, negated bool, args []string) {
	want := onlyArgument(ts, negated, args)
	if got := ts.Value(signalled{}).(*signalled).cmd.ProcessState.ExitCode(); strconv.Itoa(got) != want {
		ts.Fatalf("exit code %d, want %s", got, want)
	}
}
