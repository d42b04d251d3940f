// Package strategy decides what building a model takes.
//
// A strategy says what to do and leaves the SQL to a warehouse.Speller, so
// nothing here knows one warehouse from another. Settings that would change
// what is built, and that no strategy here honours, are refused by name.
package strategy

import (
	"cmp"
	"fmt"

	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

// Work is one build of one model.
type Work struct {
	Target   warehouse.Name
	Query    string
	Existing warehouse.Kind // of the target; "" if it is absent, or nobody looked
}

// Strategy is how one model is built.
type Strategy interface {
	// Statements returns what to send, as one transaction.
	Statements(spell warehouse.Speller, work Work) ([]string, error)
	// Note says how the statements depend on what is in the warehouse, or is "".
	Note() string
}

var kindMadeBy = map[string]warehouse.Kind{project.FullRefresh: warehouse.Table, project.View: warehouse.View}

// For returns a model's strategy, or an error that points at the setting that
// this release cannot honour.
func For(m *project.Model) (Strategy, error) {
	unsupported := func(what string, keys ...string) error {
		return fmt.Errorf("%s: %s is not supported by this release", m.Where(keys...), what)
	}
	extras := cmp.Or(m.Extras, &project.Extras{})
	kind, known := kindMadeBy[m.Strategy.Type]
	switch {
	case !known:
		return nil, fmt.Errorf("%w, which builds full_refresh and view models", unsupported("the strategy "+m.Strategy.Type, "strategy", "type"))
	case len(extras.SurrogateKeys) > 0:
		return nil, unsupported("[[surrogate_key]]", "surrogate_key")
	case extras.Format != "" && extras.Format != string(kind):
		return nil, unsupported(fmt.Sprintf("format = %q on a %s model", extras.Format, m.Strategy.Type), "format")
	}
	return replace{kind: kind, mayDrop: warehouse.Kind(extras.DropExistingKind)}, nil
}

// replace makes the target anew on every run.
type replace struct {
	kind    warehouse.Kind
	mayDrop warehouse.Kind // the other kind, if the model may take its place
}

func (r replace) Statements(spell warehouse.Speller, work Work) ([]string, error) {
	statements := spell.Replace(r.kind, work.Target, work.Query)
	switch work.Existing {
	case "", r.kind:
		return statements, nil
	case r.mayDrop:
		return append([]string{spell.Drop(work.Existing, work.Target)}, statements...), nil
	default:
		return nil, fmt.Errorf("%s is a %s, and the model makes a %s; drop it, or set drop_existing_kind = %q on the model",
			work.Target, work.Existing, r.kind, work.Existing)
	}
}

func (r replace) Note() string {
	if r.mayDrop == "" || r.mayDrop == r.kind {
		return ""
	}
	return fmt.Sprintf("if the target is a %s, a run drops it first, in the same transaction", r.mayDrop)
}
