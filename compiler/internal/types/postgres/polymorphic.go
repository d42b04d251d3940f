package postgres

import (
	"slices"
	"strings"
)

const anyType = `"any"`

func isPolymorphic(param string) bool { return strings.HasPrefix(param, "any") }

// family is what one call makes of a set of polymorphic types. Those named
// anycompatible… meet in a common type; the others must agree exactly.
type family struct {
	used                      bool
	element, span, multirange string
	// elements are the types that the arguments give for the element.
	elements []string
	nonArray bool
}

// binding holds the plain family and then the compatible one.
type binding [2]family

// of splits a polymorphic type into its family and its shape, such as "array".
func (b *binding) of(param string) (*family, string) {
	if shape, ok := strings.CutPrefix(param, "anycompatible"); ok {
		return &b[1], shape
	}
	return &b[0], strings.TrimPrefix(param, "any")
}

// bind reports whether arguments can be given to parameters, and what they make of the polymorphic ones.
func (s system) bind(args, params []string) (b binding, fits bool) {
	for i, param := range params {
		switch arg := args[i]; {
		case isPolymorphic(param):
			if f, shape := b.of(param); !s.observe(f, shape, arg) {
				return b, false
			}
		case param != anyType && arg != opaque && !s.coerces(arg, param):
			return b, false
		}
	}
	exact, compatible := &b[0], &b[1]
	for _, element := range exact.elements {
		if !agree(&exact.element, element) {
			return b, false
		}
	}
	if compatible.used {
		if compatible.element, fits = s.commonKey(compatible.elements); !fits {
			return b, false
		}
	}
	return b, !slices.ContainsFunc(b[:], func(f family) bool {
		return f.nonArray && isArray(f.element) || f.span != "" && s.d.Class(f.span).Inner != f.element
	})
}

// observe takes in one argument, and reports whether it has the shape.
func (s system) observe(f *family, shape, arg string) bool {
	f.used, f.nonArray = true, f.nonArray || shape == "nonarray"
	switch {
	case arg == opaque:
		return true
	case shape == "enum": // every enum is foreign
		return false
	case arg == unknown:
		return true
	case shape == "array":
		f.elements = append(f.elements, strings.TrimSuffix(arg, "[]"))
		return isArray(arg)
	case shape == "multirange":
		return strings.HasSuffix(arg, "multirange") && agree(&f.multirange, arg) && s.observe(f, "range", s.d.Class(arg).Inner)
	case shape == "range":
		f.elements = append(f.elements, s.d.Class(arg).Inner)
		return s.category(arg) == rangeCategory && !strings.HasSuffix(arg, "multirange") && agree(&f.span, arg)
	}
	f.elements = append(f.elements, arg)
	return true
}

func agree(settled *string, name string) bool {
	if *settled == "" {
		*settled = name
	}
	return *settled == name
}

// actual returns the type that a parameter or result has in this call, or opaque if nothing decides it.
func (b *binding) actual(declared string) string {
	if !isPolymorphic(declared) {
		return declared
	}
	switch f, shape := b.of(declared); {
	case shape == "range":
		return f.span
	case shape == "multirange":
		return strings.Replace(f.span, "range", "multirange", 1)
	case shape != "array":
		return f.element
	case f.element == opaque || isArray(f.element):
		return opaque
	default:
		return f.element + "[]"
	}
}
