// Package types holds a warehouse's types, and System, the rules of typing that
// each engine's own package implements.
//
// A nil *Type is unknown, and every rule gives nil rather than guess: a type
// that is stated is the engine's own. Types are immutable and bounded in size,
// so a query that doubles a struct at each step cannot exhaust memory.
package types

import "rockygo/internal/dialect"

// The kinds of type that have parameters or parts, and of the literal NULL. Any
// other type's kind is its own name.
const (
	DecimalKind = "DECIMAL"
	ListKind    = "LIST"
	ArrayKind   = "ARRAY"
	MapKind     = "MAP"
	StructKind  = "STRUCT"
	TupleKind   = "TUPLE"
	UnionKind   = "UNION"
	EnumKind    = "ENUM"
	JSONKind    = "JSON"
	VariantKind = "VARIANT"
	NullKind    = `"NULL"`
	// foreignKind marks a source's type that we can repeat but not reason about.
	foreignKind = "?"
)

const (
	maxNesting = 64
	// MaxSpelling bounds the bytes in which a type is spelled.
	MaxSpelling = 1 << 16
)

// Type is a SQL type.
type Type struct {
	kind, spelling string
	width, scale   int     // of a decimal; width is also an array's size, or an enum's
	fields         []Field // the parts of a nested type
	nesting        int
}

// Field is one part of a nested type. Name is "" where parts have none.
type Field struct {
	Name string
	Type *Type
}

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
	return t != nil && t.fields == nil && t.kind != foreignKind && t.kind != VariantKind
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

// Field returns the type of t.name, where t is a struct, union, map, JSON or variant.
func (t *Type) Field(name string) *Type {
	switch t.Kind() {
	case MapKind:
		return t.fields[1].Type
	case JSONKind, VariantKind:
		return t
	}
	for _, field := range t.Fields() {
		if dialect.Fold(field.Name) == dialect.Fold(name) {
			return field.Type
		}
	}
	return nil
}

// Parts returns every part of a nested type, named or not.
func (t *Type) Parts() []Field {
	if t == nil {
		return nil
	}
	return t.fields
}

// New returns a type that holds no other. Width and scale are 0 where it has none.
func New(kind, spelling string, width, scale int) *Type {
	return &Type{kind: kind, spelling: spelling, width: width, scale: scale}
}

// Foreign returns a type that can be repeated but not reasoned about.
func Foreign(spelling string) *Type { return &Type{kind: foreignKind, spelling: spelling} }

// IsKnown reports whether rules may be applied to the type.
func (t *Type) IsKnown() bool { return t != nil && t.kind != foreignKind }

// Size returns a type's width and scale, or 0.
func (t *Type) Size() (width, scale int) { return t.width, t.scale }

// Nested returns a type of parts. It is unknown if any part is, or if it is too large.
func Nested(kind, spelling string, fields ...Field) *Type {
	t := &Type{kind: kind, spelling: spelling, fields: fields}
	for _, field := range fields {
		if field.Type == nil {
			return nil
		}
		t.nesting = max(t.nesting, field.Type.nesting+1)
	}
	if len(fields) == 0 || t.nesting > maxNesting || len(spelling) > MaxSpelling {
		return nil
	}
	return t
}

// Array returns the type of arrays of one size.
func Array(spelling string, element *Type, size int) *Type {
	array := Nested(ArrayKind, spelling, Field{Type: element})
	if array != nil {
		array.width = size
	}
	return array
}
