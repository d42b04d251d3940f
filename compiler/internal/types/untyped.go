package types

import (
	"strings"

	"rockygo/compiler/internal/syntax"
)

// Untyped is the System of a warehouse whose rules are not known. It repeats
// the types of sources and infers none. It doubts only what the names of those
// types make plain: text or a date where a number belongs.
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
func (Untyped) Table(string, []Operand) ([]Field, *Misfit) { return nil, nil }
func (Untyped) Condition(Operand) *Misfit                  { return nil }
func (Untyped) Cast(Operand, *Type) (bool, *Misfit)        { return false, nil }
func (Untyped) Common(...Operand) (*Type, *Misfit)         { return nil, nil }
func (Untyped) Subscript(*Type, Operand) (*Type, *Misfit)  { return nil, nil }
func (Untyped) Slice(*Type) (*Type, *Misfit)               { return nil, nil }
func (Untyped) Field(*Type, string) (*Type, *Misfit)       { return nil, nil }
func (Untyped) Lambda(string, []Operand) []*Type           { return nil }

func (Untyped) Call(name string, args []Operand) (*Type, *Misfit) {
	if (name == "sum" || name == "avg") && len(args) == 1 && args[0].Type != nil && familyOf(args[0]) == textFamily {
		return nil, &Misfit{Kind: Doubtful, Reason: "`" + name + "` needs numbers, and this is " + args[0].Type.String(), Help: "cast the text to a number"}
	}
	return nil, nil
}

func (Untyped) Compare(_ string, left, right Operand) *Misfit {
	a, b := familyOf(left), familyOf(right)
	if a == numberFamily {
		a, b, left = b, a, right
	}
	if b != numberFamily || a != textFamily && a != dateFamily {
		return nil
	}
	return &Misfit{Kind: Doubtful, Reason: left.Type.String() + " is compared with a number", Help: "cast one side, so that both have one type"}
}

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

type family uint8

const (
	otherFamily family = iota
	numberFamily
	textFamily
	dateFamily
)

// familyOf goes by the names that warehouses share for their types.
func familyOf(o Operand) family {
	if literal, ok := o.X.(*syntax.Literal); ok && literal.Kind == syntax.Number {
		return numberFamily
	}
	name, parameters, _ := strings.Cut(o.Type.String(), "(")
	if strings.Contains(parameters, "[") {
		return otherFamily
	}
	switch strings.ToUpper(name) {
	case "TINYINT", "SMALLINT", "INT", "INTEGER", "BIGINT", "INT64", "NUMBER", "NUMERIC", "DECIMAL", "FLOAT", "FLOAT64", "REAL", "DOUBLE":
		return numberFamily
	case "STRING", "TEXT", "VARCHAR", "NVARCHAR", "CHAR":
		return textFamily
	case "DATE", "DATETIME", "TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ":
		return dateFamily
	}
	return otherFamily
}
