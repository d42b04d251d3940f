package types

import (
	"strconv"
	"strings"

	"rockygo/internal/dialect"
)

// rule types a call whose result the engine works out from the arguments, so
// that its catalog has no answer, or a misleading one. A rule that leaves the
// call undecided hands it to the catalog.
type rule func(d *dialect.Dialect, args []Operand) (result *Type, decided bool)

func ruleFor(function string) rule {
	switch function {
	case "coalesce", "ifnull", "greatest", "least":
		return func(d *dialect.Dialect, args []Operand) (*Type, bool) { return Common(d, args...), true }
	case "grouping", "grouping_id":
		return func(*dialect.Dialect, []Operand) (*Type, bool) { return BigInt, true }
	case "try", "first", "last", "any_value", "arbitrary", "mode", "first_value", "last_value", "nth_value",
		"lag", "lead", "fill":
		return onFirst(sameType)
	case "min", "max":
		return onFirst(extreme(1))
	case "arg_min", "arg_max", "argmin", "argmax", "min_by", "max_by":
		return onFirst(extreme(2))
	case "median", "quantile_cont":
		return onFirst(interpolated)
	case "quantile", "quantile_disc":
		return onFirst(perFraction)
	case "histogram":
		return onFirst(func(t *Type, args []Operand) *Type { return only(len(args) == 1, mapOf(t, UBigInt)) })
	case "list_sort", "list_reverse_sort", "array_sort", "array_reverse_sort", "list_filter", "array_filter", "filter":
		return onFirst(func(t *Type, _ []Operand) *Type { return ListOf(t.Element()) })
	case "list_slice", "array_slice":
		return onFirst(func(t *Type, _ []Operand) *Type { return SliceOf(t) })
	case "list_transform", "array_transform", "list_apply", "array_apply", "apply":
		return onFirst(func(t *Type, args []Operand) *Type { return only(t.Element() != nil, ListOf(args[len(args)-1].Type)) })
	case "struct_extract", "union_extract":
		return onFirst(func(t *Type, args []Operand) *Type { return only(t.Fields() != nil, Subscript(t, args[len(args)-1])) })
	case "concat", "||", "list_concat", "list_cat", "array_concat", "array_cat":
		return concatenation(function)
	case "struct_pack", "row":
		return packed
	case "list_aggregate", "list_aggr", "array_aggregate", "array_aggr", "aggregate":
		return listAggregate
	case "date_part", "datepart":
		return datePart
	case "strptime", "try_strptime":
		return parsedTime
	case "regexp_extract", "regexp_extract_all":
		// Given a list of names, these return structs.
		return func(_ *dialect.Dialect, args []Operand) (*Type, bool) {
			return nil, len(args) > 2 && !args[2].Type.IsFlat()
		}
	}
	return nil
}

// onFirst makes a rule that depends on a known first argument.
func onFirst(result func(first *Type, args []Operand) *Type) rule {
	return func(_ *dialect.Dialect, args []Operand) (*Type, bool) {
		if len(args) == 0 || args[0].Type == nil || args[0].Type.kind == NullKind {
			return nil, true
		}
		return result(args[0].Type, args), true
	}
}

func only(holds bool, t *Type) *Type {
	if holds {
		return t
	}
	return nil
}

func sameType(t *Type, _ []Operand) *Type { return t }

// extreme types an aggregate that gives a list when a count follows its usual arguments.
func extreme(usual int) func(*Type, []Operand) *Type {
	return func(t *Type, args []Operand) *Type {
		if len(args) > usual {
			return ListOf(t)
		}
		return t
	}
}

func interpolated(t *Type, args []Operand) *Type {
	switch {
	case isInteger(t):
		t = Double
	case t.kind == Date.kind:
		t = Timestamp
	case !isPlain(t) || t.kind == Boolean.kind:
		return nil
	}
	return perFraction(t, args)
}

// perFraction gives one value for one fraction, and a list for a list of them.
func perFraction(t *Type, args []Operand) *Type {
	if len(args) < 2 || args[1].Type.IsFlat() {
		return t
	}
	return only(args[1].Type.Element() != nil, ListOf(t))
}

// concatenation joins lists into a list, blobs into a blob, and anything else into text.
func concatenation(function string) rule {
	return func(d *dialect.Dialect, args []Operand) (*Type, bool) {
		var elements []Operand
		blobs, texts := 0, 0
		for _, arg := range args {
			switch t := arg.Type; {
			case t.Kind() == NullKind && function == "||":
				return nil, true
			case t.Element() != nil:
				elements = append(elements, Operand{Type: t.Element()})
			case t.Equal(Blob):
				blobs++
			case t.Equal(Varchar) || isPlain(t):
				texts++
			}
		}
		switch {
		case len(elements) == len(args) && elements != nil:
			return ListOf(Common(d, elements...)), true
		case blobs == len(args) && function == "||":
			return Blob, true
		}
		return only(texts > 0 && elements == nil && (function == "||" || function == "concat"), Varchar), true
	}
}

func packed(d *dialect.Dialect, args []Operand) (*Type, bool) {
	fields := make([]Field, len(args))
	named := 0
	for i, arg := range args {
		if fields[i] = (Field{arg.Name, arg.Type}); arg.Name != "" {
			named++
		}
	}
	if named == 0 {
		return record(d, TupleKind, fields), true
	}
	return only(named == len(args), StructOf(d, fields)), true
}

func listAggregate(d *dialect.Dialect, args []Operand) (*Type, bool) {
	if len(args) < 2 || !args[1].isString() || args[0].Type.Element() == nil {
		return nil, true
	}
	name := dialect.Fold(args[1].Text)
	if function := d.Function(name); function == nil || function.Kind != dialect.Aggregate {
		return nil, true
	}
	return Call(d, name, append([]Operand{{Type: args[0].Type.Element()}}, args[2:]...)), true
}

// datePart is a whole number when the part is written out and has no fraction.
func datePart(_ *dialect.Dialect, args []Operand) (*Type, bool) {
	if len(args) != 2 || !args[0].isString() {
		return nil, true
	}
	switch dialect.Fold(args[0].Text) {
	case "epoch", "julian", "jd":
		return Double, true
	}
	return BigInt, true
}

// parsedTime takes its zone and its precision from the format.
func parsedTime(_ *dialect.Dialect, args []Operand) (*Type, bool) {
	if len(args) != 2 || !args[1].isString() || strings.Contains(args[1].Text, "%n") {
		return nil, true
	}
	if format := strings.ReplaceAll(args[1].Text, "%%", ""); strings.Contains(format, "%z") || strings.Contains(format, "%Z") {
		return TimestampTZ, true
	}
	return Timestamp, true
}

// Subscript returns the type of t[key].
func Subscript(t *Type, key Operand) *Type {
	switch t.Kind() {
	case ListKind, ArrayKind:
		return t.Element()
	case Varchar.kind:
		return t
	case MapKind, JSON.kind:
		return t.Field("")
	case TupleKind:
		if n, err := strconv.Atoi(key.Text); err == nil && 1 <= n && n <= len(t.fields) {
			return t.fields[n-1].Type
		}
	}
	return only(key.isString(), t.Field(key.Text))
}

// SliceOf returns the type of t[from:to].
func SliceOf(t *Type) *Type {
	if t.Equal(Varchar) {
		return t
	}
	return ListOf(t.Element())
}
