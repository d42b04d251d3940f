package selection

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"rockygo/compiler"
	"rockygo/internal/git"
)

// state is what git says has changed.
type state struct {
	// byName holds the changes by file name, so that few paths need resolving.
	byName map[string][]git.Change
	// realDirs remembers directories with their links resolved.
	realDirs map[string]string
}

func (e *evaluator) byState(ctx context.Context, value string) (test, error) {
	if value != "modified" && value != "new" {
		return nil, fmt.Errorf("there is no `state:%s`; write state:modified or state:new", value)
	}
	if e.state == nil {
		ref := cmp.Or(e.query.StateRef, "main")
		changes, err := git.Changes(ctx, e.Dirs[0], ref, e.query.WorkingTree)
		if err != nil {
			return nil, fmt.Errorf("state:%s cannot compare with %s (name another ref with --state-ref; a shallow clone may lack it): %w", value, ref, err)
		}
		e.state = &state{byName: map[string][]git.Change{}, realDirs: map[string]string{}}
		for _, change := range changes {
			name := filepath.Base(change.Path)
			e.state.byName[name] = append(e.state.byName[name], change)
		}
	}
	if value == "new" {
		return e.state.isNew, nil
	}
	return e.state.isModified, nil
}

func (s *state) changesTo(path string) []git.Change {
	name, dir := filepath.Base(path), filepath.Dir(path)
	if s.byName[name] == nil {
		return nil
	}
	if s.realDirs[dir] == "" {
		absolute, _ := filepath.Abs(dir)
		resolved, _ := filepath.EvalSymlinks(absolute)
		s.realDirs[dir] = cmp.Or(resolved, absolute)
	}
	path = filepath.Join(s.realDirs[dir], name)
	return slices.DeleteFunc(slices.Clone(s.byName[name]), func(c git.Change) bool { return c.Path != path })
}

func (s *state) isModified(m *compiler.Model) bool {
	return slices.ContainsFunc(m.Def.Files(), func(path string) bool { return len(s.changesTo(path)) > 0 })
}

// isNew is false for a model that has only moved to another folder.
func (s *state) isNew(m *compiler.Model) bool {
	path := m.Def.File.Path
	balance := 0
	for _, change := range s.byName[filepath.Base(path)] {
		if change.Added {
			balance++
		} else if change.Deleted {
			balance--
		}
	}
	return balance > 0 && slices.ContainsFunc(s.changesTo(path), func(c git.Change) bool { return c.Added })
}
