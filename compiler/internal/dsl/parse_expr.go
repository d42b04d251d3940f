package dsl

import (
	"strings"
	"time"

	"rockygo/internal/text"
)

const maxDepth = 256

// The operators of each precedence, and their SQL.
var (
	disjunctions = map[string]string{"or": "OR"}
	conjunctions = map[string]string{"and": "AND"}
	comparisons  = map[string]string{"==": "=", "!=": "IS DISTINCT FROM", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
	sums         = map[string]string{"+": "+", "-": "-"}
	products     = map[string]string{"*": "*", "/": "/", "%": "%"}
)

func (p *parser) operator(among map[string]string) (sql string) {
	if p.tok.is(p.tok.text) {
		return among[p.tok.text]
	}
	return ""
}

func (p *parser) expr() *expr {
	return p.nested(func() *expr {
		return p.chain(precOr, disjunctions, func() *expr { return p.chain(precAnd, conjunctions, p.negation) })
	})
}

// nested parses something that may hold itself.
func (p *parser) nested(parse func() *expr) *expr {
	if p.depth > maxDepth {
		p.lowered.fail(p.tok.Span, "expressions are nested more than 256 deep", "name some parts with `derive`")
		return p.bad()
	}
	p.depth++
	defer func() { p.depth-- }()
	return parse()
}

func (p *parser) bad() *expr { return &expr{Span: p.since(p.end), precedence: precAtom, text: "NULL"} }

func (p *parser) chain(level precedence, among map[string]string, operand func() *expr) *expr {
	first := operand()
	if p.operator(among) == "" {
		return first
	}
	x := &expr{kind: chain, precedence: level, operands: []*expr{first}}
	for sql := p.operator(among); sql != ""; sql = p.operator(among) {
		p.advance()
		x.operators, x.operands = append(x.operators, sql), append(x.operands, operand())
	}
	x.Span = p.since(first.Start)
	return x
}

func (p *parser) prefixed(operand func() *expr) *expr {
	sign := p.advance()
	x := &expr{kind: prefix, precedence: precSign, text: "-", operands: []*expr{p.nested(operand)}}
	if x.Span = p.since(sign.Start); sign.is("not") {
		x.precedence, x.text = precNot, "NOT "
	}
	return x
}

func (p *parser) negation() *expr {
	if p.tok.is("not") {
		return p.prefixed(p.negation)
	}
	x := p.sum()
	if p.accept("is") {
		test := &expr{kind: postfix, precedence: precTest, text: " IS NULL", operands: []*expr{x}}
		if p.accept("not") {
			test.text = " IS NOT NULL"
		}
		p.expect("null")
		test.Span, x = p.since(x.Start), test
	} else if sql := p.operator(comparisons); sql != "" {
		p.advance()
		right := p.sum()
		x = comparison(p.since(x.Start), x, sql, right)
	}
	// In a match with no commas, a comparison may start the next arm.
	if p.operator(comparisons) != "" && p.arms == 0 {
		p.lowered.fail(p.tok.Span, "comparisons cannot be chained", "join them with `and`")
	}
	return x
}

func comparison(at text.Span, left *expr, sql string, right *expr) *expr {
	return &expr{Span: at, kind: chain, precedence: precTest, operands: []*expr{left, right}, operators: []string{sql}}
}

func (p *parser) sum() *expr {
	return p.chain(precSum, sums, func() *expr { return p.chain(precProduct, products, p.signed) })
}

func (p *parser) signed() *expr {
	if p.tok.is("-") || p.tok.is("not") {
		return p.prefixed(p.signed)
	}
	return p.atom()
}

func (p *parser) atom() *expr {
	t := p.tok
	if sql := literalSQL(t); sql != "" {
		return &expr{Span: p.advance().Span, precedence: precAtom, text: sql}
	}
	switch {
	case t.kind == tokenName && p.ahead.is("("):
		return p.call()
	case t.kind == tokenName:
		return p.column()
	case p.accept("match"):
		return p.nested(func() *expr { return p.match(t.Start) })
	case p.accept("("):
		inner := p.expr()
		p.expect(")")
		return &expr{Span: p.since(t.Start), kind: parenthesized, precedence: precAtom, operands: []*expr{inner}}
	}
	p.expected("an expression")
	return p.bad()
}

func literalSQL(t token) string {
	switch {
	case t.kind == tokenNumber:
		return strings.ReplaceAll(t.text, "_", "")
	case t.kind == tokenString:
		return "'" + strings.ReplaceAll(t.text, "'", "''") + "'"
	case t.kind == tokenDate && len(t.text) == len(time.DateOnly):
		return "DATE '" + t.text + "'"
	case t.kind == tokenDate:
		return "TIMESTAMP '" + t.text + "'"
	case t.is("true"), t.is("false"), t.is("null"):
		return strings.ToUpper(t.text)
	}
	return ""
}

func (p *parser) call() *expr {
	x := &expr{kind: call, precedence: precAtom, name: p.advance()}
	if p.advance(); p.tok.is("*") {
		p.lowered.fail(p.advance().Span, "`*` is not an argument", "count rows with `count()`")
	}
	if !p.tok.is(")") {
		p.list(func() { x.operands = append(x.operands, p.expr()) })
	}
	if p.expect(")") && p.accept("over") && p.expect("(") {
		x.over = p.window()
		p.expect(")")
	}
	x.Span = p.since(x.name.Start)
	return x
}

func (p *parser) window() *window {
	w := &window{}
	for {
		keys := &w.partition
		if p.accept("sort") {
			keys = &w.sort
		} else if !p.accept("partition") {
			break
		}
		for more := true; more; more = p.accept(",") && (p.tok.kind == tokenName || p.tok.is("-")) {
			descending := keys == &w.sort && p.accept("-")
			key := p.column()
			key.descending, *keys = descending, append(*keys, key)
		}
	}
	if unit := p.tok; p.accept("rows") || p.accept("range") {
		first := p.edge("PRECEDING")
		p.expect("..")
		w.frame = strings.ToUpper(unit.text) + " BETWEEN " + first + " AND " + p.edge("FOLLOWING")
	}
	return w
}

func (p *parser) edge(direction string) string {
	switch {
	case p.accept("unbounded"):
		return "UNBOUNDED " + direction
	case p.tok.kind == tokenNumber:
		return literalSQL(p.advance()) + " " + direction
	case !p.accept("current"):
		p.expected("`unbounded`, `current` or a number")
	}
	return "CURRENT ROW"
}

// match parses the arms as conditions on the subject. Arms after _ can never be reached, and are dropped.
func (p *parser) match(start uint32) *expr {
	subject := p.sum()
	x := &expr{kind: match, precedence: precAtom}
	p.arms++
	p.braced(func() {
		var arm []*expr
		if first := p.tok; first.text == "_" && p.ahead.is("=>") {
			p.advance()
		} else {
			sql := "="
			if p.operator(comparisons) != "" {
				sql = comparisons[p.advance().text]
			}
			pattern := p.sum()
			arm = append(arm, comparison(p.since(first.Start), subject, sql, pattern))
		}
		p.expect("=>")
		if arm = append(arm, p.result()); len(x.operands)%2 == 0 {
			x.operands = append(x.operands, arm...)
		}
	})
	p.arms--
	x.Span = p.since(start)
	return x
}

// result parses what an arm gives. With no comma after it, "a < 5 =>" is the result a and then the next arm.
func (p *parser) result() *expr {
	saved, failure, comments, findings := *p, p.lowered.Error, len(p.lowered.Comments), len(p.lowered.Findings)
	x := p.expr()
	// Reading again is worth it once, not at every level of a nest.
	if !p.tok.is("=>") || x.precedence != precTest || x.kind != chain || p.arms > 2 {
		return x
	}
	*p = saved
	p.lowered.Error, p.lowered.Comments, p.lowered.Findings = failure, p.lowered.Comments[:comments], p.lowered.Findings[:findings]
	return p.sum()
}
