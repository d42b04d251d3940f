package types

import "rockygo/compiler/internal/syntax"

// Untyped is the System of a warehouse whose rules are not known. It repeats
// the types of sources, infers none and refuses nothing.
type Untyped struct{}

var _ System = Untyped{}

//revive:disable:exported These are documented on System.

func (Untyped) Parse(spelling string) *Type {
	if spelling == "" {
		return nil
	}
	return Foreign(spelling)
}

func (Untyped) Niladic(word string) (*Type, bool) {
	switch word {
	case "current_date", "current_time", "current_timestamp", "localtime", "localtimestamp",
		"current_catalog", "current_schema", "current_role", "current_user", "session_user", "user":
		return nil, true
	}
	return nil, false
}

func (Untyped) Of(*syntax.TypeName) *Type                  { return nil }
func (Untyped) Basic(Basic) *Type                          { return nil }
func (Untyped) ListOf(*Type) *Type                         { return nil }
func (Untyped) RecordOf([]Field) *Type                     { return nil }
func (Untyped) Literal(*syntax.Literal) Operand            { return Operand{} }
func (Untyped) Settle(t *Type) *Type                       { return t }
func (Untyped) Call(string, []Operand) (*Type, *Misfit)    { return nil, nil }
func (Untyped) Table(string, []Operand) ([]Field, *Misfit) { return nil, nil }
func (Untyped) Compare(string, Operand, Operand) *Misfit   { return nil }
func (Untyped) Condition(Operand) *Misfit                  { return nil }
func (Untyped) Cast(Operand, *Type) (bool, *Misfit)        { return false, nil }
func (Untyped) Common(...Operand) (*Type, *Misfit)         { return nil, nil }
func (Untyped) Subscript(*Type, Operand) (*Type, *Misfit)  { return nil, nil }
func (Untyped) Slice(*Type) (*Type, *Misfit)               { return nil, nil }

func (Untyped) Field(*Type, string) (*Type, *Misfit) { return nil, nil }
func (Untyped) Lambda(string, []Operand) []*Type     { return nil }

// Nulls knows only what holds in every warehouse.
func (Untyped) Nulls(name string, _ []Operand) NullRule {
	switch name {
	case "count", "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "now", "current_date", "random", "pi":
		return NeverNull
	case "coalesce":
		return NullIfAllAre
	}
	return MayBeNull
}

func (Untyped) Union(left, right *Type) (*Type, *Misfit) {
	if left.Equal(right) {
		return left, nil
	}
	return nil, nil
}
