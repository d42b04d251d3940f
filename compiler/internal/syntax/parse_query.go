package syntax

import "rockygo/internal/text"

// atQuery reports whether the token n ahead starts a query. Where it is a
// parenthesis, that depends on what follows each pair: "((select 1) + 2)" is
// an expression, and "((select 1) union select 2)" is a query.
func (p *parser) atQuery(n int) bool {
	for limit := n + MaxDepth; p.peek(n).word == "(" && n < limit; n++ {
		if closer := int(p.peek(n).closer); closer != 0 {
			switch p.tokens[closer+1].word {
			case ")", "union", "except", "intersect", "order", "limit", "offset", "fetch":
			default:
				return false
			}
		}
	}
	switch p.peek(n).word {
	case "select", "from", "with", "table", "pivot", "pivot_wider", "unpivot", "pivot_longer",
		"describe", "desc", "summarize", "show":
		return true
	}
	return p.peek(n).word == "values" && p.peek(n+1).word == "("
}

func (p *parser) query() *Query {
	start := p.tok.Start
	defer p.unnest()
	if !p.nest() {
		return &Query{node: p.since(start), Body: p.bad("a query")}
	}
	query := &Query{}
	if p.accept("with") {
		query.With = p.with()
		defer p.leaveCTEs(query.With)
	}
	query.Body = p.setOperation(p.intersection, "union", "except")
	if p.accept("order") {
		query.OrderAll = p.at("by", "all")
		query.OrderBy = p.orderBy()
	}
	query.Limits = p.limits()
	query.node = p.since(start)
	return query
}

func (p *parser) parenthesizedQuery() *Query {
	var query *Query
	p.enclosed("(", func() { query = p.query() })
	if query == nil {
		return &Query{node: p.since(p.tok.Start), Body: p.bad("a query")}
	}
	return query
}

func (p *parser) intersection() Body { return p.setOperation(p.simpleQuery, "intersect") }

func (p *parser) setOperation(operand func() Body, operators ...string) Body {
	start := p.tok.Start
	first := operand()
	var rest []Branch
	for op := p.tok.word; p.acceptAny(operators...); op = p.tok.word {
		all := p.at("all")
		p.acceptAny("all", "distinct")
		rest = append(rest, Branch{Op: op, All: all, ByName: p.accept("by", "name"), Body: operand()})
	}
	if rest == nil {
		return first
	}
	return &SetOperation{p.since(start), first, rest}
}

func (p *parser) simpleQuery() Body {
	start := p.tok.Start
	switch p.tok.word {
	case "select", "from":
		return p.selectBody()
	case "values":
		return p.values()
	case "(":
		return p.parenthesizedQuery()
	case "table":
		p.advance()
		return p.selectAll(start, p.bareTable())
	case "pivot", "pivot_wider", "unpivot", "pivot_longer":
		return p.selectAll(start, p.pivotStatement())
	case "describe", "desc", "summarize", "show":
		return p.inspection()
	}
	return p.bad("a query")
}

// selectAll gives the SELECT * that a short form stands for.
func (p *parser) selectAll(start uint32, from From) *Select {
	return &Select{node: p.since(start), Items: implicitStar(start), From: from}
}

func implicitStar(at uint32) []Item {
	return []Item{{X: &Star{node: node{text.Span{Start: at, End: at}}}}}
}

func (p *parser) inspection() Body {
	start, verb := p.tok.Start, p.tok.word
	if p.advance(); verb == "desc" {
		verb = "describe"
	}
	var subject *Query
	switch {
	case p.accept("all", "tables"), p.acceptAny("tables", "databases", "schemas"):
		if p.accept("from") && p.tok.isName() {
			p.dotted()
		}
	case p.atQuery(0) || p.at("("):
		subject = p.query()
	default:
		body := p.selectAll(start, p.bareTable())
		subject = &Query{node: body.node, Body: body}
	}
	return &Inspection{p.since(start), verb, subject}
}

func (p *parser) values() *Values {
	start := p.tok.Start
	p.advance()
	var rows [][]Expr
	for more := true; more; more = p.at(",", "(") && p.accept(",") {
		p.enclosed("(", func() { rows = append(rows, p.exprs()) })
	}
	if p.at(",") && (p.peek(1).word == ")" || p.peek(1).word == ";" || p.peek(1).kind == tokenEnd) {
		p.advance()
	}
	return &Values{p.since(start), rows}
}

func (p *parser) selectBody() *Select {
	start := p.tok.Start
	s := &Select{}
	p.fromClause(s)
	if p.accept("select") {
		p.selectList(s)
		if s.From == nil {
			p.fromClause(s)
		}
	} else {
		s.Items = implicitStar(start)
	}
	s.Where = p.condition("where")
	if p.accept("group") {
		s.GroupBy = p.groupBy()
		p.endClause()
	}
	s.Having = p.condition("having")
	if p.accept("window") {
		p.list(func() {
			name := p.name()
			p.expect("as")
			window := p.window()
			window.Name, s.Windows = name, append(s.Windows, window)
		})
		p.endClause()
	}
	s.Qualify = p.condition("qualify")
	p.sample()
	s.node = p.since(start)
	return s
}

func (p *parser) fromClause(s *Select) {
	if p.accept("from") {
		s.From = p.fromList()
		p.endClause()
	}
}

func (p *parser) condition(keyword string) Expr {
	if !p.accept(keyword) {
		return nil
	}
	defer p.endClause()
	return p.expr()
}

func (p *parser) selectList(s *Select) {
	if s.Distinct = p.at("distinct"); p.accept("distinct", "on") {
		p.enclosed("(", func() { s.DistinctOn = p.exprs() })
	} else {
		p.acceptAny("distinct", "all")
	}
	p.list(func() {
		s.Items = append(s.Items, p.item())
		if !p.at(",") && !p.atClauseEnd() {
			p.expected("`,` or `FROM`")
		}
		for !p.at(",") && !p.atClauseEnd() {
			p.skip()
		}
	})
}

// item parses "x", "x AS name", "x name" or "name: x".
func (p *parser) item() Item {
	if p.atPrefixAlias() {
		alias := p.ident()
		p.advance()
		return Item{p.expr(), alias}
	}
	item := Item{X: p.expr()}
	if p.accept("as") {
		item.Alias = p.label()
	} else if p.tok.isName() {
		item.Alias = p.aliasWithoutAs()
	}
	return item
}

func (p *parser) aliasWithoutAs() Ident {
	switch p.bareAlias = p.tok; {
	case p.peek(1).word == "." || p.peek(1).word == "(" && p.tok.misspells() == "":
		p.fail(p.tok.Span, "expected `,` before "+p.describe(p.tok), "separate the items of a list with commas")
	case p.dialect.Exact && p.dialect.NeedsAs(p.tok.word):
		p.fail(p.tok.Span, "the keyword "+p.describe(p.tok)+" cannot be an alias by itself", "write `AS "+p.tok.In(p.src)+"`")
	}
	return p.ident()
}

func (p *parser) atPrefixAlias() bool { return p.peek(1).word == ":" && p.tok.isName() }

func (p *parser) groupBy() *Grouping {
	p.expect("by")
	grouping := &Grouping{All: p.acceptAny("all", "*")}
	if !grouping.All {
		p.list(func() {
			before := len(grouping.Keys)
			if plain := p.groupingElement(grouping); plain {
				grouping.Always = append(grouping.Always, grouping.Keys[before:]...)
			}
		})
	}
	return grouping
}

// groupingElement adds an element's keys, and reports whether it is no set.
func (p *parser) groupingElement(grouping *Grouping) (plain bool) {
	switch {
	case p.accept("(", ")"):
		grouping.Sets = true
	case p.peek(1).word == "(" && p.acceptAny("rollup", "cube"), p.accept("grouping", "sets"):
		grouping.Sets = true
		defer p.unnest()
		if p.nest() {
			p.enclosed("(", func() { p.list(func() { p.groupingElement(grouping) }) })
		}
	default:
		key := p.expr()
		if row, ok := key.(*Call); ok && row.Function.Name == "row" {
			for _, field := range row.Args {
				grouping.Keys = append(grouping.Keys, field.X)
			}
		} else {
			grouping.Keys = append(grouping.Keys, key)
		}
		return true
	}
	return false
}

// orderBy parses what follows ORDER, and returns the sort keys.
func (p *parser) orderBy() (keys []Expr) {
	p.expect("by")
	p.list(func() {
		if !p.accept("all") {
			keys = append(keys, p.expr())
		}
		p.acceptAny("asc", "desc")
		_ = p.accept("nulls", "first") || p.accept("nulls", "last")
	})
	return keys
}

func (p *parser) limits() (counts []Expr) {
	for {
		switch {
		case p.accept("limit", "all"):
		case p.acceptAny("limit", "offset"):
			counts = append(counts, p.expr())
			p.acceptAny("%", "percent", "row", "rows")
		case p.accept("fetch", "first"), p.accept("fetch", "next"):
			if !p.acceptAny("row", "rows") {
				counts = append(counts, p.expr())
				p.acceptAny("row", "rows")
			}
			p.expect("only")
		default:
			return counts
		}
	}
}

// sample passes a sampling clause. It holds only constants, so the tree has no use for it.
func (p *parser) sample() {
	if !p.accept("using", "sample") && !p.accept("tablesample") {
		return
	}
	if p.tok.isName() {
		p.advance()
	}
	if p.tok.kind == tokenNumber || p.tok.kind == tokenOpaque {
		p.advance()
		p.acceptAny("%", "percent", "rows")
	} else if !p.at("(") {
		p.expected("a sample size")
	}
	if p.at("(") {
		p.skip()
	}
	if p.accept("repeatable") && p.at("(") {
		p.skip()
	}
}
