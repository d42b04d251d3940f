package syntax

// After an error the parser still reads what it can, so that an editor knows the
// names in the rest of the text. What has no place in the tree becomes a stray.

// salvage reads expressions and queries as strays, until done or the end.
func (p *parser) salvage(done func() bool) {
	for !done() && p.tok.kind != tokenEnd {
		if x := p.loosePiece(); x != nil {
			p.strays = append(p.strays, x)
		}
	}
}

// loosePiece reads the expression or query that is next, or else passes one token and returns nil.
func (p *parser) loosePiece() Expr {
	switch before := p.index; {
	case p.at("select"):
		query := p.query()
		return &Subquery{query.node, ScalarSubquery, query}
	case p.tok.isName(), p.atCall(), p.at("("), p.at("["), p.at("case"):
		if x := p.expr(); p.index > before {
			return x
		}
	}
	p.advance()
	return nil
}

// itemWithoutComma reads on in a select list, and always passes a token.
func (p *parser) itemWithoutComma(s *Select) {
	before := p.index
	if p.tok.isName() || p.atCall() {
		s.Items = append(s.Items, p.item())
	}
	p.salvage(func() bool { return p.index > before })
}

// takeStrays returns those that were found since there were so many.
func (p *parser) takeStrays(count int) (taken []Expr) {
	taken, p.strays = append(taken, p.strays[count:]...), p.strays[:count]
	return taken
}

// leftovers gives what stands between a query and the token at end to its last SELECT.
func (p *parser) leftovers(query *Query, end int) {
	count := len(p.strays)
	p.salvage(func() bool { return p.index >= end })
	p.adopt(query.Body, count)
}

func (p *parser) adopt(body Body, count int) {
	switch body := body.(type) {
	case *Select:
		body.Strays = append(body.Strays, p.takeStrays(count)...)
	case *Query:
		p.adopt(body.Body, count)
	case *SetOperation:
		p.adopt(body.Rest[len(body.Rest)-1].Body, count)
	}
}

// endClause reads what is left of a clause, so that the next one is still found.
func (p *parser) endClause() {
	if !p.atClauseEnd() {
		p.unexpected()
		p.salvage(p.atClauseEnd)
	}
}

// endFrom is endClause for FROM, where the joins after a mistake still bring in their tables.
func (p *parser) endFrom(start uint32, from From) From {
	var steps []JoinStep
	for !p.atClauseEnd() {
		switch p.unexpected(); {
		case p.atJoin() && !p.atCall() || p.at("join"):
			steps = append(steps, p.joinStep())
		case p.accept(","):
			steps = append(steps, JoinStep{Right: p.joins()})
		default:
			p.salvage(func() bool { return p.atClauseEnd() || p.atJoin() && !p.atCall() || p.at("join") || p.at(",") })
		}
	}
	return p.joined(start, from, steps)
}

// missingQuery reports that no query is next, and reads the one that follows, if any.
func (p *parser) missingQuery() Body {
	bad := p.bad("a query")
	for !p.atClauseEnd() {
		p.passUnread()
	}
	if p.at("select") {
		return p.selectBody()
	}
	return bad
}
