// Package git asks a repository where it begins, which files have changed and what a commit holds.
//
// It changes nothing. Its paths are absolute, with the links above the
// repository resolved.
package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Root returns the top of the working tree that holds dir, or "". It does not
// run git, which a CI image may lack, or refuse for another user's checkout.
func Root(dir string) string {
	dir, _ = filepath.Abs(dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// Change is a file that differs. A moved file is one that is deleted and one that is added.
type Change struct {
	Path           string
	Added, Deleted bool
}

// Changes lists the files that HEAD has changed since it left ref, in the
// repository that holds dir. With uncommitted, those that differ from HEAD or
// are untracked follow.
func Changes(ctx context.Context, dir, ref string, uncommitted bool) ([]Change, error) {
	root := Root(dir)
	switch {
	case ref == "" || ref[0] == '-':
		return nil, fmt.Errorf("%q is not a git ref", ref)
	case root == "":
		return nil, fmt.Errorf("%s is not in a git repository", dir)
	}
	changes, err := diff(ctx, root, ref+"...HEAD")
	if err != nil || !uncommitted {
		return changes, err
	}
	edited, err := diff(ctx, root, "HEAD")
	if err != nil {
		return nil, err
	}
	changes = append(changes, edited...)
	untracked, err := run(ctx, root, "ls-files", "-z", "--others", "--exclude-standard")
	for _, name := range untracked {
		changes = append(changes, Change{Path: filepath.Join(root, name), Added: true})
	}
	return changes, err
}

func diff(ctx context.Context, root, revisions string) (changes []Change, err error) {
	fields, err := run(ctx, root, "diff", "-z", "--name-status", "--no-renames", revisions, "--")
	for i := 0; i+1 < len(fields); i += 2 {
		changes = append(changes, Change{filepath.Join(root, fields[i+1]), fields[i] == "A", fields[i] == "D"})
	}
	return changes, err
}

// run returns the NUL-separated fields that a command prints.
func run(ctx context.Context, root string, args ...string) ([]string, error) {
	out, err := output(ctx, root, "", args...)
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

func output(ctx context.Context, root, input string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = root, strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		reason, _, _ := strings.Cut(stderr.String(), "\n")
		return nil, fmt.Errorf("git %s: %s", args[0], cmp.Or(reason, err.Error()))
	}
	return out, nil
}
