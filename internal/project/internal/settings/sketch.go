package settings

import (
	"slices"
	"strconv"
	"strings"

	"rockygo/internal/text"
)

// Slot says what belongs at a place in a document.
type Slot uint8

// The slots.
const (
	NoSlot     Slot = iota // in a comment, or between things
	HeaderSlot             // a key in [a.b]
	ListSlot               // a key in [[a.b]]
	KeySlot
	ValueSlot
)

// Sketch is the rough structure of a document that need not parse, and what is
// being typed at one offset of it. An index in a path is "#" and a number.
type Sketch struct {
	Slot Slot
	// Path leads to the table whose key is being typed, or to the value.
	Path []string
	// Word is the key or value so far, without its quotes.
	Word text.Span
	// Quote is the quote that opens Word, or 0. Closed is true if one ends it too.
	Quote  byte
	Closed bool

	entries []sketched // but for the one being typed
}

type sketched struct {
	path  []string
	value string
}

// Below lists the keys, or the indexes, that are written directly below a path.
func (s *Sketch) Below(path ...string) (keys []string) {
	for _, e := range s.entries {
		if len(e.path) > len(path) && slices.Equal(e.path[:len(path)], path) {
			keys = append(keys, e.path[len(path)])
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Value returns the text of the scalar at a path, or "".
func (s *Sketch) Value(path ...string) string {
	for _, e := range s.entries {
		if slices.Equal(e.path, path) {
			return e.value
		}
	}
	return ""
}

// caret marks the offset in the sketcher's source, where it passes for a letter.
const caret = '\x00'

// maxSketchPath bounds nesting. No setting lies a quarter as deep.
const maxSketchPath = 40

// SketchAt reads the settings in a span of src, which holds the offset. A fault
// costs no more than the rest of its line.
func SketchAt(src string, span text.Span, offset uint32) *Sketch {
	clean := strings.NewReplacer(string(caret), " ").Replace
	s := &sketcher{src: clean(src[:offset]) + string(caret) + clean(src[offset:span.End]), at: int(span.Start), lists: map[string]int{}}
	var table []string
	for s.skipBlank(); s.at < len(s.src); s.skipBlank() {
		switch {
		case s.accept("[["):
			table = s.header(ListSlot)
		case s.accept("["):
			table = s.header(HeaderSlot)
		default:
			s.pair(table)
		}
		s.skipTo("\r\n")
	}
	return &s.Sketch
}

type sketcher struct {
	Sketch
	src   string
	at    int
	lists map[string]int // the count of [[headers]] of each path
}

func (s *sketcher) accept(prefix string) bool {
	s.skip(" \t")
	found := strings.HasPrefix(s.src[s.at:], prefix)
	if found {
		s.at += len(prefix)
	}
	return found
}

func (s *sketcher) skip(chars string) { s.at = len(s.src) - len(strings.TrimLeft(s.src[s.at:], chars)) }

func (s *sketcher) skipTo(chars string) {
	for s.at < len(s.src) && strings.IndexByte(chars, s.src[s.at]) < 0 {
		s.at++
	}
}

// skipBlank passes white space and comments, and reports whether a line ended.
func (s *sketcher) skipBlank() bool {
	start := s.at
	for s.skip(" \t\r\n"); s.accept("#"); s.skip(" \t\r\n") {
		s.skipTo("\r\n")
	}
	return strings.ContainsAny(s.src[start:s.at], "\r\n")
}

const punctuation = " \t\r\n=,[]{}#\"'"

// word reads a key or a scalar, and records it as the one being typed if it is.
func (s *sketcher) word(slot Slot, path []string) (word string, typed bool) {
	s.skip(" \t")
	start, quote, closed := s.at, byte(0), false
	switch {
	case s.accept(`"`), s.accept("'"):
		start, quote = s.at, s.src[s.at-1]
		closed = s.skipString(quote)
	case slot == ValueSlot:
		s.skipTo(punctuation)
	default:
		s.skipTo(punctuation + ".")
	}
	word = s.src[start:s.at]
	if closed {
		s.at++
	}
	i := strings.IndexByte(word, caret)
	if i < 0 {
		return word, false
	}
	if end := strings.IndexAny(word[i:], punctuation); quote != 0 && !closed && end >= 0 {
		word = word[:i+end] // what follows was never meant to be in the string
	}
	s.Slot, s.Path, s.Word, s.Quote, s.Closed = slot, slices.Clone(path), text.SpanOf(start, start+len(word)-1), quote, closed
	return word, true
}

func (s *sketcher) skipString(quote byte) (closed bool) {
	for ; s.at < len(s.src) && s.src[s.at] != '\n' && s.src[s.at] != '\r'; s.at++ {
		if s.src[s.at] == quote {
			return true
		} else if s.src[s.at] == '\\' && quote == '"' && s.at+1 < len(s.src) {
			s.at++
		}
	}
	return false
}

// header reads a table's name, in which a list of tables stands for its latest.
func (s *sketcher) header(slot Slot) (path []string) {
	for more := true; more && len(path) < maxSketchPath; {
		key, _ := s.word(slot, path)
		path, more = append(path, key), s.accept(".")
		id := strings.Join(path, "\n")
		if slot == ListSlot && !more {
			s.lists[id]++
		}
		if count := s.lists[id]; count > 0 {
			path = append(path, "#"+strconv.Itoa(count-1))
		}
	}
	s.record(path, "")
	return path
}

func (s *sketcher) record(path []string, value string) {
	if i := slices.IndexFunc(path, func(key string) bool { return strings.ContainsRune(key, caret) }); i >= 0 {
		path, value = path[:i], ""
	}
	s.entries = append(s.entries, sketched{slices.Clone(path), value})
}

func (s *sketcher) pair(path []string) {
	for more := true; more && len(path) < maxSketchPath; more = s.accept(".") {
		key, _ := s.word(KeySlot, path)
		path = append(slices.Clip(path), key)
	}
	if s.accept("=") {
		s.value(path)
	}
}

func (s *sketcher) value(path []string) {
	for _, fence := range []string{`"""`, "'''"} {
		if s.accept(fence) {
			_, rest, _ := strings.Cut(s.src[s.at:], fence)
			s.at = len(s.src) - len(rest)
			s.record(path, "")
			return
		}
	}
	switch {
	case len(path) >= maxSketchPath:
	case s.accept("["):
		s.record(path, "")
		s.items("]", func(i int) { s.value(append(slices.Clip(path), "#"+strconv.Itoa(i))) })
	case s.accept("{"):
		s.record(path, "")
		s.items("}", func(int) { s.pair(path) })
	default:
		if word, typed := s.word(ValueSlot, path); !typed {
			s.record(path, word)
		}
	}
}

// items reads to the end of a list or an inline table. One that was never closed
// ends before the line that cannot be part of it.
func (s *sketcher) items(closer string, item func(i int)) {
	for i, separated := 0, true; ; i++ {
		before := s.at
		newLine := s.skipBlank()
		if s.accept(closer) {
			return
		} else if !separated || newLine && s.startsEntry(closer) {
			s.at = before
			return
		}
		item(i)
		separated = s.accept(",")
	}
}

// startsEntry reports whether the line at hand is a header or, in a list, a pair.
func (s *sketcher) startsEntry(closer string) bool {
	rest := s.src[s.at:]
	if strings.HasPrefix(rest, "[") {
		return s.src[s.at-1] == '\n'
	}
	end := strings.IndexAny(rest, "=,{\"'\n")
	return closer == "]" && end >= 0 && rest[end] == '='
}
