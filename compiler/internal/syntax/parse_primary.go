package syntax

import (
	"strconv"
	"strings"
)

// primary parses an expression with no operator outside its brackets.
func (p *parser) primary() Expr {
	start := p.tok.Start
	switch p.tok.kind {
	case tokenNumber:
		return p.literal(Number, strings.ReplaceAll(p.tok.In(p.src), "_", ""))
	case tokenString:
		return p.stringLiteral()
	case tokenOpaque:
		return p.literal(Opaque, "")
	case tokenMarker:
		name := p.ident().Name
		return &Marker{p.since(start), name}
	}
	if x := p.keywordExpr(); x != nil {
		return x
	}
	if x := p.typedLiteral(); x != nil {
		return x
	}
	if !p.tok.isName() && !p.atCall() {
		return p.missingExpr()
	}
	parts := p.dotted()
	switch {
	case p.at("("):
		return p.call(start, parts)
	case p.at(".", "*"):
		p.advance()
		return p.star(start, parts)
	}
	return &Name{p.since(start), parts}
}

func (p *parser) missingExpr() Expr {
	next := p.peek(1).word
	if p.tok.kind == tokenWord && (next == "," || next == "as" || next == "from" || next == "=") {
		p.fail(p.tok.Span, p.describe(p.tok)+" is a reserved word", "to use it as a name, write "+p.dialect.Quoted(p.tok.In(p.src)))
	}
	return p.bad("an expression")
}

// keywordExpr parses an expression that its first token announces, or returns nil.
func (p *parser) keywordExpr() Expr {
	start, next := p.tok.Start, p.peek(1)
	switch word := p.tok.word; {
	case word == "(":
		return p.parenthesized()
	case word == "[":
		return p.listLiteral(start)
	case word == "{":
		return p.structLiteral()
	case word == "*":
		return p.starOrUnpack()
	case word == "#" && next.kind == tokenNumber:
		p.advance()
		index, _ := strconv.Atoi(p.ident().Name)
		return &Position{p.since(start), index}
	case p.tok.class == 0:
		return nil
	case word == "null":
		return p.literal(Null, word)
	case word == "true", word == "false":
		return p.literal(Boolean, word)
	case word == "case":
		return p.caseExpr()
	case word == "interval" && (next.kind == tokenString || next.kind == tokenNumber || next.word == "("):
		return p.interval()
	case word == "lambda" && next.isName():
		return p.lambda()
	case word == "map" && next.word == "{":
		return p.mapLiteral()
	case word == "array" && next.word == "[":
		p.advance()
		return p.listLiteral(start)
	case next.word == "(":
		return p.specialCall()
	}
	return nil
}

func (p *parser) literal(kind LiteralKind, value string) *Literal {
	literal := &Literal{node{p.tok.Span}, kind, value}
	p.advance()
	return literal
}

// stringLiteral joins strings that only a line break separates, as the standard does.
func (p *parser) stringLiteral() *Literal {
	literal := p.literal(String, unquote(p.tok.In(p.src)))
	var more []string
	for p.tok.kind == tokenString && strings.ContainsAny(p.src[literal.End:p.tok.Start], "\r\n") {
		literal.End = p.tok.End
		more = append(more, p.ident().Name)
	}
	literal.Value += strings.Join(more, "")
	return literal
}

// typedLiteral parses a type followed by a string, as in DATE '2024-01-31', or returns nil.
func (p *parser) typedLiteral() Expr {
	if !p.tok.isName() {
		return nil
	}
	length := 1
	if spelling := p.longTypeName(); spelling != nil {
		length = len(spelling.words)
	} else if open := p.peek(1); open.word == "(" && open.closer != 0 && p.dialect.TypeName(p.tok.word) != "" {
		length = int(open.closer) + 1 - p.index
	}
	if p.peek(length).kind != tokenString && !p.atZonedLiteral(length) {
		return nil
	}
	start := p.tok.Start
	to := p.typeName()
	if p.tok.kind != tokenString {
		return p.bad("a string")
	}
	value := p.stringLiteral()
	return &Cast{node: p.since(start), X: value, Type: to}
}

// atZonedLiteral reports whether "WITH TIME ZONE 'text'" is n tokens ahead.
func (p *parser) atZonedLiteral(n int) bool {
	return p.peek(n).word != "at" && p.peek(n+1).word == "time" && p.peek(n+2).word == "zone" && p.peek(n+3).kind == tokenString
}

func (p *parser) interval() Expr {
	start := p.tok.Start
	p.advance()
	amount := p.primary()
	unit := p.intervalUnit()
	return &Cast{node: p.since(start), X: amount, Type: &TypeName{Name: "interval"}, Unit: unit}
}

func (p *parser) intervalUnit() string {
	switch unit := p.tok.word; strings.TrimSuffix(unit, "s") {
	case "year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond",
		"decade", "century", "centurie", "millennium", "millennia":
		p.advance()
		if p.accept("to") {
			p.label()
		}
		return unit
	}
	return ""
}

// parenthesized parses a subquery, a row, or an expression in parentheses.
func (p *parser) parenthesized() Expr {
	start := p.tok.Start
	if p.atQuery(1) {
		return p.subquery(start, ScalarSubquery)
	}
	var list []Expr
	isRow := false
	p.enclosed("(", func() {
		list = p.exprs()
		isRow = len(list) > 1 || p.tokens[p.index-1].word == ","
	})
	if isRow {
		return p.lowered(start, "row", list...)
	}
	return list[0]
}

func (p *parser) subquery(start uint32, kind SubqueryKind) *Subquery {
	query := p.parenthesizedQuery()
	return &Subquery{p.since(start), kind, query}
}

func (p *parser) caseExpr() Expr {
	start := p.tok.Start
	p.advance()
	c := &Case{}
	if !p.at("when") {
		c.Operand = p.expr()
	}
	for more := p.expect("when"); more; more = p.accept("when") {
		c.Whens = append(c.Whens, p.expr())
		p.expect("then")
		c.Thens = append(c.Thens, p.expr())
	}
	if p.accept("else") {
		c.Else = p.expr()
	}
	p.expect("end")
	c.node = p.since(start)
	return c
}

// listLiteral parses [a, b] or the comprehension [f(x) FOR x IN list IF condition].
func (p *parser) listLiteral(start uint32) Expr {
	function := "list_value"
	var args []Expr
	p.enclosed("[", func() {
		if !p.at("]") {
			args = p.exprs()
		}
		if len(args) == 1 && p.accept("for") {
			function, args = "list_transform", p.comprehension(start, args[0])
		}
	})
	return p.lowered(start, function, args...)
}

func (p *parser) comprehension(start uint32, body Expr) []Expr {
	var params []Ident
	p.list(func() { params = append(params, p.name()) })
	p.expect("in")
	list := p.expr()
	if p.accept("if") {
		condition := p.expr()
		list = p.lowered(start, "list_filter", list, &Lambda{node{condition.Pos()}, params, condition})
	}
	return []Expr{list, &Lambda{node{body.Pos()}, params, body}}
}

func (p *parser) structLiteral() Expr {
	start := p.tok.Start
	var fields []Item
	p.braced(func() {
		name := p.label()
		p.expect(":")
		fields = append(fields, Item{p.expr(), name})
	})
	call := p.lowered(start, "struct_pack")
	call.Args = fields
	return call
}

func (p *parser) mapLiteral() Expr {
	start := p.tok.Start
	p.advance()
	var keys, values []Expr
	p.braced(func() {
		keys = append(keys, p.expr())
		p.expect(":")
		values = append(values, p.expr())
	})
	return p.lowered(start, "map", p.lowered(start, "list_value", keys...), p.lowered(start, "list_value", values...))
}

func (p *parser) braced(entry func()) {
	p.enclosed("{", func() {
		if !p.at("}") {
			p.list(entry)
		}
	})
}

func (p *parser) starOrUnpack() Expr {
	start := p.tok.Start
	if p.at("*", "columns", "(") {
		p.advance()
		return p.lowered(start, "unpack", p.primary())
	}
	return p.star(start, nil)
}

func (p *parser) star(start uint32, qualifier []Ident) *Star {
	p.advance()
	star := &Star{Qualifier: qualifier}
	// EXCEPT is also a set operator, which a query follows.
	if p.accept("exclude") || p.at("except", "(") && !p.atQuery(2) && p.accept("except") {
		p.listOrOne(func() { star.Exclude = append(star.Exclude, p.columnName()) })
	}
	if p.accept("replace") {
		p.listOrOne(func() { star.Replace = append(star.Replace, p.renamed(p.expr())) })
	}
	if p.accept("rename") {
		p.listOrOne(func() { star.Rename = append(star.Rename, p.renamed(p.columnName())) })
	}
	star.node = p.since(start)
	return star
}

func (p *parser) renamed(x Expr) Item {
	p.expect("as")
	return Item{x, p.label()}
}

func (p *parser) columnName() *Name {
	start := p.tok.Start
	var parts []Ident
	if p.tok.isName() {
		parts = p.dotted()
	} else {
		parts = []Ident{p.name()}
	}
	return &Name{p.since(start), parts}
}
