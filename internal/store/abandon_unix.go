//go:build unix

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// abandon lets go of a file that bbolt panicked over while opening. Closing is
// not enough: the memory map that bbolt leaked would keep the lock alive.
func abandon(file *os.File) {
	_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
	file.Close()
}
