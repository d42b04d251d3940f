package compiler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rockygo/compiler/internal/check"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
	"rockygo/internal/project"
)

// ContractDraft is a contract that a model meets as it stands.
type ContractDraft struct {
	Text    string
	Columns int
	// Untyped names the columns whose type is unknown. They keep any that the present contract gives them.
	Untyped []string
	// Dropped names what the present contract promises and the model no longer outputs.
	Dropped []string
}

// DraftContract writes a contract from a model's inferred columns. It keeps the
// descriptions and rules of the contract that the model has, and its spelling of
// each type that is not known to be wrong. It fails if no contract could be relied on.
func (s *Snapshot) DraftContract(ctx context.Context, m *Model) (*ContractDraft, error) {
	results, err := s.Check(ctx, m)
	if err != nil {
		return nil, err
	}
	r := review{Snapshot: s, model: m, def: m.Def, found: results[0].analysis}
	if err := r.draftable(); err != nil {
		return nil, err
	}
	draft, contract := &ContractDraft{Columns: len(r.found.output.Columns)}, &project.Contract{}
	earlier := map[string]project.ContractColumn{}
	if old := m.Def.Contract; old != nil {
		for _, column := range old.Columns {
			earlier[dialect.Fold(column.Name)] = column
			draft.keep(&r, column.Name)
		}
		contract.Rules = old.Rules
		contract.Rules.Required, contract.Rules.Protected = draft.keep(&r, old.Rules.Required...), draft.keep(&r, old.Rules.Protected...)
	}
	for _, column := range r.found.output.Columns {
		was := earlier[dialect.Fold(column.Name)]
		entry := project.ContractColumn{Name: column.Name, Type: was.Type, Nullable: !column.NotNull, Description: was.Description}
		if !isTyped(column.Type) {
			draft.Untyped = append(draft.Untyped, column.Name)
			if s.in.StrictContracts {
				entry.Type = "" // it would be an error
			}
		} else if was.Type == "" || !r.holds(was.Type, column) {
			entry.Type = s.contractType(column.Type)
		}
		contract.Columns = append(contract.Columns, entry)
	}
	draft.Text = contract.Format()
	return draft, nil
}

// keep returns the names that the model still outputs, and notes the others.
func (d *ContractDraft) keep(r *review, names ...string) (kept []string) {
	for _, name := range names {
		if !r.lacks(name) {
			kept = append(kept, name)
		} else if !hasName(d.Dropped, name) {
			d.Dropped = append(d.Dropped, name)
		}
	}
	return kept
}

func (r *review) draftable() error {
	// A contract that does not load is the thing to be replaced.
	inContract := func(d Diagnostic) bool { return d.At.File != nil && d.At.File.Path == r.def.ContractPath }
	if slices.ContainsFunc(queryErrors(r.model, r.found), func(d Diagnostic) bool { return !inContract(d) }) {
		return errors.New("it does not compile")
	}
	// A draft would give up each promise that the error leaves unknown.
	hasGaps := r.found.output.Open || slices.ContainsFunc(r.found.output.Columns, func(c check.Column) bool { return c.Type == nil })
	if hasGaps && r.def.Problems == nil && r.followsFault() {
		return errors.New("a model upstream does not compile")
	}
	if r.found.output.Open || len(r.found.output.Columns) == 0 {
		return errors.New("its columns are not all known; " + r.helpUnknown())
	}
	for i, column := range r.found.output.Columns {
		if r.index(column.Name) != i {
			return fmt.Errorf("it outputs `%s` twice", column.Name)
		}
	}
	return nil
}

// contractType spells a type for a contract: by its portable name, unless that would promise much less.
func (s *Snapshot) contractType(t *types.Type) string {
	spelling := t.String()
	switch view := s.portable(t); view.kind {
	case "", "Array", "Map", "Struct":
		return spelling
	case "Timestamp":
		if plain := strings.ToUpper(spelling); plain != "TIMESTAMP" && plain != "TIMESTAMP WITHOUT TIME ZONE" {
			return spelling
		}
		return view.kind
	default:
		return view.String()
	}
}
