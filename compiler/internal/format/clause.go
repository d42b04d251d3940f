package format

import (
	"slices"

	"rockygo/compiler/internal/syntax"
)

// Past these counts a construct takes a line for each part, even if it would fit on one.
const (
	maxInlineItems      = 3
	maxInlineConditions = 2
	maxInlineClauses    = 3
)

// statement lays out the query of a model or a CTE. Its clauses get a line each, unless it is as short as SELECT * FROM t.
func (l *layout) statement(lo, hi int) {
	g := l.group(lo, hi)
	starts := l.clauses(g, lo, hi, 0)
	g.forced = len(starts) > 2 || len(starts) == 2 && starts[1] > lo+2
}

// clauses lets a group break before each clause of a query or a window, and returns where they start.
func (l *layout) clauses(g *group, lo, hi, level int) []int {
	starts := l.find(lo, hi, func(i int) bool { return i == lo || l.tokens[i].Clause || l.opensQuery(lo, i) })
	for n, start := range starts {
		end := hi
		if n+1 < len(starts) {
			end = starts[n+1]
		}
		if n > 0 {
			l.breakAt(g, start, level).blank = n == 1 && l.tokens[lo].Keyword() == "with"
		}
		l.clause(start, end)
	}
	return starts
}

// opensQuery reports whether token i is a parenthesis that starts a query after a CTE or a set operator.
func (l *layout) opensQuery(lo, i int) bool {
	if l.tokens[i].Word != "(" {
		return false
	}
	previous := l.tokens.At(i - 1)
	return previous.Word == ")" && l.tokens[lo].Keyword() == "with" || slices.ContainsFunc([]int{1, 2, 3, 4}, func(back int) bool {
		return l.isSetOperator(i-back) && l.headEnd(i-back, i+1) == i
	})
}

func (l *layout) isSetOperator(i int) bool {
	t := l.tokens.At(i)
	return t.Clause && (t.Word == "union" || t.Word == "except" || t.Word == "intersect")
}

// headEnd returns where the keywords that open a clause end.
func (l *layout) headEnd(lo, hi int) int {
	if !l.tokens[lo].Clause {
		return lo
	}
	i := lo + 1
	for i < hi && slices.Contains([]string{"by", "distinct", "all", "recursive", "name"}, l.tokens[i].Keyword()) {
		i++
	}
	if l.tokens.At(i).Keyword() == "on" && l.tokens[lo].Word == "select" {
		return l.ends[i+1] + 1
	}
	return i
}

func (l *layout) clause(lo, hi int) {
	g, body := l.group(lo, hi), l.headEnd(lo, hi)
	l.atoms(lo, body)
	switch word, commas := l.tokens[lo].Keyword(), l.commas(body, hi); {
	case word == "with":
		l.with(g, body, hi, commas)
	case word == "where", word == "having", word == "qualify":
		if joints := l.joints(body, hi); joints != nil {
			g.forced = len(joints) >= maxInlineConditions
			l.breakAt(g, body, 1)
		}
		l.conditions(g, body, hi)
	case l.tokens[lo].Clause && word != "from" && l.find(body-1, hi, l.isKeyword("join")) != nil:
		l.join(g, lo, hi, commas)
	default:
		if commas != nil || word == "select" {
			l.breakAt(g, body, 1)
		}
		aliased := commas != nil && l.find(body, hi, l.isKeyword("as")) != nil
		g.forced = word == "select" && (len(commas) >= maxInlineItems || aliased) || word == "values" && commas != nil
		l.list(g, body, hi, commas, 1)
	}
}

func (l *layout) isKeyword(words ...string) func(int) bool {
	return func(i int) bool { return slices.Contains(words, l.tokens[i].Keyword()) }
}

// with gives each CTE a paragraph.
func (l *layout) with(g *group, lo, hi int, commas []int) {
	// A comma of SEARCH or CYCLE parts no CTEs.
	commas = slices.DeleteFunc(commas, func(i int) bool {
		next := l.tokens.At(i + 2)
		return next.Word != "(" && next.Word != "as" && next.Word != "using"
	})
	g.forced = true
	if l.gaps[lo].mustBreak {
		l.breakAt(g, lo, 0)
	}
	for _, i := range l.listBreaks(commas, hi) {
		l.breakAt(g, i, 0).blank = true
	}
	each(lo, hi, commas, l.atoms)
}

// join puts the condition under the table if they do not fit on one line.
func (l *layout) join(g *group, lo, hi int, commas []int) {
	for _, i := range l.listBreaks(commas, hi) {
		l.breakAt(g, i, 1)
	}
	each(lo, hi, commas, func(lo, hi int) {
		for _, on := range l.find(lo, hi, l.isKeyword("on")) {
			l.conditions(g, lo, on)
			l.breakAt(g, on, 1)
			lo = on + 1
		}
		g.forced = g.forced || l.joints(lo, hi) != nil
		l.conditions(g, lo, hi)
	})
}

// conditions lets a clause break before each AND and OR.
func (l *layout) conditions(g *group, lo, hi int) {
	joints := l.joints(lo, hi)
	for _, i := range joints {
		l.breakAt(g, i, 1)
	}
	each(lo, hi, joints, l.expression)
}

// list lets a group break at each comma.
func (l *layout) list(g *group, lo, hi int, commas []int, level int) {
	const fewestToFill = 8
	fills := len(commas) >= fewestToFill && hi-lo == 2*len(commas)+1 && l.find(lo, hi, func(i int) bool { return l.tokens[i].Kind == syntax.NameToken }) == nil
	for _, i := range l.listBreaks(commas, hi) {
		l.breakAt(g, i, level).fills = fills
	}
	each(lo, hi, commas, l.expression)
}

// listBreaks returns the tokens that start the later lines of a list. Those are its
// commas if one of them follows a comment, as where lists are written comma first.
func (l *layout) listBreaks(commas []int, hi int) (starts []int) {
	commaFirst := slices.ContainsFunc(commas, func(i int) bool { return l.gaps[i].mustBreak })
	for _, i := range commas {
		if l.gaps[i].mustBreak || commaFirst && !l.gaps[i+1].mustBreak {
			starts = append(starts, i)
		} else if i+1 < hi {
			starts = append(starts, i+1)
		}
	}
	return starts
}
