package format

import (
	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// layout says where the lines of a query may break. Ranges of tokens are half-open.
type layout struct {
	source  string
	start   uint32
	dialect *dialect.Dialect
	tokens  syntax.Tokens
	// gaps[i] is before token i, and the last is before the end of the text.
	gaps []gap
	// groups are in the order that they start, the outer first.
	groups []*group
	// ends holds the last token of the bracket or CASE that a token starts, or else the token itself.
	ends []int
}

// group is some tokens whose breaks are all taken, unless the whole fits on its line.
type group struct {
	lo, hi int
	forced bool
	// hangs adds a level to its breaks, unless it starts a line.
	hangs bool

	// The printer sets these. base is the level of the line that the group starts on.
	broken bool
	base   int
}

// gap is what lies between two tokens.
type gap struct {
	comments []text.Span
	// group is the one that may break here, or nil, and level is counted from its base.
	group *group
	level int
	// blank asks for an empty line, and fills for a break only where the line is full.
	blank, fills bool
	// mustBreak is true if a comment or a continued string needs a line ending here.
	mustBreak bool
}

func newLayout(source string, start uint32, tokens syntax.Tokens, comments []text.Span, d *dialect.Dialect) *layout {
	l := &layout{source: source, start: start, dialect: d, tokens: tokens, gaps: make([]gap, len(tokens)+1), ends: make([]int, len(tokens))}
	for _, comment := range comments {
		g := &l.gaps[tokens.Starting(comment.Start)]
		g.comments = append(g.comments, comment)
	}
	var cases []int
	for i, t := range tokens {
		l.gaps[i].mustBreak = continuesString(source, tokens, i) || l.gaps[i].comments != nil && lineBreaks(l.space(i).In(source)) > 0
		l.ends[i] = max(i, t.Partner)
		if last := len(cases) - 1; t.Keyword() == "case" {
			cases = append(cases, i)
		} else if t.Keyword() == "end" && last >= 0 {
			l.ends[cases[last]], cases = i, cases[:last]
		}
	}
	return l
}

// space returns the span of gap i.
func (l *layout) space(i int) text.Span {
	at := text.SpanOf(int(l.start), len(l.source))
	if i > 0 {
		at.Start = l.tokens[i-1].End
	}
	if i < len(l.tokens) {
		at.End = l.tokens[i].Start
	}
	return at
}

func (l *layout) group(lo, hi int) *group {
	g := &group{lo: lo, hi: hi}
	l.groups = append(l.groups, g)
	return g
}

// breakAt lets a group break before token i.
func (l *layout) breakAt(g *group, i, level int) *gap {
	if g.lo < i && i < g.hi {
		l.gaps[i].group, l.gaps[i].level = g, level
	}
	return &l.gaps[i]
}

// find returns the tokens of a range, outside any bracket or CASE, that pass a test.
func (l *layout) find(lo, hi int, test func(i int) bool) (found []int) {
	for i := lo; i < hi; i = l.ends[i] + 1 {
		if test(i) {
			found = append(found, i)
		}
	}
	return found
}

func (l *layout) commas(lo, hi int) []int {
	return l.find(lo, hi, func(i int) bool { return l.tokens[i].Word == "," })
}

// each calls visit with the parts of a range between some separators, which belong to no part.
func each(lo, hi int, separators []int, visit func(lo, hi int)) {
	for _, separator := range separators {
		visit(lo, separator)
		lo = separator + 1
	}
	visit(lo, hi)
}
