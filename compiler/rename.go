package compiler

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rockygo/compiler/internal/dsl"
	"rockygo/internal/dialect"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// Renaming is all that it takes to rename something. The edits come before the moves.
type Renaming struct {
	Edits []FileEdit
	Moves []FileMove
}

// FileMove gives a file a new path.
type FileMove struct{ From, To string }

// Refusal is the error that says why a rename would not be safe.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Reloader gives the inputs that a project would have if some files held other texts.
type Reloader func(texts map[string]string) (Inputs, error)

// renamer gathers the edits of one rename.
type renamer struct {
	*Snapshot
	from, to string
	Renaming
	// touched holds the models whose meaning could change.
	touched map[*Model]bool
	// columns holds the keys of the output columns that get the new name.
	columns map[ColumnRef]bool
	// model is set if it is a model that gets it, and moved if its table does too.
	model *Model
	moved bool
	// local is set if it is a CTE or an alias of that query.
	local *index
}

// RenamableAt returns the span of the name at an offset of a query, sidecar or
// contract. The error is a Refusal if that is nothing that can be renamed.
func (s *Snapshot) RenamableAt(ctx context.Context, path string, offset uint32) (text.Location, error) {
	found, _, err := s.renamable(ctx, path, offset)
	if err != nil {
		return text.Location{}, err
	}
	return found.at, nil
}

// renamable also returns, for a column, the place that gives it its name.
func (s *Snapshot) renamable(ctx context.Context, path string, offset uint32) (found *subject, root site, err error) {
	found, err = s.subjectAt(ctx, path, offset)
	switch {
	case err != nil:
		return nil, site{}, err
	case found == nil:
		return nil, site{}, Refusal("there is no column, model, CTE or alias here")
	case found.external != nil:
		return nil, site{}, refusef("`%s` is not a model of this project", found.name)
	case found.column != nil:
		root, err = s.renameRoot(ctx, found)
	}
	return found, root, err
}

// RenameAt renames the column, model, CTE or alias at an offset of a query,
// sidecar or contract, in every file. It then compiles the result, and gives a
// Refusal unless the project means what it did.
func (s *Snapshot) RenameAt(ctx context.Context, path string, offset uint32, name string, reload Reloader) (*Renaming, error) {
	found, root, err := s.renamable(ctx, path, offset)
	if err != nil {
		return nil, err
	}
	if found.model != nil {
		return s.RenameModel(ctx, found.model, name, reload)
	}
	return s.rename(ctx, found.name, name, reload, func(r *renamer) error {
		if found.column != nil {
			return r.renameColumn(ctx, root)
		}
		r.local = found.in
		for _, reference := range found.in.localReferences(found.local) {
			r.replace(found.in.model, reference.Span, r.spelled(found.in.model, r.to))
		}
		return r.requireUnderstood(found.in.model)
	})
}

// RenameModel is RenameAt for a model. One that keeps history stays with its table.
func (s *Snapshot) RenameModel(ctx context.Context, m *Model, name string, reload Reloader) (*Renaming, error) {
	return s.rename(ctx, m.Name, name, reload, func(r *renamer) error { return r.renameModel(ctx, m) })
}

func (s *Snapshot) rename(ctx context.Context, from, to string, reload Reloader, gather func(*renamer) error) (*Renaming, error) {
	if !dialect.IsPlain(to) {
		return nil, refusef("%q cannot be the new name: use letters, digits and `_`, and start with no digit", to)
	}
	r := &renamer{Snapshot: s, from: from, to: to, touched: map[*Model]bool{}}
	if from == to {
		return &r.Renaming, nil
	}
	if err := gather(r); err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.Edits, func(a, b FileEdit) int {
		return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	r.Edits = slices.CompactFunc(r.Edits, func(a, b FileEdit) bool { return a.File.Path == b.File.Path && a.Span == b.Span && a.Text == b.Text })
	if err := r.verify(ctx, reload); err != nil {
		return nil, err
	}
	return &r.Renaming, nil
}

func (r *renamer) replace(m *Model, span text.Span, with string) {
	r.touched[m], r.Edits = true, append(r.Edits, FileEdit{text.Location{File: m.Def.File, Span: span}, with})
}

// spelled writes a name for a model's query.
func (r *renamer) spelled(m *Model, name string) string {
	if m.Def.Language == project.DSL {
		return name
	}
	return r.dialect.Identifier(name)
}

// requireUnderstood refuses to edit a query in which names may have been missed.
func (r *renamer) requireUnderstood(m *Model) error {
	switch {
	case m.unit.understood() && m.Def.Language == project.SQL, !hasWord(m.Def.Body.In(m.Def.File.Text), r.from):
	case !m.unit.understood():
		return refusef("`%s` may use `%s`, and its query does not parse; mend it first", m.Name, r.from)
	case m.Def.Language == project.DSL && dsl.IsKeyword(r.to):
		return refusef("`%s` is a keyword in the .rocky model `%s`", r.to, m.Name)
	}
	return nil
}

func hasWord(source, word string) bool {
	found, _ := regexp.MatchString(`(?i)(^|\W)`+regexp.QuoteMeta(word)+`($|\W)`, source)
	return found
}

// keepsHistory reports whether a model's table holds rows that a rebuild could not make again.
func keepsHistory(m *Model) bool {
	return writesIntoTable(m) || slices.ContainsFunc(m.External, func(read TableName) bool {
		return strings.EqualFold(read.Table, m.Def.Target.Table) && strings.EqualFold(read.Schema, m.Def.Target.Schema)
	})
}
