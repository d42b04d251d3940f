//go:build unix

package hook

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// pipe makes a FIFO, whose reader sees its end only when every writer is gone.
func pipe(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEndingACommandEndsItsDescendants(t *testing.T) {
	path := pipe(t)
	f := load(t, nil, fmt.Sprintf(`hook.on_model_error.command = "(sleep 20; echo survived) > '%s' & wait"`, path))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() { _ = f.Fire(ctx, modelError("x")) }()
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	cancel()
	if rest, err := io.ReadAll(reader); err != nil || len(rest) > 0 {
		t.Errorf("read %q, %v", rest, err)
	}
}

func TestACommandMayLeaveWorkInTheBackground(t *testing.T) {
	path := pipe(t)
	f := load(t, nil, fmt.Sprintf(`hook.on_model_error = { command = "(echo later > '%s'; true) &", on_failure = "abort" }`, path))
	f.fail(t, "x")
	if got, err := os.ReadFile(path); string(got) != "later\n" {
		t.Errorf("read %q, %v", got, err)
	}
}
