package format

import (
	"strings"
	"unicode"

	"rockygo/compiler/internal/dsl"
	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

const maxEmptyLines = 2

// Pipeline returns the edits that give a .rocky model four spaces for each open brace, no
// blanks at the end of a line, at most two empty lines in a row, and one last line ending.
func Pipeline(source string) (edits []text.Edit, refusal *Refusal) {
	masked := syntax.MaskVariables(source, '_')
	if failure := dsl.Lower(masked, 0, dialect.DuckDB()).Error; failure != nil {
		if masked = syntax.MaskVariables(source, '1'); dsl.Lower(masked, 0, dialect.DuckDB()).Error != nil {
			return nil, &Refusal{failure.Span, failure.Message}
		}
	}
	tokens, comments := dsl.Tokens(masked, 0)
	ending, depth, end := lineEnding(source), 0, uint32(0)
	place := func(at text.Span, level int) {
		gap, most := text.Span{Start: end, End: at.Start}, maxEmptyLines+1
		if end == 0 {
			most = maxEmptyLines
		}
		if breaks := lineBreaks(gap.In(source)); breaks > 0 || end == 0 {
			edits = replace(edits, source, gap, strings.Repeat(ending, min(breaks, most))+strings.Repeat(indentation, level))
		}
		end = at.Start + uint32(len(strings.TrimRightFunc(at.In(source), unicode.IsSpace)))
	}
	for i := 0; i < len(tokens) || len(comments) > 0; {
		if len(comments) > 0 && (i == len(tokens) || comments[0].Start < tokens[i].Start) {
			place(comments[0], depth)
			comments = comments[1:]
			continue
		}
		place(tokens[i].Span, depth-leadingClosers(source, tokens, i))
		depth += strings.Count(tokens[i].Word, "{") - strings.Count(tokens[i].Word, "}")
		i++
	}
	return replace(edits, source, text.SpanOf(int(end), len(source)), ending), nil
}

// leadingClosers counts the closing braces in a row on one line, from token i on.
func leadingClosers(source string, tokens syntax.Tokens, i int) (count int) {
	for ; tokens.At(i+count).Word == "}"; count++ {
		if count > 0 && lineBreaks(source[tokens[i+count-1].End:tokens[i+count].Start]) > 0 {
			break
		}
	}
	return count
}
