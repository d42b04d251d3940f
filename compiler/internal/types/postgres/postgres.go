// Package postgres types expressions as PostgreSQL does.
//
// It follows the "Type Conversion" chapter of the manual, over the generated
// catalog. A type's kind is its name without a modifier, and it is spelled as
// format_type spells a table's column. Enums, domains, composites and the types
// of extensions are foreign: nothing that touches one is ever refused.
package postgres

import (
	"strconv"
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// System returns Postgres's rules.
func System() types.System { return system{dialect.Postgres()} }

type system struct{ d *dialect.Dialect }

func (system) Basic(b types.Basic) *types.Type {
	return [...]*types.Type{types.BasicBoolean: boolean, types.BasicBigInt: bigint, types.BasicText: textType, types.BasicNull: null}[b]
}

func (system) ListOf(element *types.Type) *types.Type { return arrayOf(element) }

// RecordOf gives a type with no spelling: a table's row has the table's name for its type.
func (system) RecordOf(fields []types.Field) *types.Type {
	return types.Nested(types.StructKind, "", fields...)
}

func (system) Settle(t *types.Type) *types.Type {
	switch {
	case key(t) == unknown:
		return textType
	case t.String() == "":
		return nil
	}
	return t
}

func (system) Literal(x *syntax.Literal) types.Operand {
	switch x.Kind {
	case syntax.Null:
		return types.Operand{Type: null}
	case syntax.Boolean:
		return types.Operand{Type: boolean}
	case syntax.String:
		return types.Operand{Type: untyped, Literal: true, Text: x.Value}
	case syntax.Number:
		return types.Operand{Type: numberType(x.Value), Literal: true, Text: x.Value}
	}
	if strings.HasSuffix(x.Value, "'") { // B'101' or X'1f'
		return types.Operand{Type: named("bit")}
	}
	return types.Operand{}
}

func numberType(digits string) *types.Type {
	base := 10
	if strings.ContainsAny(digits, "xXoObB") {
		base = 0
	}
	switch n, err := strconv.ParseInt(digits, base, 64); {
	case err != nil:
		return numeric
	case n != int64(int32(n)):
		return bigint
	}
	return integer
}

// Niladic knows one word, which was a plain name until Postgres 16. The parser makes calls of the others.
func (system) Niladic(word string) (*types.Type, bool) {
	if word == "system_user" {
		return textType, true
	}
	return nil, false
}

func (system) Lambda(string, []types.Operand) []*types.Type { return nil }

func (s system) Condition(x types.Operand) *types.Misfit {
	switch from := key(x.Type); from {
	case opaque, "boolean":
		return nil
	case unknown:
		return readable(x, "boolean")
	}
	return &types.Misfit{Help: "compare it with something, as in `… <> 0` or `… IS NOT NULL`"}
}

// Cast calls safe whatever cannot give NULL. A cast that fails ends the
// query; only JSON's null and the time of an infinite timestamp become NULL.
func (s system) Cast(from types.Operand, to *types.Type) (bool, *types.Misfit) {
	source, target := key(from.Type), key(to)
	switch {
	case source == opaque || target == opaque:
		return false, nil
	case source == unknown:
		return true, readable(from, target)
	case !s.casts(source, target, dialect.ExplicitCast):
		return false, &types.Misfit{Help: castHelp(source, target)}
	}
	timeOfDay := strings.HasPrefix(source, "timestamp") && strings.HasPrefix(target, "time ")
	return !timeOfDay && (source != "jsonb" || target == source || s.category(target) == stringCategory), nil
}

func castHelp(source, target string) string {
	switch {
	case isNumber(source) && strings.HasPrefix(target, "timestamp"):
		return "for seconds since 1970, write `to_timestamp(…)`"
	case isNumber(target) && isTemporal(source):
		return "for seconds, write `extract(epoch FROM …)`"
	case source == "boolean" && isNumber(target), target == "boolean" && isNumber(source):
		return "cast it to integer first"
	case target == "json" || target == "jsonb":
		return "write `to_" + target + "(…)`"
	}
	return "if its text reads as " + target + ", cast it to text first"
}

func (s system) Subscript(t *types.Type, index types.Operand) (*types.Type, *types.Misfit) {
	var element *types.Type
	switch whole := key(t); {
	case whole == "jsonb":
		return t, nil
	case t.Element() != nil:
		element = t.Element()
	case whole == opaque:
		return nil, nil
	case s.d.Class(whole).Inner != "" && s.category(whole) != rangeCategory:
		element = named(s.d.Class(whole).Inner)
	default:
		return nil, notAnArray(t)
	}
	if position := key(index.Type); position != opaque && position != unknown && !s.casts(position, "integer", dialect.AssignmentCast) {
		return nil, &types.Misfit{Reason: "an array's subscript must be an integer, and this is " + index.Type.String(), At: index.X}
	}
	return element, readable(index, "integer")
}

func (s system) Slice(t *types.Type) (*types.Type, *types.Misfit) {
	switch whole := key(t); {
	case t.Element() != nil:
		return t, nil
	case whole == opaque || s.d.Class(whole).Inner != "":
		return nil, nil
	}
	return nil, notAnArray(t)
}

func notAnArray(t *types.Type) *types.Misfit {
	m := &types.Misfit{Reason: "this is " + t.String() + ", not an array"}
	switch key(t) {
	case "json", "jsonb":
		m.Help = "reach into JSON with `->`"
	case "text", "character varying", "character":
		m.Help = "take part of a text with `substring`"
	}
	return m
}

// Field reads (x).f as Postgres does: as a field, or else as f(x).
func (s system) Field(t *types.Type, name string) (*types.Type, *types.Misfit) {
	var fields []string
	for _, field := range t.Fields() {
		if field.Name == name {
			return field.Type, nil
		}
		fields = append(fields, field.Name)
	}
	// Its fields are not known, or it is a table's row, which a user's function may take.
	if key(t) == opaque || t.String() == "" {
		return nil, nil
	}
	result, m := s.Call(name, []types.Operand{{Type: t}})
	if m == nil || fields == nil {
		return result, nil
	}
	return nil, &types.Misfit{Reason: "this row has no field `" + name + "`", Help: nearestField(name, fields)}
}
