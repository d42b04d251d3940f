package project

import (
	"fmt"
	"slices"
	"strings"

	"rockygo/internal/project/internal/settings"
	"rockygo/internal/text"
)

// Suggestion is a key or a value that may be written at a place in a settings file.
type Suggestion struct {
	Label, Detail, Doc string
	// Names is the Form's, for a suggestion that is a name.
	Names string
	IsKey bool
	// Span is the text to replace, by Before and then After. The cursor belongs between the two.
	Span          text.Span
	Before, After string
}

// Name is something that a setting can refer to.
type Name struct{ Name, Detail string }

// Suggest lists what may be written at an offset in a span of half-typed
// settings, best first. names supplies what a Form's Names stands for; beside is
// the `name` that is set in the same table.
func Suggest(kind FileKind, src string, span text.Span, offset uint32, names func(kind, beside string) []Name) []Suggestion {
	s := suggester{Sketch: settings.SketchAt(src, span, offset), names: names}
	if s.Slot == settings.NoSlot {
		return nil
	}
	s.rest = src[s.Word.End:span.End]
	if s.Closed {
		s.rest = s.rest[1:]
	}
	for _, form := range s.formsAtPath(Forms()[kind]) {
		if s.Slot == settings.ValueSlot {
			s.values(form, "", "")
		} else {
			s.keys(form)
		}
	}
	return s.found
}

type suggester struct {
	*settings.Sketch
	names   func(kind, beside string) []Name
	rest    string // after the word and its quote
	variant string
	found   []Suggestion
	offered map[string]bool
}

// alternatives lists the forms that a value may take.
func alternatives(form *Form) (all []*Form) {
	if form.Either == nil {
		return []*Form{form}
	}
	for _, one := range form.Either {
		all = append(all, alternatives(one)...)
	}
	return all
}

// formsAtPath follows the path down from the root, and notes the variant on the way.
func (s *suggester) formsAtPath(root *Form) []*Form {
	forms := []*Form{root}
	for depth := 0; ; depth++ {
		for _, form := range forms {
			if kind := s.Value(append(s.Path[:depth:depth], "type")...); form.Tagged {
				if s.variant = ""; slices.Contains(keyOf(form, "type").Form.Enum, kind) {
					s.variant = kind
				}
			}
		}
		if depth == len(s.Path) {
			return forms
		}
		forms = s.step(forms, s.Path[depth])
	}
}

// step prefers a fixed key to a name of the user's: [adapter.retry] is no adapter.
func (s *suggester) step(forms []*Form, name string) []*Form {
	var fixed, chosen []*Form
	for _, form := range forms {
		for _, key := range form.Keys {
			if (key.Name == name || key.Alias == name && name != "") && key.In(s.variant) {
				fixed = append(fixed, alternatives(key.Form)...)
			}
		}
		if form.Items != nil && (form.Type == "array") == strings.HasPrefix(name, "#") {
			chosen = append(chosen, alternatives(form.Items)...)
		}
	}
	if fixed != nil {
		return fixed
	}
	return chosen
}

func (s *suggester) add(suggestion Suggestion) {
	if s.offered == nil {
		s.offered = map[string]bool{}
	}
	if !s.offered[suggestion.Label] {
		suggestion.Span = s.Word
		s.found, s.offered[suggestion.Label] = append(s.found, suggestion), true
	}
}

func (s *suggester) keys(table *Form) {
	if table.Type != "object" {
		return
	}
	written := s.Below(s.Path...)
	// In a header, a table that is there already may lead to one below it.
	taken := func(name string) bool { return s.Slot == settings.KeySlot && slices.Contains(written, name) }
	for _, required := range []bool{true, false} {
		for _, key := range table.Keys {
			if needed := key.Required || slices.Contains(key.RequiredIn, s.variant); needed == required &&
				key.In(s.variant) && !taken(key.Name) && (key.Alias == "" || !taken(key.Alias)) && s.fits(key.Form, slices.Contains(written, key.Name)) {
				s.key(Suggestion{Label: key.Name, Detail: describeKey(key, needed), Doc: key.Doc}, key.Form)
			}
		}
	}
	if table.Items == nil || !s.fits(table.Items, true) {
		return
	}
	for _, name := range s.namesOf(table) {
		if !taken(name.Name) {
			s.key(Suggestion{Label: name.Name, Detail: name.Detail, Names: table.Names}, table.Items)
		}
	}
	for _, name := range written {
		if isTable := s.Below(append(slices.Clip(s.Path), name)...) != nil; isTable && s.Slot != settings.KeySlot {
			s.key(Suggestion{Label: name, Detail: "table"}, table.Items)
		}
	}
}

// fits reports whether a key of a form can be written in the slot.
func (s *suggester) fits(form *Form, written bool) bool {
	return slices.ContainsFunc(alternatives(form), func(form *Form) bool {
		switch s.Slot {
		case settings.HeaderSlot:
			return form.Type == "object" || written && isTableList(form)
		case settings.ListSlot:
			return holdsTableList(form)
		}
		return !form.Inert
	})
}

func isTableList(form *Form) bool { return form.Type == "array" && form.Items.Type == "object" }

func holdsTableList(form *Form) bool {
	return isTableList(form) || slices.ContainsFunc(form.Either, holdsTableList) || form.Items != nil && holdsTableList(form.Items) ||
		slices.ContainsFunc(form.Keys, func(key Key) bool { return holdsTableList(key.Form) })
}

// key completes a key and, at the end of a line, starts its value.
func (s *suggester) key(suggestion Suggestion, value *Form) {
	suggestion.IsKey, suggestion.Before = true, s.spell(suggestion.Label, isBareKey(suggestion.Label))
	next := strings.TrimLeft(s.rest, " \t")
	if s.Slot == settings.KeySlot && !s.Closed && (next == "" || strings.ContainsAny(next[:1], "\r\n#,}")) {
		pair := map[string]string{"string": `""`, "array": "[]", "object": "{}"}[alternatives(value)[0].Type]
		suggestion.Before, suggestion.After = suggestion.Before+" = "+pair[:len(pair)/2], pair[len(pair)/2:]
	}
	s.add(suggestion)
}

func isBareKey(name string) bool { return name != "" && consistsOf(name, "-") }

// spell writes a string, with whichever of its quotes are not there yet.
func (s *suggester) spell(word string, bare bool) string {
	quoted := quoteTOML(word)
	switch {
	case s.Quote == 0 && bare:
		return word
	case s.Quote == 0:
		return quoted
	case s.Quote == '\'':
		quoted = "'" + word + "'"
	}
	if s.Closed {
		return quoted[1 : len(quoted)-1]
	}
	return quoted[1:]
}

// values suggests the values of a form, between the brackets that a list still needs.
func (s *suggester) values(form *Form, opener, closer string) {
	switch {
	case form.Type == "boolean" && s.Quote == 0:
		s.add(Suggestion{Label: "true", Before: "true"})
		s.add(Suggestion{Label: "false", Before: "false"})
	case form.Type == "array" && s.Quote == 0:
		s.values(form.Items, opener+"[", closer+"]")
	case form.Type == "string":
		listed := s.listedAlready()
		for _, name := range s.namesOf(form) {
			if !slices.Contains(listed, name.Name) {
				s.add(Suggestion{Label: name.Name, Detail: name.Detail, Names: form.Names, Before: opener + s.spell(name.Name, false), After: closer})
			}
		}
	}
}

// listedAlready returns the other items of the list that is being typed in.
func (s *suggester) listedAlready() (items []string) {
	if last := len(s.Path) - 1; strings.HasPrefix(s.Path[last], "#") {
		for _, index := range s.Below(s.Path[:last]...) {
			items = append(items, s.Value(append(s.Path[:last:last], index)...))
		}
	}
	return items
}

func (s *suggester) namesOf(form *Form) (names []Name) {
	if form.Names != "" {
		table := max(len(s.Path)-1, 0)
		return s.names(form.Names, s.Value(append(s.Path[:table:table], "name")...))
	}
	for _, word := range form.Enum {
		names = append(names, Name{Name: word})
	}
	return names
}

func describeKey(key Key, required bool) string {
	var types []string
	for _, form := range alternatives(key.Form) {
		types = append(types, strings.NewReplacer("object", "table", "array", "list").Replace(form.Type))
	}
	detail := strings.Join(slices.Compact(types), " or ")
	if required {
		return detail + ", required"
	} else if key.Default != nil {
		return fmt.Sprintf("%s, default %v", detail, key.Default)
	}
	return detail
}
