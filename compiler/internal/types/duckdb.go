package types

import (
	"slices"
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
)

// DuckDB returns DuckDB's rules.
func DuckDB() System { return duck{dialect.DuckDB()} }

type duck struct{ d *dialect.Dialect }

func (s duck) Parse(spelling string) *Type    { return Parse(s.d, spelling) }
func (s duck) Of(name *syntax.TypeName) *Type { return Of(s.d, name) }
func (duck) Basic(b Basic) *Type              { return [...]*Type{Boolean, BigInt, Varchar, Null}[b] }
func (duck) ListOf(element *Type) *Type       { return ListOf(element) }
func (s duck) RecordOf(fields []Field) *Type  { return StructOf(s.d, fields) }
func (duck) Settle(t *Type) *Type             { return t }

func (duck) Literal(x *syntax.Literal) Operand {
	switch x.Kind {
	case syntax.Null:
		return Operand{Type: Null}
	case syntax.Boolean:
		return Operand{Type: Boolean}
	case syntax.Number:
		return OfNumber(x.Value)
	case syntax.String:
		return Operand{Type: Varchar, Literal: true, Text: x.Value}
	}
	return Operand{}
}

var niladic = map[string]*Type{
	"current_date": Date, "current_time": TimeTZ, "current_timestamp": TimestampTZ,
	"localtime": Time, "localtimestamp": Timestamp,
	"current_catalog": Varchar, "current_schema": Varchar, "current_role": Varchar,
	"current_user": Varchar, "session_user": Varchar, "user": Varchar,
}

func (duck) Niladic(word string) (*Type, bool) {
	t, ok := niladic[word]
	return t, ok
}

func (s duck) Call(name string, args []Operand) (*Type, *Misfit) {
	args = slices.Clone(args)
	for i, arg := range args {
		if column, ok := arg.X.(*syntax.Name); ok && name == "struct_pack" && arg.Name == "" {
			args[i].Name = column.Parts[len(column.Parts)-1].Name
		}
	}
	if last := len(args) - 1; last >= 0 && args[last].Sorted {
		name, args = strings.Replace(name, "percentile_", "quantile_", 1), append(args[last:], args[:last]...)
	}
	switch name {
	case "~", "!~", "~*", "!~*":
		if len(args) == 2 {
			return Boolean, nil
		}
	case "->":
		name = "json_extract"
	case "!":
		name = "factorial"
	}
	return Call(s.d, name, args), nil
}

func (s duck) Nulls(name string, args []Operand) NullRule {
	rule := [...]NullRule{MayBeNull, NeverNull, NullIfAnyIs, NullIfAllAre, NullIfEmpty}[s.d.NullRule(name)]
	if rule == NullIfAnyIs && slices.ContainsFunc(args, func(arg Operand) bool { return arg.Type.Equal(JSON) || arg.Type.Kind() == "VARIANT" }) {
		return MayBeNull
	}
	return rule
}

func (duck) Lambda(name string, args []Operand) []*Type {
	if strings.HasSuffix(name, "reduce") {
		return nil
	}
	return []*Type{args[0].Type.Element(), BigInt}
}

func (duck) Field(t *Type, name string) (*Type, *Misfit) { return t.Field(name), nil }

func (s duck) Table(name string, args []Operand) ([]Field, *Misfit) {
	switch {
	case name == "unnest" && len(args) == 1:
		return []Field{{name, args[0].Type.Element()}}, nil
	case name == "range", name == "generate_series":
		return []Field{{name, Call(s.d, name, args).Element()}}, nil
	}
	return nil, nil
}

func (duck) Compare(string, Operand, Operand) *Misfit { return nil }
func (duck) Condition(Operand) *Misfit                { return nil }

func (s duck) Cast(from Operand, to *Type) (bool, *Misfit) {
	return CastCannotFail(s.d, from.Type, to), nil
}
func (s duck) Common(operands ...Operand) (*Type, *Misfit) { return Common(s.d, operands...), nil }
func (s duck) Union(left, right *Type) (*Type, *Misfit)    { return Union(s.d, left, right), nil }
func (duck) Subscript(t *Type, key Operand) (*Type, *Misfit) {
	return Subscript(t, key), nil
}
func (duck) Slice(t *Type) (*Type, *Misfit) { return SliceOf(t), nil }
