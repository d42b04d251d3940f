package tabular

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// judge gives each column its type. A doubt waits until Rows, where it does not matter to a column that is wanted as text.
func (f *File) judge() {
	shows := func(mark, other int) bool {
		return slices.ContainsFunc(f.Columns, func(c *Column) bool {
			return c.numbers[mark].holds() && !c.numbers[other].holds() && (mark == point || c.firstComma.line > 0)
		})
	}
	points, commas := shows(point, comma), shows(comma, point)
	for _, c := range f.Columns {
		numbers, dates := f.chooseMark(c, points, commas), f.chooseOrder(c)
		c.Type = c.typeBy(numbers, dates)
		c.Note = f.remark(c, numbers, dates)
	}
	f.quotesAll = !f.options.JSON && !slices.ContainsFunc(f.Columns, func(c *Column) bool { return c.forms[bare] }) &&
		slices.ContainsFunc(f.Columns, func(c *Column) bool { return c.Type.Kind > Text })
	for _, c := range f.Columns {
		if f.quotesAll || c.Type.Kind != Text {
			c.NullLine = cmp.Or(c.NullLine, c.emptyLine)
		}
	}
	isData := func(c *Column) bool { return c.Type.Kind > Text && looksTyped(c.Name) }
	if i := slices.IndexFunc(f.Columns, isData); i >= 0 && !f.options.JSON {
		f.note(f.layout.header.line, "the column name %s looks like a value; if the file has no header, %s", shown(f.Columns[i].Name), f.set("csv_has_header = false"))
	}
}

// chooseMark finds a column's decimal separator. Points and commas say what the file's columns show beyond doubt.
func (f *File) chooseMark(c *Column, points, commas bool) *numberReading {
	byPoint, byComma := c.numbers[point].holds(), c.numbers[comma].holds()
	separator, hasComma := f.layout.separator, c.firstComma.line > 0
	chosen := point
	switch asked := f.options.DecimalSeparator; {
	case f.options.JSON && !c.forms[jsonString]:
	case asked != "":
		chosen = strings.Index(marks, asked)
	case !byPoint && !byComma:
		if c.numbers[comma].misfit.line > c.numbers[point].misfit.line {
			chosen = comma // the likelier, for naming the value that is amiss
		}
	case !byComma, c.firstMarked.line == 0, byPoint && points && !commas && (separator != ";" || !hasComma):
	case separator != "," && commas && (!points || !byPoint && hasComma):
		chosen = comma
	case !hasComma && separator != ";" && !commas: // 1.234 is the usual spelling, and 10.100.200.250 no number
	default:
		if !byPoint {
			chosen = comma
		}
		at := cmp.Or(c.firstComma, c.firstMarked)
		c.numberDoubt = f.doubt(c, at, "which depends on whether its decimals follow a point or a comma", `decimal_separator = "." or ","`)
	}
	c.mark = marks[chosen]
	return &c.numbers[chosen]
}

func (f *File) chooseOrder(c *Column) *dateReading {
	chosen := slices.Index(orders[:], f.options.DateOrder)
	if chosen < 0 {
		lasts := func(r dateReading) int { return cmp.Or(r.misfit.line, math.MaxInt) }
		chosen = slices.Index(c.dates[:], slices.MaxFunc(c.dates[:], func(a, b dateReading) int { return cmp.Compare(lasts(a), lasts(b)) }))
		switch {
		case !c.dates[chosen].holds():
		case c.firstShort.line > 0:
			c.dateDoubt = f.doubt(c, c.firstShort, "a date whose year has two digits", `date_order = "dmy", "mdy" or "ymd"`)
		case c.dates[0].holds() && c.dates[1].holds() && c.firstOrdered.line > 0:
			c.dateDoubt = f.doubt(c, c.firstOrdered, "a date that could start with the day or with the month", `date_order = "dmy" or "mdy"`)
		}
	}
	c.order = orders[chosen]
	return &c.dates[chosen]
}

func (f *File) doubt(c *Column, at sighting, why, option string) error {
	return f.fault(at.line, "column %s has %s, %s; %s, or keep it as text with %q = \"VARCHAR\" %s",
		c.Name, shown(at.text), why, f.set("%s", option), c.Name, f.options.Types)
}

func (c *Column) typeBy(numbers *numberReading, dates *dateReading) Type {
	switch {
	case c.values == 0:
		return Type{}
	case c.forms[jsonNested]:
		return Type{Kind: JSON}
	case dates.holds() && dates.clocks:
		return Type{Kind: Timestamp}
	case dates.holds():
		return Type{Kind: Date}
	case c.forms[jsonString]:
		return Type{Kind: Text}
	case c.booleans.holds():
		return Type{Kind: Boolean}
	case numbers.holds():
		return numbers.narrowest()
	}
	return Type{Kind: Text}
}

// narrowest returns the first type that loses nothing.
func (r *numberReading) narrowest() Type {
	integers := r.scale == 0 && !r.floats
	switch {
	case r.code.line > 0, !r.finite, integers && r.huge:
		return Type{Kind: Text}
	case integers:
		return Type{Kind: Integer}
	case r.long.line == 0:
		return Type{Kind: Float}
	case !r.floats && r.whole+r.scale <= maxDigits:
		return Type{Decimal, r.scale}
	}
	return Type{Kind: Text}
}
