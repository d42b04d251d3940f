package postgres

import (
	"slices"
	"strings"

	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// The categories of pg_type that rules name.
const (
	arrayCategory  = 'A'
	pseudoCategory = 'P'
	rangeCategory  = 'R'
	stringCategory = 'S'
)

func (s system) category(name string) byte {
	if isArray(name) && name != "record[]" {
		return arrayCategory
	}
	return s.d.Class(strings.TrimSuffix(name, "[]")).Category
}

func isArray(name string) bool { return strings.HasSuffix(name, "[]") }

// casts reports whether one type becomes another in a context.
func (s system) casts(from, to string, context dialect.CastContext) bool {
	if from == to {
		return true
	}
	if listed := s.d.Cast(from, to); listed != dialect.NoCast {
		return listed >= context
	}
	if isArray(from) && isArray(to) {
		return s.casts(from[:len(from)-2], to[:len(to)-2], context)
	}
	// Any type can be printed as a string, and read from one on request.
	return context <= dialect.AssignmentCast && s.category(to) == stringCategory ||
		context == dialect.ExplicitCast && s.category(from) == stringCategory
}

func (s system) coerces(from, to string) bool {
	return from == unknown || s.casts(from, to, dialect.ImplicitCast)
}

// commonKey chooses the type in which values meet: the first, unless a later
// one of its category can hold it and it is not the category's preferred type.
func (s system) commonKey(names []string) (common string, exists bool) {
	common = unknown
	for _, name := range names {
		switch {
		case name == unknown || name == common:
		case common == unknown:
			common = name
		case s.category(name) != s.category(common):
			return opaque, false
		case !s.d.Class(common).Preferred && s.coerces(common, name) && !s.coerces(name, common):
			common = name
		}
	}
	if common == unknown {
		return "text", true
	}
	return common, !slices.ContainsFunc(names, func(name string) bool { return !s.coerces(name, common) })
}

func (s system) Common(operands ...types.Operand) (*types.Type, *types.Misfit) {
	names := keys(operands)
	if len(names) == 0 || slices.Contains(names, opaque) {
		return sharedType(operands), nil
	}
	common, exists := s.commonKey(names)
	if !exists {
		return nil, &types.Misfit{Help: "cast them to one type"}
	}
	for _, operand := range operands {
		if m := readable(operand, common); m != nil {
			return nil, m
		}
	}
	if shared := sharedType(operands); key(shared) == common {
		return shared, nil
	}
	if strings.HasPrefix(common, record) { // perhaps a table's row
		return nil, nil
	}
	return named(common), nil
}

// sharedType returns the type, modifier included, that all operands have, or nil.
func sharedType(operands []types.Operand) *types.Type {
	if len(operands) == 0 {
		return nil
	}
	first := operands[0].Type
	for _, other := range operands[1:] {
		if !other.Type.Equal(first) {
			return nil
		}
	}
	// Rows that are spelled alike may have different fields.
	if len(operands) > 1 && strings.HasPrefix(key(first), record) {
		return named(first.String())
	}
	return first
}

func (s system) Union(left, right *types.Type) (*types.Type, *types.Misfit) {
	return s.Common(types.Operand{Type: left}, types.Operand{Type: right})
}
