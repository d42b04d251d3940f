package settings

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Open is the type of a blank field that makes its table tolerate unknown keys.
type Open struct{}

// shape is what the tags of one struct type say.
type shape struct {
	fields []field
	open   bool
}

type field struct {
	index      []int
	key, alias string
	required   bool
	requiredIn []string
	variants   []string // nil: all
	enum       []string
	names      string
	min, max   int64
	fallback   reflect.Value
	table      bool // a struct, whose own defaults apply even when it is absent
}

func (f *field) in(variant string) bool {
	return f.variants == nil || slices.Contains(f.variants, variant)
}

func (s *shape) find(key, variant string) *field {
	for i := range s.fields {
		if f := &s.fields[i]; (f.key == key || f.alias == key && key != "") && f.in(variant) {
			return f
		}
	}
	return nil
}

func (s *shape) keys(variant string) []string {
	var keys []string
	for i := range s.fields {
		if s.fields[i].in(variant) {
			keys = append(keys, s.fields[i].key)
		}
	}
	return keys
}

var shapes sync.Map // reflect.Type to *shape

func shapeOf(t reflect.Type) *shape {
	if known, ok := shapes.Load(t); ok {
		return known.(*shape)
	}
	s := new(shape)
	for _, f := range reflect.VisibleFields(t) {
		if f.Type == reflect.TypeFor[Open]() {
			s.open = true
		} else if _, tagged := f.Tag.Lookup("toml"); tagged {
			s.fields = append(s.fields, fieldOf(f))
		}
	}
	shapes.Store(t, s)
	return s
}

func fieldOf(f reflect.StructField) field {
	words := func(tag string) []string {
		if value, ok := f.Tag.Lookup(tag); ok {
			return strings.Fields(value)
		}
		return nil
	}
	key, option, _ := strings.Cut(f.Tag.Get("toml"), ",")
	out := field{
		index: f.Index, key: key, alias: f.Tag.Get("alias"), required: option == "required",
		requiredIn: words("required"), variants: words("for"), enum: words("enum"), names: f.Tag.Get("names"),
		table: f.Type.Kind() == reflect.Struct,
	}
	out.min, _ = strconv.ParseInt(f.Tag.Get("min"), 10, 64)
	out.max, _ = strconv.ParseInt(f.Tag.Get("max"), 10, 64)
	if spelled, ok := f.Tag.Lookup("default"); ok {
		out.fallback = parseDefault(f, spelled)
	}
	return out
}

func parseDefault(f reflect.StructField, spelled string) reflect.Value {
	value := reflect.New(f.Type)
	switch f.Type.Kind() {
	case reflect.String:
		value.Elem().SetString(spelled)
	case reflect.Slice:
		value.Elem().Set(reflect.ValueOf(slices.Clip(strings.Fields(spelled))))
	default:
		if _, err := fmt.Sscan(spelled, value.Interface()); err != nil {
			panic(fmt.Sprintf("settings: default of %s: %v", f.Name, err))
		}
	}
	return value.Elem()
}
