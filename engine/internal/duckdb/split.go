package duckdb

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"rockygo/internal/text"
)

// splitScript finds the statements of a script, each from its first token to
// its last. DuckDB can split a script too, but does not say where the pieces
// were, and an error has to name its line.
func splitScript(src string) []text.Span {
	var statements []text.Span
	start, end := -1, 0
	flush := func() {
		if start >= 0 {
			statements = append(statements, text.SpanOf(start, end))
		}
		start = -1
	}
	for at := 0; at < len(src); {
		length, blank := scan(src[at:])
		if src[at] == ';' {
			flush()
		} else if !blank {
			if start < 0 {
				start = at
			}
			end = at + length
		}
		at += length
	}
	flush()
	return statements
}

// scan measures the piece that rest starts with, and says whether it is white
// space or a comment. A piece that is never closed takes the rest, and is not
// blank, so that DuckDB gets to report it.
func scan(rest string) (length int, blank bool) {
	switch c, size := utf8.DecodeRuneInString(rest); {
	case unicode.IsSpace(c):
		return size, true
	case strings.HasPrefix(rest, "--"):
		if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
			return end, true
		}
		return len(rest), true
	case strings.HasPrefix(rest, "/*"):
		return blockComment(rest)
	case c == '\'' || c == '"':
		return through(rest, 1, rest[:1]), false // a doubled quote reads as two pieces
	case strings.HasPrefix(rest, "e'") || strings.HasPrefix(rest, "E'"):
		return escapedString(rest), false
	case c == '$':
		tag, _, _ := strings.Cut(leadingWord(rest[1:]), "$")
		if opener := "$" + tag + "$"; strings.HasPrefix(rest, opener) {
			return through(rest, len(opener), opener), false
		}
	}
	return max(1, len(leadingWord(rest))), false
}

func leadingWord(s string) string {
	end := strings.IndexFunc(s, func(r rune) bool {
		return r < 0x80 && r != '_' && r != '$' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
	if end < 0 {
		return s
	}
	return s[:end]
}

// through returns the end of the first closer at or after from.
func through(rest string, from int, closer string) int {
	if at := strings.Index(rest[from:], closer); at >= 0 {
		return from + at + len(closer)
	}
	return len(rest)
}

func escapedString(rest string) int {
	for at := 2; at < len(rest); at++ {
		if rest[at] == '\\' || strings.HasPrefix(rest[at:], "''") {
			at++
		} else if rest[at] == '\'' {
			return at + 1
		}
	}
	return len(rest)
}

// blockComment measures a comment, which may hold others.
func blockComment(rest string) (length int, closed bool) {
	depth := 0
	for at := 0; at+1 < len(rest); at++ {
		switch rest[at : at+2] {
		case "/*":
			depth, at = depth+1, at+1
		case "*/":
			depth, at = depth-1, at+1
		}
		if depth == 0 {
			return at + 1, true
		}
	}
	return len(rest), false
}
