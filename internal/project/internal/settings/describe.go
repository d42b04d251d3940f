package settings

import (
	"reflect"
	"slices"
)

// Form is what a value may look like. Forms are made from the tags that the
// Decoder reads, so a tool that uses them cannot disagree with it.
type Form struct {
	// Type is JSON Schema's word: "object", "array", "string", "integer",
	// "number" or "boolean". It is "" for any value, or for one of Either.
	Type   string
	Either []*Form

	Keys []Key
	// Items is the form of an array's items, or of an object's values under keys of the user's choosing.
	Items *Form
	// Open is true of an object that tolerates unknown keys.
	Open bool
	// Tagged is true of an object whose `type` is the variant of all keys in and below it.
	Tagged bool

	Enum     []string
	Min, Max int64 // of an integer; a zero Max is no bound
	// Names says what a string, or a key of the user's choosing, is the name of,
	// such as "column". It comes from the tag `names`.
	Names string
	// Inert is true of a value that loads and has no effect.
	Inert bool
}

// Key is one key of an object. Keys of different variants may share a name.
type Key struct {
	Name, Alias string
	Form        *Form
	Doc         string
	Default     any // nil if there is none
	Required    bool
	RequiredIn  []string // variants
	Variants    []string // nil for all

}

// In reports whether the key exists in a variant. Every key does while that is unknown.
func (k Key) In(variant string) bool {
	return variant == "" || k.Variants == nil || slices.Contains(k.Variants, variant)
}

// Describer makes forms from Go types.
type Describer struct {
	// Custom describes a type that implements Custom. A nil form leaves its key out.
	Custom func(reflect.Type) *Form
	// Doc documents a key of the struct with that name.
	Doc func(owner, key string) string
}

// Describe returns the form of a type.
func (d Describer) Describe(t reflect.Type) *Form { return d.value(t, &field{}, t.Name()) }

func (d Describer) value(t reflect.Type, f *field, owner string) *Form {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[Custom]()) {
		return d.Custom(t)
	}
	switch t.Kind() {
	case reflect.Pointer:
		return d.value(t.Elem(), f, owner)
	case reflect.Struct:
		return d.object(t, owner)
	case reflect.Map:
		return &Form{Type: "object", Items: d.value(t.Elem(), &field{enum: f.enum}, owner), Names: f.names}
	case reflect.Slice:
		return &Form{Type: "array", Items: d.value(t.Elem(), f, owner)}
	case reflect.Interface:
		return &Form{}
	case reflect.String:
		return &Form{Type: "string", Enum: f.enum, Names: f.names}
	case reflect.Bool:
		return &Form{Type: "boolean"}
	case reflect.Float64:
		return &Form{Type: "number"}
	}
	return &Form{Type: "integer", Min: f.min, Max: f.max}
}

// Tags returns the form that a struct's tags give, even if the struct is Custom.
func (d Describer) Tags(t reflect.Type) *Form { return d.object(t, "") }

// object documents the keys of a struct that has no name under the key that holds it.
func (d Describer) object(t reflect.Type, owner string) *Form {
	if t.Name() != "" {
		owner = t.Name()
	}
	s := shapeOf(t)
	form := &Form{Type: "object", Open: s.open}
	for i := range s.fields {
		f := &s.fields[i]
		key := Key{
			Name: f.key, Alias: f.alias, Required: f.required, RequiredIn: f.requiredIn, Variants: f.variants,
			Form: d.value(t.FieldByIndex(f.index).Type, f, owner+"."+f.key),
		}
		if key.Form == nil {
			continue
		}
		if f.fallback.IsValid() {
			key.Default = f.fallback.Interface()
		}
		key.Doc = d.Doc(owner, f.key)
		form.Keys = append(form.Keys, key)
	}
	return form
}
