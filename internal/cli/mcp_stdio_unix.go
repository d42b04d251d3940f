//go:build unix

package cli

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// takeStdio keeps standard input and output for the caller alone. Whatever else
// in the process uses them, as a model's SQL can, then reads nothing and writes to stderr.
func takeStdio() (in, out *os.File, _ error) {
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	defer nothing.Close()
	in, inErr := divert(os.Stdin, nothing)
	out, outErr := divert(os.Stdout, os.Stderr)
	return in, out, errors.Join(inErr, outErr)
}

// divert points a stream's descriptor at another file, and returns what it pointed at.
func divert(stream, to *os.File) (*os.File, error) {
	kept, err := unix.FcntlInt(stream.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(kept), stream.Name()), unix.Dup2(int(to.Fd()), int(stream.Fd()))
}
