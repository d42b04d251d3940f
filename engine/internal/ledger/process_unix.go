//go:build unix

package ledger

import (
	"errors"
	"syscall"
)

// isRunning asks after a process with the signal 0, which is not sent.
func isRunning(pid int) bool { return pid > 0 && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }
