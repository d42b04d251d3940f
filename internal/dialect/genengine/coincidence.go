package main

import (
	"regexp"
	"strings"
)

// A result that repeats a peculiarity of a sample, or of the server, holds for that one alone.
// These match it, by dialect: in any call with arguments, and in one with an array or a map.
var (
	peculiarParameters = map[string]*regexp.Regexp{
		"clickhouse": regexp.MustCompile(`'|\((1|2|5|7|11|12)[,)]|Decimal\((8|13|47),|, [2-57]\)`),
		"spark":      regexp.MustCompile(`decimal\((9,3|23,7)\)`),
	}
	peculiarParts = map[string]*regexp.Regexp{
		"clickhouse": regexp.MustCompile(`\b(Int16|Float32)\b`),
		"spark":      regexp.MustCompile(`\b(smallint|tinyint|float)\b`),
	}
	nestedParameter = regexp.MustCompile(`\b(array|map)\b`)
)

// withoutCoincidence returns a row, with an unknown result if it has such a peculiarity.
func withoutCoincidence(dialect, row string) string {
	const result, firstParameter = 2, 4
	cells := strings.Split(row, "\t")
	if peculiarParameters[dialect] == nil || len(cells) <= firstParameter {
		return row
	}
	if peculiarParameters[dialect].MatchString(cells[result]) ||
		nestedParameter.MatchString(strings.Join(cells[firstParameter:], " ")) && peculiarParts[dialect].MatchString(cells[result]) {
		cells[result] = unexplained
	}
	return strings.Join(cells, "\t")
}
