package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// The causes of an *Error, for errors.Is.
var (
	ErrForeign = errors.New("is not in this program's format")
	ErrDamaged = errors.New("is damaged")
	ErrNewer   = errors.New("was written by a newer release")
	ErrBusy    = errors.New("is in use by another process")
)

// Error says why a state file cannot be used, and how to go on.
type Error struct {
	Path   string
	Cause  error
	detail string
}

func (e *Error) Unwrap() error { return e.Cause }

func (e *Error) Error() string {
	message := fmt.Sprintf("state file %s %v", e.Path, e.Cause)
	if e.detail != "" {
		message += " (" + e.detail + ")"
	}
	return message + "; " + e.remedy()
}

func (e *Error) remedy() string {
	switch {
	case errors.Is(e, ErrBusy):
		return "try again when that process has finished"
	case errors.Is(e, ErrNewer):
		return "it was left as it is: upgrade rocky, or name another file with --state-path"
	case errors.Is(e, ErrDamaged):
		return "it was left as it is: restore it from a backup, or move it aside to start with empty state"
	}
	return "it was left as it is: move it aside to start with empty state, or name another file with --state-path"
}

// diagnose tells a damaged file from a foreign one, once bbolt has refused it.
func diagnose(path string) error {
	const boltMagic, magicOffset = 0xED0CDAED, 16
	file, err := os.Open(path)
	if err != nil {
		return ioError(path, "read", err)
	}
	defer file.Close()
	head := make([]byte, magicOffset+4)
	_, _ = io.ReadFull(file, head) // a shorter file matches no magic number
	switch {
	case binary.NativeEndian.Uint32(head[magicOffset:]) == boltMagic:
		return &Error{Path: path, Cause: ErrDamaged}
	case bytes.HasPrefix(head, []byte("redb")):
		return &Error{Path: path, Cause: ErrForeign, detail: "it is a redb database"}
	}
	return &Error{Path: path, Cause: ErrForeign}
}

func ioError(path, verb string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err // its path is this one, or a helper file beside it
	}
	return fmt.Errorf("cannot %s state file %s: %w", verb, path, err)
}

func isSystemError(err error) bool {
	_, ok := errors.AsType[syscall.Errno](err)
	return ok
}
