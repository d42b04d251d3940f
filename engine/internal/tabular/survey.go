package tabular

import (
	"context"
	"strings"
)

// Column is one column of a file.
type Column struct {
	Name string
	Type Type
	// Note says why Type may not be what the file's author meant, or is "".
	Note     string
	NullLine int // of the first NULL, or 0

	index     int
	values    int64
	emptyLine int // of the first ""
	forms     [jsonNested + 1]bool
	booleans  reading
	numbers   [len(marks)]numberReading
	dates     [len(orders)]dateReading
	// firstMarked is the first number that its two readings disagree on, and firstOrdered likewise the first date.
	firstMarked, firstOrdered sighting
	firstComma, firstShort    sighting // a number with a comma; a year of two digits

	mark                   byte
	order                  string
	numberDoubt, dateDoubt error
}

// The ways to read a number, and a date.
const (
	point, comma = 0, 1
	marks        = ".,"
)

var orders = [...]string{"dmy", "mdy", "ymd"}

// sighting is a value and its line. The zero value is none.
type sighting struct {
	line int
	text string
}

func (s *sighting) first(line int, text string) {
	if s.line == 0 {
		*s = sighting{line, text}
	}
}

// reading is the evidence for reading a column in one way.
type reading struct {
	fits, misfits int
	misfit        sighting
}

// patience is how many misfits it takes to stop trying a reading.
const patience = 20

func (r *reading) holds() bool  { return r.misfits == 0 }
func (r *reading) isOpen() bool { return r.misfits < patience }

func (r *reading) count(fits bool, line int, text string) bool {
	if fits {
		r.fits++
	} else {
		r.misfits++
		r.misfit.first(line, text)
	}
	return fits
}

type numberReading struct {
	reading
	whole, scale         int // the most digits seen
	finite, floats, huge bool
	// The first of all, the first that is a code, and the first that is too long for a float.
	opening, code, long sighting
}

func (r *numberReading) add(n number, line int, text string) {
	r.whole, r.scale = max(r.whole, len(n.whole)), max(r.scale, len(n.fraction))
	r.finite = r.finite || n.special == ""
	r.floats = r.floats || n.exponent != "" || n.special != ""
	r.huge = r.huge || !n.fitsInt64()
	r.opening.first(line, text)
	if n.isCode {
		r.code.first(line, text)
	}
	if !n.fitsFloat() {
		r.long.first(line, text)
	}
}

type dateReading struct {
	reading
	clocks bool
}

func parseBoolean(s string) (_ string, ok bool) {
	for _, word := range [...]string{"true", "false"} {
		if len(s) == len(word) && strings.EqualFold(s, word) {
			return word, true
		}
	}
	return "", false
}

// looksTyped reports whether text is a number or a date. A year may well name a column.
func looksTyped(text string) bool {
	n, isNumber := parseNumber(text, '.')
	_, isDate := parseMoment(text, "dmy")
	return isDate || isNumber && n.special == "" && (len(text) != 4 || !n.isInteger())
}

// survey gathers the evidence of every row, and judges it.
func (f *File) survey(ctx context.Context) error {
	var last record
	err := f.eachRecord(ctx, func(r *record) error {
		for _, c := range f.Columns {
			if c.values == 0 && c.NullLine+c.emptyLine == 0 && f.Count > 0 {
				c.NullLine = last.line // a JSON key that earlier lines lack
			}
			c.observe(r.line, r.at(c.index))
		}
		f.Count++
		last.line, last.cells = r.line, append(last.cells[:0], r.cells...)
		return nil
	})
	if err != nil {
		return err
	}
	f.judge()
	return f.refuseTotals(ctx, &last)
}

func (c *Column) observe(line int, cell cell) {
	c.forms[cell.form] = true
	switch {
	case cell.text != "":
		c.values++
		if c.booleans.isOpen() {
			_, ok := parseBoolean(cell.text)
			c.booleans.count(ok, line, cell.text)
		}
		c.observeNumber(line, cell.text)
		c.observeDate(line, cell.text)
	case cell.form == bare && c.NullLine == 0:
		c.NullLine = line
	case cell.form != bare && c.emptyLine == 0:
		c.emptyLine = line
	}
}

func (c *Column) observeNumber(line int, text string) {
	var n number
	var fits [len(marks)]bool
	for i := range c.numbers {
		r := &c.numbers[i]
		if !r.isOpen() {
			continue
		}
		if i == comma && fits[point] && len(n.whole) == len(text) {
			fits[i] = true // digits alone read the same either way
		} else {
			n, fits[i] = parseNumber(text, marks[i])
		}
		if r.count(fits[i], line, text) {
			r.add(n, line, text)
		}
	}
	if fits[comma] && c.firstComma.line == 0 && strings.ContainsAny(text, marks) {
		if c.firstMarked.first(line, text); strings.Contains(text, ",") {
			c.firstComma.first(line, text)
		}
	}
}

func (c *Column) observeDate(line int, text string) {
	var m moment
	var fits bool
	for i, order := range orders {
		r := &c.dates[i]
		if !r.isOpen() {
			continue
		}
		if earlier, fitted := m, fits; !fits || m.ordered {
			if m, fits = parseMoment(text, order); fits && fitted && !m.Equal(earlier.Time) {
				c.firstOrdered.first(line, text)
			}
		}
		if r.count(fits, line, text) {
			if r.clocks = r.clocks || m.hasClock; m.shortYear {
				c.firstShort.first(line, text)
			}
		}
	}
}
