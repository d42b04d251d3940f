// Package project reads rocky.toml and model files into values.
//
// It is the only package that knows how a project is laid out on disk. It never
// reads SQL. Loaded values do not change, so they may be shared between
// goroutines and between successive loads. Every value can say where it was
// written, and a fault in one model never hides another model.
package project

import (
	"errors"
	"fmt"
	"strings"

	"rockygo/internal/project/internal/settings"
	"rockygo/internal/text"
)

// Problem is a fault in a config or model file.
type Problem struct {
	At            text.Location
	Code          string // the V code, for rocky.toml only
	Field         string // the dotted key, if there is one
	Message, Help string
}

// Error gives "path:line:column: message", followed by any help.
func (p *Problem) Error() string {
	if p.At.File == nil {
		return p.Advice()
	}
	return p.At.String() + ": " + p.Advice()
}

// Advice is the message and the help as one line.
func (p *Problem) Advice() string {
	if p.Help == "" {
		return p.Message
	}
	return p.Message + "; " + p.Help
}

func problemOf(f *settings.Fault) *Problem {
	return &Problem{At: f.At, Field: f.Field, Message: f.Message, Help: f.Help}
}

// fileProblem is a fault of a whole file or directory.
func fileProblem(path, format string, args ...any) *Problem {
	return &Problem{At: startOf(path), Message: fmt.Sprintf(format, args...)}
}

// readProblem words an error from Overlay.read.
func readProblem(path string, err error) *Problem {
	if encoding, ok := errors.AsType[*text.EncodingError](err); ok {
		return &Problem{At: encoding.At, Message: encoding.Reason}
	}
	return fileProblem(path, "cannot read the file: %v", cause(err))
}

// cause drops the operation and path from an error, for messages that name their own.
func cause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

const identifierHelp = "use only letters, digits and _"

func isIdentifier(name string) bool { return consistsOf(name, "") }

// consistsOf reports whether name is non-empty and holds only ASCII letters,
// digits, underscores and the extra characters.
func consistsOf(name, extra string) bool {
	for i := range len(name) {
		c := name[i]
		word := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !word && strings.IndexByte(extra, c) < 0 {
			return false
		}
	}
	return name != ""
}
