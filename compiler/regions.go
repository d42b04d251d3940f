package compiler

import (
	"cmp"
	"slices"
	"strings"

	"rockygo/compiler/internal/dsl"
	"rockygo/compiler/internal/syntax"
	"rockygo/internal/text"
)

// construct is some tokens that belong together, from first to last.
type construct struct {
	first, last int
	kind        constructKind
}

// constructKind is in the order that constructs nest, until a bracket or a CASE starts again.
type constructKind uint8

const (
	bracketed constructKind = iota // brackets, or CASE and END
	clause
	listItem
)

// constructs finds those of any tokens, in one pass. One that is never closed ends with what holds it.
func constructs(tokens syntax.Tokens) (found []construct) {
	var open []construct
	// end closes the innermost constructs at token last, as long as they pass a test.
	end := func(last int, test func(construct) bool) {
		for len(open) > 0 && test(open[len(open)-1]) {
			c := open[len(open)-1]
			if open, c.last = open[:len(open)-1], last; c.first <= last {
				found = append(found, c)
			}
		}
	}
	isUnclosed := func(c construct) bool { return c.kind != bracketed || tokens[c.first].Partner < 0 }
	for i, t := range tokens {
		switch {
		case t.Clause:
			end(i-1, func(c construct) bool { return isUnclosed(c) && (c.kind != bracketed || c.first < i-1) })
			open = append(open, construct{first: i, kind: clause})
		case t.Opens(), t.Keyword() == "case":
			open = append(open, construct{first: i}, construct{first: i + 1, kind: listItem})
		case t.Closes() && t.Partner >= 0:
			end(i-1, func(c construct) bool { return c.first > t.Partner })
			end(i, func(c construct) bool { return c.first == t.Partner && c.kind == bracketed })
		case t.Keyword() == "end":
			end(i-1, func(c construct) bool { return c.kind == listItem && tokens.At(c.first-1).Keyword() == "case" })
			last := len(open)
			end(i, func(c construct) bool {
				return len(open) == last && c.kind == bracketed && tokens[c.first].Word == "case"
			})
		case t.Word == ",":
			end(i-1, func(c construct) bool { return c.kind == listItem })
			open = append(open, construct{first: i + 1, kind: listItem})
		}
		if t.Clause || tokens.At(i-1).Clause && t.Keyword() == "by" {
			end(i-1, func(c construct) bool { return c.kind == listItem && c.first == i })
			open = append(open, construct{first: i + 1, kind: listItem})
		}
	}
	end(len(tokens)-1, func(construct) bool { return true })
	return found
}

func (l layout) span(first, last int) text.Span {
	return text.Span{Start: l.tokens[first].Start, End: l.tokens[last].End}
}

// Fold is a part of a file that an editor may hide, all but its first line.
type Fold struct {
	text.Span
	Comment bool
}

// Folds returns a model's front matter, runs of comments, clauses, CASEs and what its
// brackets hold, ordered by their starts, the outer first. A closing bracket or END is left in sight.
func (s *Snapshot) Folds(m *Model) (folds []Fold) {
	l := s.layoutOf(m, m.Def.File.Text)
	if matter := l.source[:m.Def.Body.Start]; matter != "" {
		folds = append(folds, Fold{Span: text.SpanOf(strings.IndexByte(matter, '-'), len(strings.TrimRight(matter, " \t\r\n")))})
	}
	folds = append(folds, l.commentRuns()...)
	for _, c := range constructs(l.tokens) {
		switch last := l.tokens[c.last]; {
		case c.kind == bracketed && (last.Partner == c.first || last.Keyword() == "end"):
			folds = append(folds, Fold{Span: l.span(c.first, c.last-1)})
		case c.kind == bracketed, c.kind == clause && l.tokens[c.first].Word != "with" && (!last.Closes() || last.Partner < 0 || l.hasLineBreak(c.first, last.Partner)):
			folds = append(folds, Fold{Span: l.span(c.first, c.last)})
		}
	}
	for _, cte := range m.CTEs() {
		if l.tree == nil { // a let has no brackets
			folds = append(folds, Fold{Span: cte.Extent})
		}
	}
	slices.SortFunc(folds, func(a, b Fold) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
	return folds
}

func (l layout) hasLineBreak(first, last int) bool {
	return strings.ContainsAny(l.span(first, last).In(l.source), "\r\n")
}

// commentRuns joins the comments that start lines in a row.
func (l layout) commentRuns() (runs []Fold) {
	for _, comment := range l.comments {
		before := strings.TrimRight(l.source[:comment.Start], " \t")
		if before != "" && !strings.HasSuffix(before, "\n") {
			continue
		}
		ended := len(strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r"))
		if last := len(runs) - 1; last >= 0 && int(runs[last].End) == ended {
			runs[last].End = comment.End
		} else {
			runs = append(runs, Fold{comment, true})
		}
	}
	return runs
}

// Enclosing returns ever larger parts of a model's file around an offset: its word,
// expressions, list items, brackets, clauses and queries, and last the whole file.
func (s *Snapshot) Enclosing(m *Model, offset uint32) (chain []text.Span) {
	l := s.layoutOf(m, m.Def.File.Text)
	at := text.Span{Start: offset, End: offset}
	var around []text.Span
	consider := func(spans ...text.Span) {
		for _, span := range spans {
			if span.Start < span.End && encloses(span, at) {
				around = append(around, span)
			}
		}
	}
	for _, t := range []syntax.Token{l.tokens.At(l.tokens.Before(offset + 1)), l.tokens.At(l.tokens.Before(offset))} {
		if t.Kind != syntax.PunctuationToken && around == nil {
			consider(t.Span)
		}
	}
	if around != nil {
		at = around[0]
	}
	consider(l.comments...)
	for _, c := range constructs(l.tokens) {
		if consider(l.span(c.first, c.last)); l.tokens[c.first].Partner == c.last && c.last > c.first+1 {
			consider(l.span(c.first+1, c.last-1))
		}
	}
	if l.tree == nil {
		consider(dsl.Lower(syntax.MaskVariables(l.source, '_'), m.Def.Body.Start, s.dialect).Constructs()...)
	} else {
		syntax.Walk(l.tree.Query, func(n syntax.Node) bool {
			consider(n.Pos())
			return true
		})
	}
	slices.SortStableFunc(around, func(a, b text.Span) int { return cmp.Compare(a.End-a.Start, b.End-b.Start) })
	for _, span := range append(around, text.SpanOf(0, len(l.source))) {
		if last := len(chain) - 1; last < 0 || span != chain[last] && encloses(span, chain[last]) {
			chain = append(chain, span)
		}
	}
	return chain
}
