package text

import (
	"iter"
	"strings"
)

// maxSuggested bounds the quadratic comparison; no real name is longer.
const maxSuggested = 256

// Nearest returns the candidate that word most likely misspells, or "". Longer
// words may be further off: one edit for every three characters, up to three.
func Nearest(word string, candidates iter.Seq[string]) string {
	return NearestWithin(word, candidates, min(max(len(word)/3, 1), 3))
}

// NearestWithin returns the candidate fewest edits from word, ignoring case, or
// "" if none is within limit. Ties go to the name that sorts first, so the
// order of candidates does not matter.
func NearestWithin(word string, candidates iter.Seq[string], limit int) string {
	if len(word) > maxSuggested {
		return ""
	}
	best := ""
	word = strings.ToLower(word)
	for candidate := range candidates {
		if gap := len(candidate) - len(word); gap > limit || -gap > limit {
			continue
		}
		edits := distance(word, strings.ToLower(candidate), limit)
		if edits < limit || edits == limit && (best == "" || candidate < best) {
			best, limit = candidate, edits
		}
	}
	return best
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
// It gives up with a value above limit as soon as the answer must be.
func distance(a, b string, limit int) int {
	var rows [3][]int
	cells := make([]int, 3*(len(b)+1))
	for i := range rows {
		rows[i] = cells[i*(len(b)+1):][:len(b)+1]
	}
	for j := range rows[0] {
		rows[0][j] = j
	}
	for i := 1; i <= len(a); i++ {
		row, above, twoAbove := rows[i%3], rows[(i+2)%3], rows[(i+1)%3]
		row[0] = i
		least := i
		for j := 1; j <= len(b); j++ {
			replace := above[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, above[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], twoAbove[j-2]+1)
			}
			least = min(least, row[j])
		}
		if least > limit {
			return least
		}
	}
	return rows[len(a)%3][len(b)]
}
