// Package types holds the warehouse's types and its rules for combining them.
//
// A nil *Type is unknown, and every rule gives nil rather than guess: a type
// that is stated is the engine's own. Types are immutable and bounded in size,
// so a query that doubles a struct at each step cannot exhaust memory.
package types

import (
	"fmt"
	"strings"
	"sync"

	"rockygo/internal/dialect"
)

// The kinds of type that have parameters, and of the literal NULL. Any other
// type's kind is its own name.
const (
	DecimalKind = "DECIMAL"
	ListKind    = "LIST"
	ArrayKind   = "ARRAY"
	MapKind     = "MAP"
	StructKind  = "STRUCT"
	TupleKind   = "TUPLE"
	UnionKind   = "UNION"
	EnumKind    = "ENUM"
	NullKind    = `"NULL"`
	// foreignKind marks a source's type that we can repeat but not reason about.
	foreignKind = "?"
)

const (
	maxWidth    = 38
	maxNesting  = 64
	maxSpelling = 1 << 16
)

// Type is a SQL type.
type Type struct {
	kind, spelling string
	width, scale   int     // of a decimal; width is also an array's size
	fields         []Field // the parts of a nested type
	nesting        int
}

// Field is one part of a nested type. Name is "" where parts have none.
type Field struct {
	Name string
	Type *Type
}

// The types that rules name.
var (
	Null        = scalar(NullKind)
	Boolean     = scalar("BOOLEAN")
	Integer     = scalar("INTEGER")
	BigInt      = scalar("BIGINT")
	UBigInt     = scalar("UBIGINT")
	HugeInt     = scalar("HUGEINT")
	Float       = scalar("FLOAT")
	Double      = scalar("DOUBLE")
	Varchar     = scalar("VARCHAR")
	Blob        = scalar("BLOB")
	JSON        = scalar("JSON")
	Date        = scalar("DATE")
	Time        = scalar("TIME")
	TimeTZ      = scalar("TIME WITH TIME ZONE")
	Timestamp   = scalar("TIMESTAMP")
	TimestampTZ = scalar("TIMESTAMP WITH TIME ZONE")
)

func scalar(name string) *Type { return &Type{kind: name, spelling: name} }

// Kind returns the type's name without its parameters, or "" if it is unknown.
func (t *Type) Kind() string {
	if t == nil {
		return ""
	}
	return t.kind
}

// String returns the warehouse's spelling, or "" if the type is unknown.
func (t *Type) String() string {
	if t == nil {
		return ""
	}
	return t.spelling
}

// Equal reports whether two types are the same, or both unknown.
func (t *Type) Equal(other *Type) bool { return t.String() == other.String() }

// IsFlat reports whether the type is known to hold no other values inside it.
func (t *Type) IsFlat() bool {
	return t != nil && t.fields == nil && t.kind != foreignKind && t.kind != "VARIANT"
}

// Element returns the element type of a list or array, and nil for any other.
func (t *Type) Element() *Type {
	if kind := t.Kind(); kind == ListKind || kind == ArrayKind {
		return t.fields[0].Type
	}
	return nil
}

// Fields returns the fields of a struct or the members of a union.
func (t *Type) Fields() []Field {
	if kind := t.Kind(); kind == StructKind || kind == UnionKind {
		return t.fields
	}
	return nil
}

// Field returns the type of t.name, where t is a struct, union, map or JSON.
func (t *Type) Field(name string) *Type {
	switch t.Kind() {
	case MapKind:
		return t.fields[1].Type
	case JSON.kind:
		return t
	}
	for _, field := range t.Fields() {
		if dialect.Fold(field.Name) == dialect.Fold(name) {
			return field.Type
		}
	}
	return nil
}

var decimals = sync.OnceValue(func() (all *[maxWidth + 1][maxWidth + 1]*Type) {
	all = new([maxWidth + 1][maxWidth + 1]*Type)
	for width := 1; width <= maxWidth; width++ {
		for scale := range width + 1 {
			all[width][scale] = &Type{kind: DecimalKind, spelling: fmt.Sprintf("DECIMAL(%d,%d)", width, scale), width: width, scale: scale}
		}
	}
	return all
})

func decimal(width, scale int) *Type {
	if scale < 0 || scale > width || width > maxWidth {
		return nil
	}
	return decimals()[width][scale]
}

// ListOf returns the type of a list.
func ListOf(element *Type) *Type {
	return nested(ListKind, element.String()+"[]", Field{Type: element})
}

func arrayOf(element *Type, size int) *Type {
	array := nested(ArrayKind, fmt.Sprintf("%s[%d]", element, size), Field{Type: element})
	if array != nil {
		array.width = size
	}
	return array
}

func mapOf(key, value *Type) *Type {
	return nested(MapKind, "MAP("+key.String()+", "+value.String()+")", Field{Type: key}, Field{Type: value})
}

// record returns a struct, tuple or union.
func record(d *dialect.Dialect, kind string, fields []Field) *Type {
	var spelling strings.Builder
	for i, field := range fields {
		if spelling.Len() > maxSpelling {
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
	return nested(kind, kind+"("+spelling.String()+")", fields...)
}

// StructOf returns the type of a struct.
func StructOf(d *dialect.Dialect, fields []Field) *Type { return record(d, StructKind, fields) }

// nested makes a type of parts. It is unknown if any part is, or if it is too large.
func nested(kind, spelling string, fields ...Field) *Type {
	t := &Type{kind: kind, spelling: spelling, fields: fields}
	for _, field := range fields {
		if field.Type == nil {
			return nil
		}
		t.nesting = max(t.nesting, field.Type.nesting+1)
	}
	if len(fields) == 0 || t.nesting > maxNesting || len(spelling) > maxSpelling {
		return nil
	}
	return t
}
