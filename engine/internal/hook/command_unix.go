//go:build unix

package hook

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// endWithDescendants gives the command a process group, and has cancelling kill all of it.
func endWithDescendants(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		err := syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		if errors.Is(err, syscall.ESRCH) {
			return os.ErrProcessDone
		}
		return err
	}
}
