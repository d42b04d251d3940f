package syntax

import "strings"

// postgresKeywordExpr parses an expression that only Postgres begins with this keyword, or returns nil.
func (p *parser) postgresKeywordExpr() Expr {
	start, word := p.tok.Start, p.tok.word
	switch word {
	case "current_time", "current_timestamp", "localtime", "localtimestamp":
		var precision []Expr
		if p.advance(); p.at("(") {
			p.enclosed("(", func() { precision = []Expr{p.wholeNumber()} })
		}
		return p.lowered(start, word, precision...)
	case "current_date", "current_role", "current_user", "session_user", "user", "current_catalog", "current_schema":
		if word == "current_schema" && p.peek(1).word == "(" {
			return nil
		}
		p.advance()
		return p.lowered(start, word)
	case "system_user": // a plain name until Postgres 16
		name := p.ident()
		return &Name{node{name.Span}, []Ident{name}}
	case "collation":
		if p.at("collation", "for") {
			p.advance()
			call := p.special(func() (string, []Expr) { return "pg_collation_for", []Expr{p.expr()} })
			return p.lowered(start, call.Function.Name, call.arguments()...)
		}
	case "array":
		if p.peek(1).word == "[" {
			p.advance()
			return p.arrayLiteral(start)
		}
	case "interval":
		return p.postgresInterval()
	}
	return nil
}

func (c *Call) arguments() (list []Expr) {
	for _, arg := range c.Args {
		list = append(list, arg.X)
	}
	return list
}

func (p *parser) wholeNumber() Expr {
	if p.tok.kind != tokenNumber || strings.Contains(p.tok.In(p.src), ".") {
		return p.bad("a whole number")
	}
	return p.primary()
}

// arrayLiteral parses the brackets of ARRAY[1, 2] or ARRAY[[1], [2]].
func (p *parser) arrayLiteral(start uint32) Expr {
	defer p.unnest()
	if !p.nest() {
		return p.bad("an expression")
	}
	var elements []Expr
	p.enclosed("[", func() {
		switch {
		case p.at("["):
			p.list(func() { elements = append(elements, p.arrayLiteral(p.tok.Start)) })
		case !p.at("]"):
			elements = p.exprs()
		}
	})
	return p.lowered(start, "array", elements...)
}

// postgresInterval parses INTERVAL '1' DAY, or returns nil.
func (p *parser) postgresInterval() Expr {
	start, next := p.tok.Start, p.peek(1)
	if next.kind == tokenNumber || next.word == "(" && next.closer != 0 && p.tokens[next.closer+1].kind != tokenString {
		p.notOnPostgres(next.Span, "an interval that is not in quotes", "write `interval '3 days'`, or `n * interval '1 day'`")
		return p.interval()
	}
	if next.kind != tokenString {
		return nil
	}
	p.advance()
	value, to := p.stringLiteral(), &TypeName{Name: "interval"}
	p.intervalFields(to)
	return &Cast{node: p.since(start), X: value, Type: to}
}

// postgresCall parses a keyword of Postgres's own that takes arguments, or returns nil.
func (p *parser) postgresCall() Expr {
	switch word := p.tok.word; {
	case word == "greatest", word == "least", word == "grouping", word == "xmlconcat", word == "row":
		return p.listCall()
	case word == "treat":
		return p.cast()
	case word == "normalize":
		return p.special(func() (string, []Expr) {
			args := []Expr{p.expr()}
			if p.accept(",") && !p.acceptAny("nfc", "nfd", "nfkc", "nfkd") {
				p.expected("`NFC`, `NFD`, `NFKC` or `NFKD`")
			}
			return word, args
		})
	case strings.HasPrefix(word, "json") && p.tok.isName() && !p.tok.isFunctionName():
		return p.jsonCall()
	case strings.HasPrefix(word, "xml") && !p.tok.isFunctionName():
		return p.xmlCall()
	}
	return nil
}

// postgresIs parses what only Postgres has after IS or IS NOT, or returns nil.
// These tests are NULL for NULL, so they are calls.
func (p *parser) postgresIs(start uint32, x Expr, not bool) Expr {
	var function string
	switch {
	case p.accept("document"):
		function = "is document"
	case p.accept("json"):
		function = "is json"
		p.acceptAny("value", "array", "object", "scalar")
		p.uniqueKeys()
	case p.acceptAny("nfc", "nfd", "nfkc", "nfkd") || p.at("normalized"):
		function = "is_normalized"
		p.expect("normalized")
	default:
		return nil
	}
	test := p.lowered(start, function, x)
	if not {
		return &Unary{test.node, "not", test}
	}
	return test
}

// overlaps parses the rest of (a, b) OVERLAPS (c, d).
func (p *parser) overlaps(start uint32, left Expr) Expr {
	p.advance()
	var args []Expr
	for _, side := range []Expr{left, p.primary()} {
		if row, ok := side.(*Call); ok && row.Function.Name == "row" && len(row.Args) == 2 {
			args = append(args, row.arguments()...)
		} else {
			p.fail(side.Pos(), "OVERLAPS compares two pairs", "write `(start, end) OVERLAPS (start, end)`")
		}
	}
	return p.lowered(start, "overlaps", args...)
}

// selectable reports whether Postgres lets a subscript or a dot follow x, which has just been read.
func (p *parser) selectable(x Expr) bool {
	switch x := x.(type) {
	case *Name, *Index, *Field, *Marker:
		return true
	case *Subquery:
		if x.Kind == ScalarSubquery {
			return true
		}
	}
	last := &p.tokens[p.index-1]
	return last.word == ")" && last.End > x.Pos().End || p.src[last.Start] == '$' && last.kind == tokenOpaque
}

// postgresSelection parses a field, ".*", or a run of subscripts, which are the dimensions of one.
func (p *parser) postgresSelection(start uint32, x Expr) Expr {
	if !p.selectable(x) {
		p.notOnPostgres(p.tok.Span, "`"+p.tok.word+"` straight after this expression", "put the expression in parentheses")
	}
	switch {
	case p.accept(".", "*"):
		return p.lowered(start, "fields", x)
	case p.at("."):
		return p.member(start, x)
	}
	index := &Index{X: x}
	for p.at("[") {
		p.enclosed("[", func() {
			if !p.at(":") {
				index.Bounds = append(index.Bounds, p.expr())
			}
			if p.accept(":") {
				if index.Slice = true; !p.at("]") {
					index.Bounds = append(index.Bounds, p.expr())
				}
			}
		})
	}
	index.node = p.since(start)
	return index
}
