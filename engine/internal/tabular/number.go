package tabular

import (
	"strconv"
	"strings"
)

// number is a number as it was written, less the separators of its thousands.
type number struct {
	sign            string // "" or "-"
	whole, fraction string
	exponent        string // with its e
	special         string // NaN or Infinity
	// isCode is true of 007 and +4722334455, which would lose something as numbers.
	isCode bool
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func cutDigits(s string) (digits, rest string) {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return s[:n], s[n:]
}

var specialNumbers = map[string]string{"NaN": "NaN", "nan": "NaN", "inf": "Infinity", "Inf": "Infinity", "Infinity": "Infinity"}

// parseNumber reads a number whose decimal separator is mark.
func parseNumber(s string, mark byte) (n number, ok bool) {
	plus := strings.HasPrefix(s, "+")
	switch {
	case plus:
		s = s[1:]
	case strings.HasPrefix(s, "-"):
		n.sign, s = "-", s[1:]
	case strings.HasPrefix(s, "−"):
		n.sign, s = "-", s[len("−"):]
	}
	if n.whole, s = cutDigits(s); n.whole == "" && (s == "" || s[0] != mark) {
		n.special = specialNumbers[s]
		return n, n.special != ""
	}
	if s != "" && s[0] != mark {
		n.whole, s = ungroup(n.whole, s, mark)
	}
	if s != "" && s[0] == mark {
		if n.fraction, s = cutDigits(s[1:]); n.fraction == "" {
			return n, false
		}
	}
	n.isCode = len(n.whole) > 1 && n.whole[0] == '0' || plus && len(n.whole) > 6 && n.fraction == ""
	if len(s) > 1 && s[0]|0x20 == 'e' {
		n.exponent = s
		value, err := strconv.ParseFloat(n.String(), 64)
		return n, err == nil && !strings.Contains(s, "_") && (value != 0 || strings.Trim(n.whole+n.fraction, "0") == "")
	}
	return n, s == ""
}

var groupSeparators = []string{",", ".", "\u00A0", "\u202F", "\u2009", "'", "’", " "}

// ungroup joins the groups of thousands that follow the first, if they are sound.
func ungroup(first, s string, mark byte) (whole, rest string) {
	if len(first) > 3 || first[0] == '0' {
		return first, s
	}
	for _, separator := range groupSeparators {
		// With plain spaces and no fraction, it is as likely a telephone number.
		if !strings.HasPrefix(s, separator) || separator == " " && strings.IndexByte(s, mark) < 0 {
			continue
		}
		for whole, rest = first, s; strings.HasPrefix(rest, separator); {
			var group string
			if group, rest = cutDigits(rest[len(separator):]); len(group) != 3 {
				return first, s
			}
			whole += group
		}
		return whole, rest
	}
	return first, s
}

func (n number) String() string {
	if n.fraction == "" {
		return n.sign + n.special + n.whole + n.exponent
	}
	return n.sign + n.whole + "." + n.fraction + n.exponent
}

func (n number) isInteger() bool { return n.fraction == "" && n.exponent == "" && n.special == "" }

func (n number) fitsInt64() bool {
	if len(n.whole) < 19 {
		return true
	}
	_, err := strconv.ParseInt(n.sign+n.whole, 10, 64)
	return err == nil
}

// fitsFloat reports whether a float keeps the number's digits. Programs print up to 17 for one.
func (n number) fitsFloat() bool {
	if len(n.whole) <= 15 && len(n.whole)+len(n.fraction) <= 17 || n.exponent != "" {
		return true
	}
	return len(n.whole) <= 15 && len(strings.Trim(n.whole+n.fraction, "0")) <= 17
}

// fixed spells the number with no exponent, if that takes no more than so many decimal places.
func (n number) fixed(scale int) (_ string, ok bool) {
	if n.exponent != "" {
		shift, err := strconv.Atoi(n.exponent[1:])
		if err != nil || shift < -maxDigits || shift > maxDigits {
			return "", false
		}
		zeros := strings.Repeat("0", maxDigits)
		digits, point := zeros+n.whole+n.fraction+zeros, maxDigits+len(n.whole)+shift
		n.whole, n.fraction, n.exponent = strings.TrimLeft(digits[:point], "0"), digits[point:], ""
	}
	if n.fraction = strings.TrimRight(n.fraction, "0"); n.whole == "" {
		n.whole = "0"
	}
	return n.String(), n.special == "" && len(n.fraction) <= scale
}
