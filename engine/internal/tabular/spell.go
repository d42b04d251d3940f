package tabular

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// speller writes a column's cells as values of one type.
type speller struct {
	column     *Column
	spell      func(cell) (_ string, ok bool)
	expects    string
	keepsEmpty bool // "" is a value, and not NULL
}

// truths are what a column that is declared boolean takes.
var truths = map[string]string{
	"true": "true", "t": "true", "yes": "true", "y": "true", "1": "true",
	"false": "false", "f": "false", "no": "false", "n": "false", "0": "false",
}

func (f *File) speller(c *Column, t Type) (s speller, doubt error) {
	s.column = c
	switch {
	case t.Kind.IsNumber():
		s.spell, s.expects = f.numberSpeller(c.mark, t)
		doubt = c.numberDoubt
	case t.Kind.IsTime():
		s.spell, s.expects = momentSpeller(c.order, t.Kind)
		doubt = c.dateDoubt
	case t.Kind == Boolean:
		s.expects, s.spell = "true or false", func(c cell) (string, bool) {
			truth, ok := truths[strings.ToLower(c.text)]
			return truth, ok
		}
	case t.Kind == JSON:
		s.expects, s.spell, s.keepsEmpty = "JSON", spellJSON, f.options.JSON
	default:
		s.keepsEmpty, s.spell = t.Kind == Text, func(c cell) (string, bool) { return c.text, true }
	}
	return s, doubt
}

func (f *File) numberSpeller(mark byte, t Type) (_ func(cell) (string, bool), expects string) {
	switch {
	case t.Kind == Float:
		expects = "a number"
	case t.Scale == 0:
		expects = "a whole number"
	default:
		expects = fmt.Sprintf("a number of at most %d decimal places", t.Scale)
	}
	return func(c cell) (string, bool) {
		mark := mark
		if f.options.JSON && c.form == bare {
			mark = '.'
		}
		n, ok := parseNumber(strings.TrimSpace(c.text), mark)
		if !ok || t.Kind == Float || n.isInteger() {
			return n.String(), ok
		}
		return n.fixed(t.Scale)
	}, expects
}

func momentSpeller(order string, kind Kind) (_ func(cell) (string, bool), expects string) {
	layout, expects := "2006-01-02 15:04:05.999999999", "a date, with or without a time"
	switch kind {
	case Date:
		layout, expects = time.DateOnly, "a date with no time of day"
	case Instant:
		layout += "+00"
	}
	return func(c cell) (string, bool) {
		m, ok := parseMoment(strings.TrimSpace(c.text), order)
		if ok && kind != Instant && isPlainMoment(c.text, kind) {
			return c.text, true // formatting is the dearest step of a load
		}
		return m.Format(layout), ok && (kind != Date || !m.hasClock || m.Equal(m.Truncate(24*time.Hour)))
	}, expects
}

// isPlainMoment reports whether a sound date is YYYY-MM-DD, or a sound timestamp YYYY-MM-DD HH:MM:SS.
func isPlainMoment(s string, kind Kind) bool {
	if kind == Date {
		return len(s) == len(time.DateOnly) && s[4] == '-' && s[7] == '-' && isDigit(s[0]) && isDigit(s[3]) && isDigit(s[9])
	}
	return len(s) == len(time.DateTime) && isPlainMoment(s[:10], Date) && s[10] == ' ' && s[13] == ':' && s[16] == ':' && isDigit(s[18])
}

func spellJSON(c cell) (string, bool) {
	if c.form == jsonString {
		quoted, err := jsontext.AppendQuote(nil, c.text)
		return string(quoted), err == nil
	}
	return c.text, c.form == jsonNested || jsontext.Value(c.text).IsValid()
}
