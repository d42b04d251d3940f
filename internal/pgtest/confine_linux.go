package pgtest

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

// confine ends a program with its parent, even if that is killed. PostgreSQL
// refuses to run as root, so root hands the program and its directory to nobody.
func confine(cmd *exec.Cmd, dir string) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return os.Chown(dir, nobody, nobody)
}
