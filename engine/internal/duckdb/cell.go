package duckdb

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

var (
	nestedType  = regexp.MustCompile(`^(STRUCT|MAP|UNION|TUPLE|VARIANT)\b|\]$`)
	numericType = regexp.MustCompile(`^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BIGNUM|FLOAT|DOUBLE)$`)
	// jsonToken matches each string, and each number of DuckDB's JSON, which has three that JSON lacks.
	jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?(?:[0-9][0-9.eE+-]*|NaN|Infinity)`)
)

func isNested(typ string) bool { return nestedType.MatchString(typ) }

// cellJSON spells a value, given DuckDB's text for it and, if it is nested, its JSON.
func cellJSON(typ string, text, document *string) json.RawMessage {
	switch {
	case text == nil:
		return json.RawMessage("null")
	case document != nil:
		exact := json.RawMessage(jsonToken.ReplaceAllStringFunc(*document, func(token string) string {
			if token[0] == '"' || survivesAsNumber(token) {
				return token
			}
			return `"` + token + `"`
		}))
		if json.Valid(exact) {
			return exact
		}
	case typ == "BOOLEAN", numericType.MatchString(typ) && survivesAsNumber(*text):
		return json.RawMessage(*text)
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(*text) // every string has an encoding
	return json.RawMessage(strings.TrimSpace(quoted.String()))
}

// survivesAsNumber reports whether a reader that holds numbers as doubles would lose no digit.
func survivesAsNumber(token string) bool {
	value, err := strconv.ParseFloat(token, 64)
	switch {
	case err != nil, !json.Valid([]byte(token)):
		return false
	case !strings.ContainsAny(token, ".eE"):
		return -1<<53 < value && value < 1<<53
	default:
		return significant(token) == significant(strconv.FormatFloat(value, 'e', -1, 64))
	}
}

func significant(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
}
