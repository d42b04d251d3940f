package syntax

// pivotStatement parses DuckDB's short forms:
//
//	PIVOT t ON a [IN (…)], … USING sum(x), … GROUP BY b
//	UNPIVOT t ON a, (b, c) AS d INTO NAME n VALUE v
func (p *parser) pivotStatement() *Pivot {
	start := p.tok.Start
	p.advance()
	defer p.allowLabels()()
	pivot := &Pivot{Source: p.joins()}
	for _, introducer := range [][]string{{"on"}, {"using"}, {"group", "by"}} {
		if p.accept(introducer...) {
			p.pivotItems(pivot)
		}
	}
	if p.accept("into", "name") {
		p.name()
		if !p.acceptAny("value", "values") {
			p.expected("`VALUE`")
		}
		p.listOrOne(func() { p.list(func() { p.name() }) })
	}
	pivot.node = p.since(start)
	return pivot
}

// pivotClause parses the standard forms, which follow their source:
//
//	PIVOT (sum(x), … FOR a IN (…) … GROUP BY b)
//	UNPIVOT [INCLUDE NULLS] (v FOR n IN (a, …))
func (p *parser) pivotClause(start uint32, source From) *Pivot {
	p.advance()
	_ = p.accept("include", "nulls") || p.accept("exclude", "nulls")
	defer p.allowLabels()()
	pivot := &Pivot{Source: source}
	p.enclosed("(", func() {
		p.pivotItems(pivot)
		p.expect("for")
		for more := true; more; more = p.tok.isName() || p.at("(") {
			pivot.Uses = append(pivot.Uses, p.expr())
		}
		if p.accept("group", "by") {
			p.pivotItems(pivot)
		}
	})
	pivot.node = p.since(start)
	pivot.Alias = p.alias()
	return pivot
}

func (p *parser) pivotItems(pivot *Pivot) {
	p.list(func() { pivot.Uses = append(pivot.Uses, p.item().X) })
}

// allowLabels lets the values of an IN list have aliases, until the returned function is called.
func (p *parser) allowLabels() (restore func()) {
	outer := p.inPivot
	p.inPivot = true
	return func() { p.inPivot = outer }
}
