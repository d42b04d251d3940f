//go:build !unix

package ledger

import "os"

func isRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && process.Release() == nil
}
