package syntax

import "strings"

// precedence orders the operators, from the loosest to the tightest.
type precedence uint8

const (
	noOperator precedence = iota
	precOr
	precAnd
	precNot
	precIs
	precComparison
	precMatch // BETWEEN, IN and LIKE
	precOther // || and every other operator
	precSum
	precProduct
	precPower
	precSuffix // COLLATE and AT TIME ZONE
	precSign
	precSelect // ::, [] and .
)

func (p *parser) expr() Expr { return p.exprAbove(noOperator) }

func (p *parser) exprs() (list []Expr) {
	p.list(func() { list = append(list, p.expr()) })
	return list
}

// exprAbove parses an expression whose operators all bind more tightly than floor.
func (p *parser) exprAbove(floor precedence) Expr {
	start, depth := p.tok.Start, p.depth
	var x Expr
	if p.nest() {
		x = p.prefixed()
	} else {
		x = p.bad("an expression")
	}
	for level := p.infixPrecedence(); level > floor; level = p.infixPrecedence() {
		x = p.infix(start, x, level)
		// A run of binary operators is flat to its readers; any other run nests.
		if _, flat := x.(*Binary); !flat {
			p.nest()
		}
	}
	p.depth = depth
	return x
}

func (p *parser) prefixed() Expr {
	start, op := p.tok.Start, p.tok.word
	var floor precedence
	switch op {
	case "not":
		floor = precNot
	case "-", "+":
		floor = precSign
	case "~", "@":
		floor = precOther
	default:
		return p.primary()
	}
	p.advance()
	x := p.exprAbove(floor)
	// The sign belongs to the number, so that the smallest integer fits its type.
	if number, ok := x.(*Literal); ok && op == "-" && number.Kind == Number && number.Value[0] != '-' {
		return &Literal{p.since(start), Number, "-" + number.Value}
	}
	return &Unary{p.since(start), op, x}
}

func (p *parser) infixPrecedence() precedence {
	switch p.tok.word {
	case "or":
		return precOr
	case "and":
		return precAnd
	case "is", "isnull", "notnull":
		return precIs
	case "=", "==", "<>", "!=", "<", "<=", ">", ">=":
		return precComparison
	case "between", "in", "like", "ilike", "glob", "similar":
		return precMatch
	case "not":
		return p.negatedPrecedence()
	case "+", "-":
		return precSum
	case "*", "/", "//":
		return precProduct
	case "%":
		if next := p.peek(1); next.kind == tokenEnd || next.word == "offset" || next.word == ")" || next.word == ";" {
			return noOperator // LIMIT 10%
		}
		return precProduct
	case "^", "**":
		return precPower
	case "collate":
		return precSuffix
	case "at":
		if p.at("at", "time", "zone") {
			return precSuffix
		}
	case "operator":
		if p.peek(1).word == "(" {
			return precOther
		}
	case "::", "[", ".":
		return precSelect
	}
	if p.tok.kind == tokenOperator && p.tok.word != "=>" {
		return precOther
	}
	return noOperator
}

func (p *parser) negatedPrecedence() precedence {
	switch p.peek(1).word {
	case "null":
		return precIs
	case "between", "in", "like", "ilike", "glob", "similar":
		return precMatch
	}
	return noOperator
}

// infix parses the next operator and its right side, for a left side x that began at start.
func (p *parser) infix(start uint32, x Expr, level precedence) Expr {
	switch level {
	case precIs:
		return p.is(start, x)
	case precMatch:
		return p.match(start, x)
	case precSuffix:
		return p.suffix(start, x)
	case precSelect:
		return p.selection(start, x)
	}
	op := p.tok.word
	switch p.advance(); op {
	case "!":
		return &Unary{p.since(start), op, x}
	case "operator": // OPERATOR(schema.+), whose meaning stays unknown
		p.skip()
	}
	return p.rightSide(start, x, op, level)
}

func (p *parser) rightSide(start uint32, x Expr, op string, level precedence) Expr {
	if quantifier := p.tok.word; p.peek(1).word == "(" && p.acceptAny("any", "all", "some") {
		if quantifier == "some" {
			quantifier = "any"
		}
		operand := p.primary()
		return &Predicate{node: p.since(start), Op: quantifier, Operator: op, X: x, Operands: []Expr{operand}}
	}
	right := p.exprAbove(level)
	return &Binary{node: p.since(start), Op: op, Left: x, Right: right}
}

func (p *parser) is(start uint32, x Expr) Expr {
	if short := p.tok.word; p.acceptAny("isnull", "notnull") || p.accept("not", "null") {
		return &Is{p.since(start), x, short != "isnull", "null"}
	}
	p.advance()
	not := p.accept("not")
	if p.accept("distinct") {
		p.expect("from")
		right := p.exprAbove(precIs)
		return &Binary{p.since(start), "is distinct from", not, x, right}
	}
	what := p.tok.word
	if !p.acceptAny("null", "true", "false", "unknown") {
		p.expected("`NULL`, `TRUE`, `FALSE` or `DISTINCT FROM`")
	}
	return &Is{p.since(start), x, not, what}
}

func (p *parser) match(start uint32, x Expr) Expr {
	not := p.accept("not")
	matched := p.positiveMatch(start, x)
	switch matched := matched.(type) {
	case *Binary:
		matched.Not = not
	case *Predicate:
		matched.Not = not
	}
	return matched
}

func (p *parser) positiveMatch(start uint32, x Expr) Expr {
	op := p.tok.word
	p.advance()
	switch op {
	case "between":
		p.acceptAny("symmetric", "asymmetric")
		low := p.exprAbove(precMatch)
		p.expect("and")
		high := p.exprAbove(precMatch)
		return &Predicate{node: p.since(start), Op: op, X: x, Operands: []Expr{low, high}}
	case "in":
		operands := p.inOperands()
		return &Predicate{node: p.since(start), Op: op, X: x, Operands: operands}
	case "similar":
		p.expect("to")
	}
	like := p.rightSide(start, x, op, precMatch)
	if pattern, ok := like.(*Binary); ok && p.accept("escape") {
		escape := p.exprAbove(precMatch)
		return &Predicate{node: p.since(start), Op: "like", Operator: op, X: x, Operands: []Expr{pattern.Right, escape}}
	}
	return like
}

func (p *parser) inOperands() (operands []Expr) {
	switch {
	case p.accept("(", ")"):
	case p.at("(") && !p.atQuery(1):
		p.enclosed("(", func() { operands = p.exprs() })
	default:
		operands = []Expr{p.exprAbove(precMatch)}
	}
	return operands
}

func (p *parser) suffix(start uint32, x Expr) Expr {
	if p.accept("collate") {
		for p.label(); p.accept("."); {
			p.label()
		}
		return &Collate{p.since(start), x}
	}
	p.accept("at", "time", "zone")
	return p.lowered(start, "timezone", p.exprAbove(precSuffix), x)
}

func (p *parser) selection(start uint32, x Expr) Expr {
	if p.accept("::") {
		to := p.typeName()
		return &Cast{node: p.since(start), X: x, Type: to}
	}
	if p.at("[") {
		return p.subscript(start, x)
	}
	named := p.isMember(1)
	p.advance()
	if p.at("*") { // the fields of a struct
		p.star(start, nil)
		return p.lowered(start, "unnest", x)
	}
	if !named && p.tok.kind != tokenString {
		p.expected("a name")
		return &Field{node: p.since(start), X: x}
	}
	name := p.label()
	if p.at("(") { // x.f(y) is f(x, y)
		call := p.call(start, []Ident{name})
		call.Args = append([]Item{{X: x}}, call.Args...)
		return call
	}
	return &Field{p.since(start), x, name}
}

func (p *parser) subscript(start uint32, x Expr) Expr {
	index := &Index{X: x}
	p.enclosed("[", func() {
		for {
			if p.at("-", ":") { // to the start, when stepping backwards
				p.advance()
			}
			if !strings.HasPrefix(p.tok.word, ":") && (!index.Slice || !p.at("]")) {
				index.Bounds = append(index.Bounds, p.expr())
			}
			if !p.acceptAny(":", "::") {
				return
			}
			index.Slice = true
		}
	})
	index.node = p.since(start)
	return index
}
