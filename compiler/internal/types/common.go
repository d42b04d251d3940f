package types

import (
	"strconv"

	"rockygo/internal/dialect"
)

func (o Operand) isString() bool  { return o.Literal && o.Type.Kind() == Varchar.kind }
func (o Operand) isInteger() bool { return o.Literal && !o.isString() }

// integer describes an integer type.
type integer struct {
	bits, digits int
	unsigned     bool
}

var integers = map[string]integer{
	"TINYINT": {8, 3, false}, "SMALLINT": {16, 5, false}, "INTEGER": {32, 10, false},
	"BIGINT": {64, 19, false}, "HUGEINT": {128, maxWidth, false},
	"UTINYINT": {8, 3, true}, "USMALLINT": {16, 5, true}, "UINTEGER": {32, 10, true},
	"UBIGINT": {64, 20, true}, "UHUGEINT": {128, maxWidth, true},
}

func isInteger(t *Type) bool { return integers[t.Kind()].bits > 0 }

func isFloat(t *Type) bool { return t.Kind() == Float.kind || t.Kind() == Double.kind }

// fits reports whether an integer literal is a value of an integer type.
func fits(digits, kind string) bool {
	var err error
	switch to := integers[kind]; {
	case to.bits == 0:
		return false
	case to.bits > 64:
		return !to.unsigned || digits[0] != '-'
	case to.unsigned:
		_, err = strconv.ParseUint(digits, 10, to.bits)
	default:
		_, err = strconv.ParseInt(digits, 10, to.bits)
	}
	return err == nil
}

// asDecimal returns the decimal that holds every value of an exact number type, or nil.
func asDecimal(t *Type) *Type {
	if t.Kind() == DecimalKind {
		return t
	}
	return decimal(integers[t.Kind()].digits, 0)
}

// Common returns the type in which values meet, as in CASE, COALESCE or a list.
func Common(d *dialect.Dialect, operands ...Operand) *Type {
	met := Operand{Type: Null}
	for i, next := range operands {
		switch {
		case next.Type == nil:
			return nil
		case i == 0:
			met = next
		case met.isString() && next.Type.kind != NullKind, met.isInteger() && !next.Literal && fits(met.Text, next.Type.kind):
			met = Operand{Type: next.Type}
		case next.isString() && met.Type.kind != NullKind, next.isInteger() && !met.Literal && fits(next.Text, met.Type.kind):
			met = Operand{Type: met.Type}
		default:
			if met = (Operand{Type: join(d, met.Type, next.Type)}); met.Type == nil {
				return nil
			}
		}
	}
	return met.Type
}

// Union returns the type of a column of a set operation, which may fall back on text.
func Union(d *dialect.Dialect, a, b *Type) *Type {
	if joined := join(d, a, b); joined != nil {
		return joined
	}
	if a.Equal(Varchar) && isPlain(b) || b.Equal(Varchar) && isPlain(a) {
		return Varchar
	}
	return nil
}

// isPlain reports whether t is a number, a boolean or a point in time.
func isPlain(t *Type) bool {
	switch t.Kind() {
	case Boolean.kind, DecimalKind, Date.kind, Time.kind, Timestamp.kind, TimestampTZ.kind:
		return true
	}
	return isInteger(t) || isFloat(t)
}

// join returns the narrowest type that both convert to without being asked.
func join(d *dialect.Dialect, a, b *Type) *Type {
	switch {
	case a == nil || b == nil:
		return nil
	case a.Equal(b), b.kind == NullKind:
		return a
	case a.kind == NullKind:
		return b
	case a.kind == DecimalKind:
		return joinDecimal(a, b)
	case b.kind == DecimalKind:
		return joinDecimal(b, a)
	case a.kind == ListKind && b.kind == ListKind:
		return ListOf(join(d, a.Element(), b.Element()))
	case a.kind == MapKind && b.kind == MapKind:
		return mapOf(join(d, a.fields[0].Type, b.fields[0].Type), join(d, a.fields[1].Type, b.fields[1].Type))
	case a.kind == StructKind && b.kind == StructKind:
		return joinStructs(d, a, b)
	}
	return Parse(d, d.CommonType(a.kind, b.kind))
}

func joinDecimal(a, other *Type) *Type {
	b := asDecimal(other)
	switch {
	case isFloat(other):
		return other
	case b == nil:
		return nil
	}
	whole, scale := max(a.width-a.scale, b.width-b.scale), max(a.scale, b.scale)
	if whole+scale > maxWidth && other.kind == DecimalKind {
		scale = maxWidth - whole
	}
	return decimal(min(whole+scale, maxWidth), scale)
}

// joinStructs handles structs with the same fields in the same order.
func joinStructs(d *dialect.Dialect, a, b *Type) *Type {
	if len(a.fields) != len(b.fields) {
		return nil
	}
	fields := make([]Field, len(a.fields))
	for i, field := range a.fields {
		if field.Name != b.fields[i].Name {
			return nil
		}
		fields[i] = Field{field.Name, join(d, field.Type, b.fields[i].Type)}
	}
	return StructOf(d, fields)
}

// CastCannotFail reports whether every value of one type converts to the other.
func CastCannotFail(d *dialect.Dialect, from, to *Type) bool {
	switch {
	case from == nil || to == nil:
		return false
	case from.Equal(to):
		return true
	case !isPlain(from) && from.kind != "UUID":
		return false
	case to.kind == Date.kind:
		return from.Equal(Timestamp) || from.Equal(TimestampTZ)
	}
	return to.Equal(Varchar) || isPlain(to) && to.Equal(join(d, from, to))
}
