package format

import "slices"

// expression lets a range break before its loosest operators, and so on inwards.
func (l *layout) expression(lo, hi int) {
	if hi-lo < 2 {
		return
	}
	if joints := l.joints(lo, hi); joints != nil {
		l.chain(lo, hi, joints, 0).hangs = true
	} else if comparisons := l.operators(lo, hi, "=", "<>", "!=", "<", "<=", ">", ">=", ":=", "=>", ":"); comparisons != nil {
		each(lo, hi, comparisons, l.expression)
	} else if sums := l.operators(lo, hi, "+", "-", "||"); sums != nil {
		l.chain(lo, hi, sums, 1)
	} else if products := l.operators(lo, hi, "*", "/"); products != nil {
		l.chain(lo, hi, products, 1)
	} else {
		l.atoms(lo, hi)
	}
}

func (l *layout) chain(lo, hi int, operators []int, level int) *group {
	g := l.group(lo, hi)
	const qualifiedName = 3 // tokens
	// After a short left side, as in 1 - f(…), the brackets are the better place to break.
	hugs := level > 0 && len(operators) == 1 && operators[0]-lo <= qualifiedName && l.tokens[operators[0]-1].Partner < 0 &&
		l.find(operators[0], hi, func(i int) bool { return l.ends[i] > i }) != nil
	for _, i := range operators {
		if !hugs {
			l.breakAt(g, i, level)
		}
	}
	each(lo, hi, operators, l.expression)
	return g
}

// joints returns the ORs of a range, or else its ANDs other than those of BETWEEN.
func (l *layout) joints(lo, hi int) []int {
	if ors := l.find(lo, hi, l.isKeyword("or")); ors != nil {
		return ors
	}
	between := false
	return l.find(lo, hi, func(i int) bool {
		word := l.tokens[i].Keyword()
		joins := word == "and" && !between
		between = word == "between" || between && word != "and"
		return joins
	})
}

// operators returns those of a range that have both sides.
func (l *layout) operators(lo, hi int, words ...string) []int {
	return l.find(lo, hi, func(i int) bool {
		t := l.tokens[i]
		return slices.Contains(words, t.Word) && !t.Prefix && lo < i && i < hi-1 && l.tokens[i-1].Word != "." && !l.asWritten(i)
	})
}

// atoms lays out the brackets and the CASEs of a range.
func (l *layout) atoms(lo, hi int) {
	for _, i := range l.find(lo, hi, func(i int) bool { return l.ends[i] > i }) {
		if l.tokens[i].Opens() {
			l.brackets(i, l.ends[i])
		} else {
			l.cases(i, l.ends[i])
		}
	}
}

// tinyWidth is that of brackets which are never worth three lines, as in decimal(10, 2).
const tinyWidth = 12

func (l *layout) brackets(open, closer int) {
	if l.isOpaque(open) || l.isTiny(open, closer) {
		return
	}
	g := l.group(open, closer+1)
	l.breakAt(g, open+1, 1)
	l.breakAt(g, closer, 0)
	if l.find(open+1, closer, func(i int) bool { return l.tokens[i].Clause }) == nil {
		l.list(g, open+1, closer, l.commas(open+1, closer), 1)
		return
	}
	owner, first := l.tokens.At(open-1).Keyword(), l.tokens[open+1].Keyword()
	isWindow := slices.Contains([]string{"partition", "order", "rows", "range", "groups", ""}, first) && l.tokens[open+1].Word != "("
	if g.forced = (owner == "as" || owner == "materialized") && !isWindow; g.forced {
		l.statement(open+1, closer)
	} else {
		g.forced = len(l.clauses(g, open+1, closer, 1)) > maxInlineClauses
	}
}

// isOpaque reports whether brackets may be a name or a parameter on a warehouse whose grammar is not known.
func (l *layout) isOpaque(open int) bool { return !l.dialect.Exact && l.tokens[open].Word != "(" }

func (l *layout) isTiny(open, closer int) bool {
	width := 0
	for i := open + 1; i <= closer && width <= tinyWidth; i++ {
		if width += int(l.tokens[i].End - l.tokens[i].Start); l.gaps[i].comments != nil || l.tokens[i].Clause {
			return false
		}
	}
	return width <= tinyWidth
}

// cases gives each WHEN a line if there are several, and its THEN another if that is too long.
func (l *layout) cases(start, end int) {
	g := l.group(start, end+1)
	arms := l.find(start+1, end, l.isKeyword("when", "else"))
	g.forced = len(arms) > 1 && l.tokens[arms[1]].Word == "when"
	l.breakAt(g, end, 0)
	from := start + 1
	for _, next := range append(arms, end) {
		l.arm(from, next)
		if from = next; next < end {
			l.breakAt(g, next, 1)
		}
	}
}

func (l *layout) arm(lo, hi int) {
	g, thens := l.group(lo, hi), l.find(lo, hi, l.isKeyword("then"))
	for _, then := range thens {
		l.breakAt(g, then, 1)
	}
	if word := l.tokens[lo].Keyword(); word == "when" || word == "else" {
		lo++
	}
	each(lo, hi, thens, l.expression)
}
