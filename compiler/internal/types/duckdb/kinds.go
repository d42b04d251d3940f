package duckdb

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// The types that rules name.
var (
	null          = scalar(types.NullKind)
	boolean       = scalar("BOOLEAN")
	integer       = scalar("INTEGER")
	bigInt        = scalar("BIGINT")
	uBigInt       = scalar("UBIGINT")
	hugeInt       = scalar("HUGEINT")
	uHugeInt      = scalar("UHUGEINT")
	bigNum        = scalar("BIGNUM")
	float         = scalar("FLOAT")
	double        = scalar("DOUBLE")
	varchar       = scalar("VARCHAR")
	blob          = scalar("BLOB")
	jsonType      = scalar(types.JSONKind)
	variant       = scalar(types.VariantKind)
	date          = scalar("DATE")
	timeOfDay     = scalar("TIME")
	timeTZ        = scalar("TIME WITH TIME ZONE")
	timestamp     = scalar("TIMESTAMP")
	timestampNS   = scalar("TIMESTAMP_NS")
	timestampTZ   = scalar("TIMESTAMP WITH TIME ZONE")
	timestampTZNS = scalar("TIMESTAMPTZ_NS")
	interval      = scalar("INTERVAL")
)

func scalar(name string) *types.Type { return types.New(name, name, 0, 0) }

func is(t, other *types.Type) bool { return t.Kind() == other.Kind() }

// integerSize describes an integer type. bits is 0 for any other.
type integerSize struct {
	bits, digits int
	unsigned     bool
}

func sizeOf(kind string) integerSize {
	signed, unsigned := strings.CutPrefix(kind, "U")
	switch signed {
	case "TINYINT":
		return integerSize{8, 3, unsigned}
	case "SMALLINT":
		return integerSize{16, 5, unsigned}
	case "INTEGER":
		return integerSize{32, 10, unsigned}
	case "HUGEINT":
		return integerSize{128, maxWidth, unsigned}
	case "BIGINT":
		if unsigned {
			return integerSize{64, 20, true}
		}
		return integerSize{64, 19, false}
	}
	return integerSize{}
}

// fits reports whether an integer literal is a value of an integer type.
func fits(digits, kind string) bool {
	var err error
	switch to := sizeOf(kind); {
	case to.bits == 0:
		return false
	case to.bits > 64 && len(digits) < maxWidth:
		return !to.unsigned || digits[0] != '-'
	case to.bits > 64:
		return fitsHuge(digits, to.unsigned)
	case to.unsigned:
		_, err = strconv.ParseUint(digits, 10, to.bits)
	default:
		_, err = strconv.ParseInt(digits, 10, to.bits)
	}
	return err == nil
}

func isInteger(t *types.Type) bool { return sizeOf(t.Kind()).bits > 0 }
func isFloat(t *types.Type) bool   { return is(t, float) || is(t, double) }
func isDecimal(t *types.Type) bool { return t.Kind() == types.DecimalKind }
func isNumber(t *types.Type) bool  { return isInteger(t) || isFloat(t) || isDecimal(t) }
func isList(t *types.Type) bool    { return t.Element() != nil }
func isRow(t *types.Type) bool     { return t.Kind() == types.StructKind || t.Kind() == types.TupleKind }

// isInstant reports whether t is a date or any timestamp.
func isInstant(t *types.Type) bool { return is(t, date) || strings.HasPrefix(t.Kind(), "TIMESTAMP") }

// isClock reports whether t is any time of day.
func isClock(t *types.Type) bool { return strings.HasPrefix(t.Kind(), "TIME") && !isInstant(t) }

// isDynamic reports whether t's values carry types of their own, among them a null that is not NULL.
func isDynamic(t *types.Type) bool {
	return is(t, jsonType) || is(t, variant) || t.Kind() == types.UnionKind
}

// holds reports whether t, or any part of it, passes a test.
func holds(t *types.Type, test func(*types.Type) bool) bool {
	for _, part := range t.Parts() {
		if holds(part.Type, test) {
			return true
		}
	}
	return test(t)
}

// isKnown reports whether rules apply to t and to all of its parts.
func isKnown(t *types.Type) bool {
	return !holds(t, func(t *types.Type) bool { return !t.IsKnown() })
}

// only returns t if a condition holds, and otherwise the unknown type.
func only(condition bool, t *types.Type) *types.Type {
	if condition {
		return t
	}
	return nil
}

const maxWidth = 38

var decimals = sync.OnceValue(func() (all *[maxWidth + 1][maxWidth + 1]*types.Type) {
	all = new([maxWidth + 1][maxWidth + 1]*types.Type)
	for width := 1; width <= maxWidth; width++ {
		for scale := range width + 1 {
			all[width][scale] = types.New(types.DecimalKind, fmt.Sprintf("DECIMAL(%d,%d)", width, scale), width, scale)
		}
	}
	return all
})

func decimal(width, scale int) *types.Type {
	if scale < 0 || scale > width || width > maxWidth {
		return nil
	}
	return decimals()[width][scale]
}

func listOf(element *types.Type) *types.Type {
	return types.Nested(types.ListKind, element.String()+"[]", types.Field{Type: element})
}

func arrayOf(element *types.Type, size int) *types.Type {
	return types.Array(fmt.Sprintf("%s[%d]", element, size), element, size)
}

func mapOf(key, value *types.Type) *types.Type {
	return types.Nested(types.MapKind, "MAP("+key.String()+", "+value.String()+")", types.Field{Type: key}, types.Field{Type: value})
}

// record returns a struct, tuple or union.
func record(kind string, fields []types.Field) *types.Type {
	d := dialect.DuckDB()
	var spelling strings.Builder
	for i, field := range fields {
		if spelling.Len() > types.MaxSpelling {
			return nil
		}
		if i > 0 {
			spelling.WriteString(", ")
		}
		switch name := field.Name; {
		case name == "":
		case dialect.IsPlain(name) && d.Keyword(dialect.Fold(name)) == dialect.NotKeyword:
			spelling.WriteString(name + " ")
		default:
			spelling.WriteString(d.Quoted(name) + " ")
		}
		spelling.WriteString(field.Type.String())
	}
	return types.Nested(kind, kind+"("+spelling.String()+")", fields...)
}

// withParts returns a nested type of t's kind, and size, with other parts.
func withParts(t *types.Type, parts []types.Field) *types.Type {
	switch t.Kind() {
	case types.ListKind:
		return listOf(parts[0].Type)
	case types.ArrayKind:
		size, _ := t.Size()
		return arrayOf(parts[0].Type, size)
	case types.MapKind:
		return mapOf(parts[0].Type, parts[1].Type)
	}
	return record(t.Kind(), parts)
}

// mapParts returns a nested type with each of its parts changed.
func mapParts(t *types.Type, change func(*types.Type) *types.Type) *types.Type {
	parts := make([]types.Field, len(t.Parts()))
	for i, part := range t.Parts() {
		parts[i] = types.Field{Name: part.Name, Type: change(part.Type)}
	}
	return withParts(t, parts)
}

func enumOf(labels []string) *types.Type {
	if labels == nil {
		return nil
	}
	quoted := make([]string, len(labels))
	for i, label := range labels {
		quoted[i] = "'" + strings.ReplaceAll(label, "'", "''") + "'"
	}
	return types.New(types.EnumKind, "ENUM("+strings.Join(quoted, ", ")+")", len(labels), 0)
}
