// Package pgquery asks Postgres's own grammar, which has the last word on its syntax.
//
// That grammar gives no tree for half-typed SQL, so it is never the front end.
// It is asked only whether it takes a text. A build without cgo cannot ask, and
// there our parser's word stands.
package pgquery

import (
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// Overrules reports whether Postgres takes a query that our parser could not read.
func Overrules(tree *syntax.Tree, d *dialect.Dialect) bool {
	failure := tree.Error
	return linked && d.Has(dialect.PostgresGrammar) && failure != nil && !failure.Certain && !failure.Rule && Refusal(tree) == nil
}

// Refusal returns Postgres's objection to the text of a tree, or nil if it is one query.
func Refusal(tree *syntax.Tree) *syntax.Error {
	sql := tree.Extent.In(tree.Source)
	refusal := func(message string, offset int) *syntax.Error {
		start := int(tree.Extent.Start) + offset
		length := strings.IndexAny(sql[offset:]+" ", " \t\r\n")
		return &syntax.Error{Span: text.SpanOf(start, start+length), Message: "Postgres refuses this query: " + message}
	}
	// The library would stop reading at a NUL, and so pass whatever follows.
	if nul := strings.IndexByte(sql, 0); nul >= 0 {
		return refusal("it holds a NUL byte", nul)
	}
	if message, character := objection(sql); message != "" {
		return refusal(message, byteOffset(sql, character))
	}
	// Of all statements, only a query may stand in parentheses.
	if message, _ := objection("(" + sql + "\n)"); message != "" {
		return refusal("it is not one query", 0)
	}
	return nil
}

// byteOffset finds a character, counted from 1. One past the end is placed at the end.
func byteOffset(s string, character int) int {
	for offset := range s {
		if character--; character <= 0 {
			return offset
		}
	}
	return len(s)
}
