package tabular

import (
	"slices"
	"strings"
	"time"
)

// moment is a date, perhaps with a time of day.
type moment struct {
	time.Time // in UTC
	hasClock  bool
	shortYear bool // it was written with two digits
	ordered   bool // its reading depends on the order of day, month and year
}

// cursor reads a value from left to right, and remembers any failure.
type cursor struct {
	rest   string
	failed bool
}

func (c *cursor) accept(prefix string) (found bool) {
	c.rest, found = strings.CutPrefix(c.rest, prefix)
	return found
}

func (c *cursor) require(condition bool) { c.failed = c.failed || !condition }

// integer reads exactly so many digits, whose value is at most limit.
func (c *cursor) integer(digits, limit int) (value int) {
	for range digits {
		if c.rest == "" || !isDigit(c.rest[0]) {
			c.failed = true
			return 0
		}
		value, c.rest = value*10+int(c.rest[0]-'0'), c.rest[1:]
	}
	c.require(value <= limit)
	return value
}

// part is a day, a month or a year. A month's name has no digits.
type part struct{ value, digits int }

var months = strings.Fields("january february march april may june july august september october november december")

func (c *cursor) part() part {
	if digits, _ := cutDigits(c.rest); digits != "" {
		return part{c.integer(min(len(digits), 4), 9999), len(digits)}
	}
	n := 0
	for n < len(c.rest) && c.rest[n]|0x20-'a' < 26 {
		n++
	}
	name := c.rest[:n]
	month := 1 + slices.IndexFunc(months, func(m string) bool { return n >= 3 && n <= len(m) && strings.EqualFold(m[:n], name) })
	c.rest = c.rest[n:]
	c.require(month > 0)
	return part{value: month}
}

// parseMoment reads a date. The order, which is dmy, mdy or ymd, counts only where the value does not show its own.
func parseMoment(s, order string) (m moment, ok bool) {
	c := cursor{rest: s}
	first := c.part()
	if c.failed || c.rest == "" || !strings.ContainsAny(c.rest[:1], "-/. ") {
		return m, false
	}
	separator := c.rest[:1]
	c.accept(separator)
	second := c.part()
	c.require(c.accept(separator) || separator == " " && c.accept(", "))
	third := c.part()

	day, month, year := first, second, third
	named := first.digits == 0 || second.digits == 0
	m.ordered = !named && first.digits != 4
	switch {
	case first.digits == 4, m.ordered && order == "ymd":
		year, day = first, third
	case first.digits == 0, m.ordered && order == "mdy":
		month, day = first, second
	}
	c.require(day.digits > 0 && day.digits <= 2 && month.digits <= 2 && (named || separator != " ") && (year.digits == 4 || year.digits == 2))
	// 1.2.10 and 2024.1.5 are versions.
	c.require(separator != "." || third.digits == 4 || day.digits+month.digits == 4)
	if m.shortYear = year.digits == 2; m.shortYear {
		year.value = 1969 + (year.value+31)%100 // as POSIX has it
	}
	m.Time = time.Date(year.value, time.Month(month.value), day.value, 0, 0, 0, 0, time.UTC)
	c.require(month.value >= 1 && month.value <= 12 && year.value > 0 && m.Day() == day.value)
	if m.hasClock = c.accept("T") || c.accept(" ") || c.accept(", "); m.hasClock {
		m.Time = m.Add(c.clock() - c.offset())
	}
	return m, !c.failed && c.rest == ""
}

func (c *cursor) clock() time.Duration {
	digits, _ := cutDigits(c.rest)
	hour := c.integer(max(1, min(2, len(digits))), 23)
	c.require(c.accept(":"))
	since := time.Duration(c.integer(2, 59)) * time.Minute
	if c.accept(":") {
		since += time.Duration(c.integer(2, 59)) * time.Second
		if c.accept(".") || c.accept(",") {
			digits, c.rest = cutDigits(c.rest)
			c.require(digits != "")
			for i, unit := 0, time.Second/10; i < len(digits); i, unit = i+1, unit/10 {
				since += time.Duration(digits[i]-'0') * unit
			}
		}
	}
	_ = c.accept(" ") || c.accept("\u202F")
	if pm := c.accept("PM") || c.accept("pm"); pm || c.accept("AM") || c.accept("am") {
		c.require(hour >= 1 && hour <= 12)
		if hour %= 12; pm {
			hour += 12
		}
	}
	return since + time.Duration(hour)*time.Hour
}

func (c *cursor) offset() time.Duration {
	if c.accept(" "); c.rest == "" || c.accept("Z") || c.accept("UTC") {
		return 0
	}
	sign := time.Duration(1)
	if c.accept("-") {
		sign = -1
	} else {
		c.require(c.accept("+"))
	}
	minutes := 60 * c.integer(2, 23)
	if c.accept(":") || c.rest != "" {
		minutes += c.integer(2, 59)
	}
	return sign * time.Duration(minutes) * time.Minute
}
