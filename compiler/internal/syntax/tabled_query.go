package syntax

import "slices"

// This file holds the clauses of Trino, Spark and ClickHouse.

// atOwnClause reports whether a clause starts with a word that is otherwise a name.
func (p *parser) atOwnClause() bool {
	switch next := p.peek(1); p.tok.word {
	case "sort", "cluster", "distribute":
		return p.spark && next.word == "by"
	case "minus":
		return p.spark
	case "prewhere":
		return p.clickHouse
	case "settings":
		return p.clickHouse && p.peek(2).word == "="
	}
	return false
}

// atRelationSuffix reports whether a word after a table is a keyword rather than its alias.
func (p *parser) atRelationSuffix() bool {
	switch next := p.peek(1); p.tok.word {
	case "final", "sample":
		return p.clickHouse
	case "version", "timestamp", "system_version", "system_time":
		return p.spark && next.word == "as"
	}
	return p.atOwnClause() || p.atJoin()
}

// timeTravel passes "FOR VERSION AS OF …" and its like.
func (p *parser) timeTravel() {
	n := 0
	if p.at("for") {
		n++
	}
	if p.peek(n+1).word == "as" && p.peek(n+2).word == "of" {
		p.seek(p.index + n + 3)
		if p.tok.kind == tokenString {
			p.advance()
		} else {
			p.expr()
		}
	}
}

// readingOptions passes ClickHouse's FINAL and SAMPLE.
func (p *parser) readingOptions() {
	if p.accept("final"); p.accept("sample") {
		if p.expr(); p.accept("offset") {
			p.expr()
		}
	}
}

var joinWords = []string{"inner", "left", "right", "full", "cross", "natural", "outer", "semi", "anti"}

// joinLength counts the words up to and with a JOIN, and is 0 if none is next.
func (p *parser) joinLength() int {
	const longest = 5
	for n := range longest {
		switch word := p.peek(n).word; {
		case word == "join":
			return n + 1
		case slices.Contains(joinWords, word) && (!p.trino || word != "semi" && word != "anti"):
		case !p.clickHouse || !slices.Contains([]string{"global", "any", "all", "asof", "array", "paste"}, word):
			return 0
		}
	}
	return 0
}

// tabledJoin parses a join whose words may come in any order, or a LATERAL VIEW.
func (p *parser) tabledJoin() []JoinStep {
	if p.clause("lateral", "view") {
		return []JoinStep{p.lateralView()}
	}
	p.tok.role |= clauseRole
	var step JoinStep
	unnests, conditional := false, true
	for range p.joinLength() {
		word := p.tok.word
		// ClickHouse's semi and anti joins keep the columns of both sides.
		if kind, ok := joinKinds[word]; ok && (kind < Semi || !p.clickHouse) {
			step.Kind = kind
		} else if ok && step.Kind == Inner {
			step.Kind = Left
		}
		step.Natural, unnests = step.Natural || word == "natural", unnests || word == "array"
		conditional = conditional && word != "cross" && word != "natural" && word != "paste"
		p.advance()
	}
	if unnests {
		return p.arrayJoin()
	}
	step.Right = p.relation()
	if p.trino && conditional && p.atJoin() && p.nest() { // a JOIN b JOIN c ON x ON y
		step.Right = p.joinsFrom(step.Right.Pos().Start, step.Right)
	}
	switch {
	case p.accept("on"):
		step.On = p.expr()
	case p.at("using", "("):
		p.advance()
		step.Using = p.names()
	case p.clickHouse && p.accept("using"):
		p.list(func() { step.Using = append(step.Using, p.name()) })
	case conditional && !p.spark:
		p.expected("`ON` or `USING`")
	}
	return []JoinStep{step}
}

// lateralView parses "[OUTER] f(…) name [AS] column, …".
func (p *parser) lateralView() JoinStep {
	p.accept("outer")
	start := p.tok.Start
	if !p.atCall() && p.peek(1).word != "." {
		return JoinStep{Right: p.bad("a function")}
	}
	function := &TableFunction{}
	function.Call, _ = p.plainCall(start, p.dotted())
	function.node = p.since(start)
	if !p.at("as") {
		function.Alias.Name = p.name()
	}
	if p.accept("as") || p.tok.isName() && !p.atRelationSuffix() {
		p.list(func() { function.Alias.Columns = append(function.Alias.Columns, p.name()) })
	}
	return JoinStep{Kind: Left, Right: function}
}

func (p *parser) arrayJoin() (steps []JoinStep) {
	p.list(func() {
		start := p.tok.Start
		function := &TableFunction{Call: p.lowered(start, "arrayjoin", p.expr()), Elements: true}
		if function.node = p.since(start); p.accept("as") || p.tok.isName() && !p.atRelationSuffix() {
			function.Alias.Name = p.label()
		}
		steps = append(steps, JoinStep{Right: function})
	})
	return steps
}

// bareValues parses VALUES where a row of one value needs no parentheses.
func (p *parser) bareValues() *Values {
	start := p.tok.Start
	p.advance()
	var rows [][]Expr
	p.list(func() {
		x := p.expr()
		if row, ok := x.(*Call); ok && row.Function.Key() == "row" && row.Args != nil {
			rows = append(rows, row.arguments())
		} else {
			rows = append(rows, []Expr{x})
		}
	})
	return &Values{p.since(start), rows}
}

// atValues reports whether a VALUES list starts n tokens ahead.
func (p *parser) atValues(n int) bool {
	next := p.peek(n + 1)
	return p.peek(n).word == "values" && !p.clickHouse &&
		(next.word == "(" || p.trino || p.spark && (next.kind == tokenNumber || next.kind == tokenString))
}

// groupingSuffix parses what Spark and ClickHouse allow after the keys of GROUP BY.
func (p *parser) groupingSuffix(grouping *Grouping) {
	for p.accept("with", "rollup") || p.accept("with", "cube") || p.accept("with", "totals") {
		grouping.Sets, grouping.Always = true, nil
	}
	if p.at("grouping", "sets") {
		p.groupingElement(grouping)
		grouping.Always = nil
	}
}

// distribution parses Spark's other clauses that order rows.
func (p *parser) distribution() (keys []Expr) {
	for p.spark && p.peek(1).word == "by" && (p.clause("sort") || p.clause("cluster") || p.clause("distribute")) {
		keys = append(keys, p.orderBy()...)
	}
	return keys
}

// fill passes ClickHouse's WITH FILL, whose bounds are constants.
func (p *parser) fill() {
	if p.accept("with", "fill") {
		for p.acceptAny("from", "to", "step", "staleness") {
			p.expr()
		}
	}
}

// clickHouseSelect parses a SELECT with the clauses that follow it, which there belong to one branch of a set operation.
func (p *parser) clickHouseSelect() Body {
	start := p.tok.Start
	query := &Query{Body: p.selectBody(), bare: true}
	end := p.index
	if p.tail(query); p.index == end {
		return query.Body
	}
	query.node = p.since(start)
	return query
}

// clickHouseLimits parses LIMIT BY, whose keys are resolved as sort keys are, then LIMIT and SETTINGS.
func (p *parser) clickHouseLimits(query *Query) {
	if p.accept("interpolate") && p.at("(") {
		p.passUnread()
	}
	for more := true; more; {
		if query.Limits = append(query.Limits, p.limits(query)...); query.Limits != nil && p.accept(",") {
			query.Limits = append(query.Limits, p.expr())
		}
		if more = query.Limits != nil && p.at("by"); more {
			query.OrderBy = append(query.OrderBy, p.orderBy()...)
		}
	}
	if p.accept("with", "ties"); p.atOwnClause() && p.clause("settings") {
		p.list(func() {
			p.label()
			p.expect("=")
			p.expr()
		})
	}
}

// atCTE tells ClickHouse's "name AS (query)" from its "expression AS name".
func (p *parser) atCTE() bool {
	n := 1
	if open := p.peek(n); open.word == "(" && open.closer != 0 {
		n = int(open.closer) + 1 - p.index
	}
	return p.tok.isName() && p.peek(n).word == "as" && (p.peek(n+1).word == "(" || p.peek(n+2).word == "(" && p.peek(n+1).word == "materialized")
}

// withAlias parses "expression AS name" in a WITH clause.
func (p *parser) withAlias() {
	var x Expr
	if p.atArrowLambda(nil) {
		x = p.lambda()
	} else {
		x = p.expr()
	}
	if p.aliased(x); len(p.aliases) == 0 || p.aliases[len(p.aliases)-1].X != x {
		p.expected("`AS`")
	}
}

// takeAliases returns the aliases that have been given since a mark.
func (p *parser) takeAliases(mark int) (taken []Item) {
	taken, p.aliases = append(taken, p.aliases[mark:]...), p.aliases[:mark]
	return taken
}
