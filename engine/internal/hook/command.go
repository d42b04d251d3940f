package hook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"rockygo/internal/project"
)

type command project.CommandHook

// outputGrace is how long a command's output is read after it has ended. What
// it left running in the background may hold the pipe open for good.
const outputGrace = 250 * time.Millisecond

func (c command) run(ctx context.Context, e Event) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, milliseconds(c.TimeoutMS))
	defer cancel()
	var output tail
	cmd := exec.CommandContext(ctx, "sh", "-c", c.Command)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(append(encode(e), '\n')), &output, &output
	cmd.Env, cmd.WaitDelay = os.Environ(), outputGrace
	for name, value := range c.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	endWithDescendants(cmd)
	switch err := cmd.Run(); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return output.String(), nil
	case ctx.Err() != nil:
		return output.String(), timedOut(c.TimeoutMS)
	default:
		return output.String(), err
	}
}

func timedOut(limitMS int64) error { return fmt.Errorf("it timed out (timeout_ms is %d)", limitMS) }

// tail keeps the end of a command's output.
type tail struct {
	kept []byte
	cut  bool
}

const tailBytes = 4 << 10

func (t *tail) Write(p []byte) (int, error) {
	if t.kept = append(t.kept, p...); len(t.kept) > tailBytes {
		t.kept, t.cut = t.kept[len(t.kept)-tailBytes:], true
	}
	return len(p), nil
}

// String leaves out a line that was cut, since half a secret would not be known for one.
func (t *tail) String() string {
	text := string(t.kept)
	if t.cut {
		_, text, _ = strings.Cut(text, "\n")
		text = "...\n" + text
	}
	return strings.TrimSpace(text)
}
