package types

import (
	"strconv"
	"strings"
	"sync"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
)

// spelled remembers Parse, since a few spellings serve most columns of a project.
var spelled sync.Map

// Parse reads a source column's type. One that the dialect does not define,
// such as a user's own, keeps its spelling and takes part in no rule.
func Parse(d *dialect.Dialect, spelling string) *Type {
	if spelling == "" {
		return nil
	}
	if !d.Exact {
		return &Type{kind: foreignKind, spelling: spelling}
	}
	if known, ok := spelled.Load(spelling); ok {
		return known.(*Type)
	}
	t := Of(d, syntax.ParseType(spelling, d))
	if t == nil {
		t = &Type{kind: foreignKind, spelling: spelling}
	}
	spelled.Store(spelling, t)
	return t
}

// Of returns the type that a written name means.
func Of(d *dialect.Dialect, name *syntax.TypeName) *Type {
	return build(d, name, func(string) *Type { return nil })
}

// build is Of, with a way to read the names that the dialect lacks.
func build(d *dialect.Dialect, name *syntax.TypeName, other func(string) *Type) *Type {
	if name == nil || !d.Exact {
		return nil
	}
	fields := make([]Field, len(name.Fields))
	for i, field := range name.Fields {
		fields[i] = Field{field.Name, build(d, field.Type, other)}
	}
	switch kind := d.TypeName(name.Name); {
	case name.Name == "[]" && name.Args == nil, kind == ListKind && len(fields) == 1:
		return ListOf(fields[0].Type)
	case name.Name == "[]":
		if size := argument(name, 0, 0); size > 0 {
			return arrayOf(fields[0].Type, size)
		}
		return nil
	case kind == MapKind && len(fields) == 2:
		return mapOf(fields[0].Type, fields[1].Type)
	case kind == StructKind, kind == TupleKind, kind == UnionKind:
		return record(d, kind, fields)
	case kind == "":
		return other(name.Name)
	default:
		return flat(kind, name)
	}
}

func flat(kind string, name *syntax.TypeName) *Type {
	switch kind {
	case ListKind, ArrayKind, MapKind:
		return nil
	case "NULL":
		return Null
	case DecimalKind:
		if name.Args == nil {
			return decimal(18, 3)
		}
		return decimal(argument(name, 0, 0), argument(name, 1, 0))
	case EnumKind:
		return enumOf(name.Args)
	case Float.kind:
		if argument(name, 0, 0) > 24 {
			return Double
		}
	case Timestamp.kind:
		return timestampOf(argument(name, 0, 6))
	}
	return scalar(kind)
}

// argument returns a numeric parameter, or absent. One that is no number is -1.
func argument(name *syntax.TypeName, i, absent int) int {
	if i >= len(name.Args) {
		return absent
	}
	if n, err := strconv.Atoi(name.Args[i]); err == nil {
		return n
	}
	return -1
}

func timestampOf(precision int) *Type {
	switch {
	case precision == 0:
		return scalar("TIMESTAMP_S")
	case precision <= 3:
		return scalar("TIMESTAMP_MS")
	case precision <= 6:
		return Timestamp
	}
	return scalar("TIMESTAMP_NS")
}

func enumOf(labels []string) *Type {
	if labels == nil {
		return nil
	}
	quoted := make([]string, len(labels))
	for i, label := range labels {
		quoted[i] = "'" + strings.ReplaceAll(label, "'", "''") + "'"
	}
	return &Type{kind: EnumKind, spelling: "ENUM(" + strings.Join(quoted, ", ") + ")"}
}

// OfNumber returns a numeric literal. Its digits have no underscores.
func OfNumber(digits string) Operand {
	unsigned := strings.TrimPrefix(digits, "-")
	whole, fraction, hasPoint := strings.Cut(unsigned, ".")
	switch width := len(whole) + len(fraction); {
	case strings.ContainsAny(digits, "eE"), hasPoint && width > maxWidth:
		return Operand{Type: Double}
	case hasPoint:
		return Operand{Type: decimal(width, len(fraction))}
	}
	literal := Operand{Literal: true, Text: digits}
	switch {
	case fits(digits, Integer.kind):
		literal.Type = Integer
	case fits(digits, BigInt.kind):
		literal.Type = BigInt
	case len(unsigned) <= maxWidth:
		literal.Type = HugeInt
	default:
		return Operand{}
	}
	return literal
}
