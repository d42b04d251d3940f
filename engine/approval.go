package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rockygo/engine/internal/approval"
	"rockygo/internal/git"
	"rockygo/internal/workspace"
)

type (
	// Approval is one person's approval of one state of a branch.
	Approval = approval.Artifact
	// RejectedApproval is a file among a branch's approvals that does not count.
	RejectedApproval = approval.Rejected
)

// ApproveBranch signs the branch as the project's files now are, and returns the path that it wrote: out, unless that is "".
func (e *Engine) ApproveBranch(ctx context.Context, name, message, out string) (_ *Approval, path string, err error) {
	defer e.conceal(&err)
	e, done, err := e.withState(ctx, reads)
	if err != nil {
		return nil, "", err
	}
	defer done(&err)
	if e.options.Principal == agent {
		return nil, "", errors.New("an agent cannot approve a branch; have a person run this command")
	}
	a := &Approval{Branch: name, Approver: git.Identity(ctx, e.config.Dir), SignedAt: time.Now().UTC().Truncate(time.Microsecond), Message: message}
	if a.StateHash, err = e.branchState(name); err != nil {
		return nil, "", err
	}
	if a.Approver.Email == "unknown" {
		return nil, "", errors.New("an approval names its signer, and git knows no email address; set one with git config user.email")
	}
	if err := a.Sign(); err != nil {
		return nil, "", err
	}
	path = cmp.Or(out, a.Path(planRoot))
	if err := a.Write(path); err != nil {
		return nil, "", fmt.Errorf("cannot write the approval: %w", err)
	}
	if out != "" {
		e.warn("a promotion counts this approval only at %s", a.Path(planRoot))
	}
	return a, path, nil
}

// branchState hashes a branch with the exact bytes of the config and of every model's files.
// Paths are taken from the config's directory, so another checkout gives the same hash.
func (e *Engine) branchState(name string) (string, error) {
	branch, err := e.Branch(name)
	if err != nil {
		return "", err
	}
	graphs, err := workspace.LoadEach(e.optionsFor(Request{}))
	if err != nil && !errors.Is(err, workspace.ErrNoModels) {
		return "", err
	}
	paths := []string{e.config.Path}
	for _, graph := range graphs {
		for _, def := range graph.Models.List {
			paths = append(paths, def.Files()...)
		}
	}
	files := map[string]string{}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		content, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue // a sidecar or a contract that a model could have
		} else if err != nil {
			return "", err
		}
		if relative, err := filepath.Rel(e.config.Dir, path); err == nil {
			path = relative
		}
		files[filepath.ToSlash(path)] = digest(string(content))
	}
	parts := []string{branch.Name, branch.Schema}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		parts = append(parts, path, files[path])
	}
	return digest(parts...), nil
}
