package settings

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"rockygo/internal/text"
)

// Decoder fills Go values from a document and collects every fault. Struct tags
// describe the format:
//
//	toml:"key"           the key; "key,required" if it must be present
//	alias:"other"        a second spelling
//	default:"3"          the value when absent (a list's items are separated by spaces)
//	enum:"a b"           the only strings accepted
//	min:"1" max:"256"    bounds of an integer, which is never negative
//	for:"a b"            the key exists only in these variants; see DecodeAs
//	required:"a b"       the key must be present in these variants
//	names:"column"       what the value names, for editors; see Form
//
// A pointer stays nil when its key is absent. An unknown key is a fault unless
// the struct has an Open field.
type Decoder struct {
	Doc     *Document
	Faults  []*Fault
	Ignored []*Fault // unknown keys in open tables

	variant string
}

// Custom is implemented by types that tags cannot describe.
type Custom interface {
	DecodeSetting(d *Decoder, n *Node)
}

// maxFaults keeps a large file of some other format from costing more than a valid one.
const maxFaults = 100

// Decode fills the value that into points at. A nil node gives the defaults.
func (d *Decoder) Decode(n *Node, into any) {
	value := reflect.ValueOf(into).Elem()
	if n == nil {
		d.table(nil, value)
		return
	}
	d.value(n, value, &field{})
}

// DecodeAs is Decode for a table whose keys, at any depth, depend on a variant
// such as its `type`.
func (d *Decoder) DecodeAs(variant string, n *Node, into any) {
	outer := d.variant
	d.variant = variant
	d.Decode(n, into)
	d.variant = outer
}

// Fail records a fault in a value. The message follows the key's name.
func (d *Decoder) Fail(n *Node, help, format string, args ...any) {
	d.record(&d.Faults, n, n.At, help, "`"+n.Field()+"` "+fmt.Sprintf(format, args...))
}

// Ignore records that an unknown key is tolerated.
func (d *Decoder) Ignore(n *Node, known []string) {
	if len(d.Ignored) < maxFaults {
		d.record(&d.Ignored, n, n.KeyAt, Suggest(n.Key, known), "unknown key `"+n.Field()+"` is ignored")
	}
}

func (d *Decoder) record(list *[]*Fault, n *Node, at text.Span, help, message string) {
	if len(*list) < maxFaults {
		*list = append(*list, &Fault{text.Location{File: d.Doc.File, Span: at}, n.Field(), message, help})
	}
}

// Suggest returns a help line naming the candidate that word misspells, or "".
func Suggest(word string, candidates []string) string {
	if nearest := text.Nearest(word, slices.Values(candidates)); nearest != "" {
		return "did you mean `" + nearest + "`?"
	}
	return ""
}

// Expect reports whether the value is of that kind, and records a fault if not.
func (d *Decoder) Expect(n *Node, kind Kind) bool {
	if n.Kind == kind || n.Unset {
		return !n.Unset
	}
	found, help := n.Kind.String(), ""
	switch {
	case kind == List && n.Kind == Table && n.origin == header:
		help = "write [[" + n.Field() + "]]"
	case kind == List:
		help = "put it in [square brackets]"
	case kind == String && n.Kind > String:
		help = "put it in quotes"
	case kind > String && n.Kind == String:
		help = "write it without quotes"
	}
	if n.Kind == Float {
		found = "a fraction"
	}
	d.Fail(n, help, "must be %s, not %s", kind, found)
	return false
}

// OneOf reports whether the value is one of the strings, and records a fault if not.
func (d *Decoder) OneOf(n *Node, accepted []string) bool {
	if !d.Expect(n, String) {
		return false
	}
	if !slices.Contains(accepted, n.Text) {
		d.Fail(n, Suggest(n.Text, accepted), "is `%s`, but must be one of: %s", n.Text, strings.Join(accepted, ", "))
		return false
	}
	return true
}

func (d *Decoder) value(n *Node, v reflect.Value, f *field) {
	if n.Unset {
		return
	}
	if custom, ok := v.Addr().Interface().(Custom); ok {
		custom.DecodeSetting(d, n)
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(n, v.Elem(), f)
	case reflect.Struct:
		if d.Expect(n, Table) {
			d.table(n, v)
		}
	case reflect.Map:
		d.entries(n, v, f)
	case reflect.Slice:
		d.items(n, v, f)
	case reflect.Interface:
		v.Set(reflect.ValueOf(d.anything(n)))
	default:
		d.scalar(n, v, f)
	}
}

func (d *Decoder) scalar(n *Node, v reflect.Value, f *field) {
	switch v.Kind() {
	case reflect.String:
		if f.enum == nil && d.Expect(n, String) || f.enum != nil && d.OneOf(n, f.enum) {
			v.SetString(n.Text)
		}
	case reflect.Bool:
		if d.Expect(n, Bool) {
			v.SetBool(n.Text == "true")
		}
	case reflect.Float64:
		if n.Kind == Integer {
			v.SetFloat(float64(d.integer(n)))
		} else if d.Expect(n, Float) {
			v.SetFloat(d.float(n))
		}
	default:
		if d.Expect(n, Integer) {
			v.SetInt(d.bounded(n, f))
		}
	}
}

func (d *Decoder) bounded(n *Node, f *field) int64 {
	value := d.integer(n)
	switch {
	case f.max > 0 && (value < f.min || value > f.max):
		d.Fail(n, "", "must be between %d and %d", f.min, f.max)
	case value < f.min && f.min > 0:
		d.Fail(n, "", "must be at least %d", f.min)
	case value < 0:
		d.Fail(n, "", "must not be negative")
	}
	return value
}

func (d *Decoder) integer(n *Node) int64 {
	value, err := strconv.ParseInt(n.Text, 0, 64)
	if err != nil {
		d.Fail(n, "", "does not fit in a 64-bit integer")
		return 1
	}
	return value
}

// float refuses nan and inf: no setting can use them, and JSON cannot hold them.
func (d *Decoder) float(n *Node) float64 {
	value, err := strconv.ParseFloat(strings.ReplaceAll(n.Text, "_", ""), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		d.Fail(n, "", "must be a finite number")
		return 0
	}
	return value
}

func (d *Decoder) items(n *Node, v reflect.Value, f *field) {
	if !d.Expect(n, List) {
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.Children), len(n.Children)))
	for i, item := range n.Children {
		d.value(item, v.Index(i), f)
	}
}

func (d *Decoder) entries(n *Node, v reflect.Value, f *field) {
	if !d.Expect(n, Table) {
		return
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.Children)))
	for _, entry := range n.Children {
		value := reflect.New(v.Type().Elem()).Elem()
		d.value(entry, value, f)
		v.SetMapIndex(reflect.ValueOf(entry.Key), value)
	}
}

// table decodes n, which may be nil, into a struct.
func (d *Decoder) table(n *Node, v reflect.Value) {
	s := shapeOf(v.Type())
	var misspelled []string
	if n != nil {
		misspelled = d.present(n, v, s)
	}
	for i := range s.fields {
		f := &s.fields[i]
		needed := n != nil && (f.required || slices.Contains(f.requiredIn, d.variant))
		if !needed && !f.table && !f.fallback.IsValid() {
			continue
		}
		if !f.in(d.variant) || n.child(f.key) != nil || f.alias != "" && n.child(f.alias) != nil {
			continue
		}
		if needed && !slices.Contains(misspelled, f.key) {
			d.Missing(n, f.key)
		}
		if f.fallback.IsValid() {
			v.FieldByIndex(f.index).Set(f.fallback)
		} else if f.table {
			d.table(nil, v.FieldByIndex(f.index))
		}
	}
}

// Missing records that a table lacks a required key.
func (d *Decoder) Missing(table *Node, key string) {
	help := ""
	for _, child := range table.Children {
		if text.Nearest(child.Key, slices.Values([]string{key})) != "" {
			help = fmt.Sprintf("is `%s` a misspelling of it?", child.Key)
		}
	}
	d.Fail(table, help, "needs the key `%s`", key)
}

// present decodes the keys that a table has. It returns the keys that refused
// ones seem to misspell, which need no second fault for being absent.
func (d *Decoder) present(n *Node, v reflect.Value, s *shape) (misspelled []string) {
	for _, child := range n.Children {
		f := s.find(child.Key, d.variant)
		switch {
		case f == nil && s.open:
			d.Ignore(child, s.keys(d.variant))
		case f == nil && len(d.Faults) < maxFaults:
			known := s.keys(d.variant)
			help := Suggest(child.Key, known)
			if help == "" {
				help = "the keys here are: " + strings.Join(known, ", ")
			}
			d.record(&d.Faults, child, child.KeyAt, help, "unknown key `"+child.Field()+"`")
			misspelled = append(misspelled, text.Nearest(child.Key, slices.Values(known)))
		case f == nil:
		case child.Key != f.key && n.child(f.key) != nil:
			d.Fail(child, "keep one of the two", "is another name for `%s`, which is also set", f.key)
		default:
			d.value(child, v.FieldByIndex(f.index), f)
		}
	}
	return misspelled
}

// anything decodes a value of no fixed type. Dates, times and the floats that
// JSON cannot hold stay as they are spelled.
func (d *Decoder) anything(n *Node) any {
	switch n.Kind {
	case Table:
		table := make(map[string]any, len(n.Children))
		for _, child := range n.Children {
			table[child.Key] = d.anything(child)
		}
		return table
	case List:
		list := make([]any, len(n.Children))
		for i, child := range n.Children {
			list[i] = d.anything(child)
		}
		return list
	case Integer:
		return d.integer(n)
	case Float:
		if !strings.HasSuffix(n.Text, "nan") && !strings.HasSuffix(n.Text, "inf") {
			return d.float(n)
		}
	case Bool:
		return n.Text == "true"
	case Time:
		return Moment(n.Text)
	}
	return n.Text
}

// Moment is a date or a time that was written without quotes, as it was spelled.
type Moment string
