package syntax

import (
	"slices"
	"strings"

	"rockygo/internal/dialect"
)

// This file holds the expressions and types of Trino, Spark and ClickHouse.

// tabledPrecedence ranks the operators that DuckDB lacks, or that only it has.
func (p *parser) tabledPrecedence() (level precedence, differs bool) {
	word := p.tok.word
	if word == "not" {
		word = p.peek(1).word
	}
	switch word {
	case "<=>":
		return precComparison, true
	case "rlike", "regexp":
		return precMatch, !p.trino
	case "div", "mod":
		return precProduct, p.clickHouse || p.spark && word == "div"
	case "global":
		return precMatch, p.clickHouse && (p.peek(1).word == "in" || p.peek(1).word == "not")
	case "glob", "similar", "isnull", "notnull", "!", "|>", "->":
		return noOperator, true
	}
	return noOperator, false
}

// conditional parses the rest of ClickHouse's "condition ? a : b".
func (p *parser) conditional(start uint32, condition Expr) Expr {
	then := p.expr()
	p.expect(":")
	return p.lowered(start, "if", condition, then, p.expr())
}

// aliased parses the name that ClickHouse lets any expression be given.
func (p *parser) aliased(x Expr) Expr {
	if p.clickHouse && p.accept("as") {
		p.aliases = append(p.aliases, Item{x, p.label()})
	}
	return x
}

// holds reports whether one of some words stands directly in the parentheses that follow the next token.
func (p *parser) holds(words ...string) bool {
	for i, end := p.index+2, int(p.peek(1).closer); i < end; i = max(i, int(p.tokens[i].closer)) + 1 {
		if slices.Contains(words, p.tokens[i].word) {
			return true
		}
	}
	return false
}

// tabledKeywordExpr parses an expression that these engines read otherwise than DuckDB, or returns nil.
func (p *parser) tabledKeywordExpr() Expr {
	start, word, next := p.tok.Start, p.tok.word, p.peek(1)
	switch {
	case word == "interval" && (next.kind == tokenString || next.kind == tokenNumber || next.word == "(" || next.word == "-" || next.word == "+" ||
		p.clickHouse && next.isName() && !p.endsItem(2)):
		return p.tabledInterval()
	case word == "{" && p.clickHouse && p.peek(2).word == ":" && next.isLabel(): // a query's parameter
		p.passUnread()
		return &Literal{p.since(start), Opaque, ""}
	case next.word != "(":
		return nil
	case p.isPlainCall():
		return p.call(start, []Ident{p.ident()})
	case word == "cast" && p.clickHouse && p.holds(","):
		call := p.call(start, []Ident{p.ident()})
		if name, ok := call.Args[len(call.Args)-1].X.(*Literal); ok && len(call.Args) == 2 && ParseType(name.Value, p.dialect) != nil {
			return &Cast{node: call.node, X: call.Args[0].X, Type: ParseType(name.Value, p.dialect)}
		}
		return call
	case p.trino && slices.Contains([]string{"json_exists", "json_query", "json_value", "json_object", "json_array", "listagg"}, word):
		return p.wordyCall()
	}
	return nil
}

// endsItem reports whether the token n ahead ends a select item.
func (p *parser) endsItem(n int) bool {
	defer p.seek(p.index)
	p.seek(p.index + n)
	return p.at(",") || p.atClauseEnd()
}

// isPlainCall reports whether a keyword with a syntax of its own is here an ordinary function.
func (p *parser) isPlainCall() bool {
	switch p.tok.word {
	case "array", "exists":
		return !p.atQuery(2) || p.peek(2).word == "(" && p.tok.word == "array"
	case "any":
		return !p.trino
	case "extract":
		return !p.holds("from")
	case "position":
		return !p.holds("in")
	case "and", "or", "in":
		return p.clickHouse
	}
	return false
}

// wordyArguments are the keywords among the arguments of Trino's JSON functions and LISTAGG.
var wordyArguments = strings.Fields(`key value format json encoding utf8 utf16 utf32 passing with without conditional unconditional array wrapper
	keep omit quotes on scalar string empty error null default object true false unknown absent unique keys overflow truncate count distinct`)

// atWordyKeyword tells those keywords from columns of their names, which stand where a value is due.
func (p *parser) atWordyKeyword() bool {
	before := &p.tokens[p.index-1]
	if before.role&nameRole == 0 && slices.Contains([]string{"(", ",", ":", "key", "value", "passing", "default", "distinct"}, before.word) {
		next := p.peek(1)
		return p.at("distinct") || p.at("key") && before.word != "key" && (next.kind == tokenString || next.isName() && next.word != "value")
	}
	return slices.Contains(wordyArguments, p.tok.word)
}

// wordyCall parses a call with keywords among its arguments, and keeps the values and the type that it returns.
func (p *parser) wordyCall() Expr {
	start := p.tok.Start
	call := &Call{Function: p.ident()}
	var to *TypeName
	p.enclosed("(", func() {
		for before := -1; p.index > before && !p.at(")") && p.err == nil; {
			switch before = p.index; {
			case p.accept("returning"):
				to = p.typeName()
			case p.accept("as"):
				p.label()
			case p.at(","), p.at(":"), p.atWordyKeyword():
				p.advance()
			default:
				call.Args = append(call.Args, Item{X: p.expr()})
			}
		}
	})
	if p.callClauses(start, call, nil); to != nil {
		return &Cast{node: call.node, X: call, Type: to, Try: true}
	}
	return call
}

func (p *parser) tabledInterval() Expr {
	start := p.tok.Start
	p.advance()
	amount := p.exprAbove(precProduct)
	if literal, ok := amount.(*Literal); p.clickHouse && (!ok || literal.Kind != String) {
		for level := p.infixPrecedence(); level == precSum || level == precProduct; level = p.infixPrecedence() {
			amount = p.infix(amount.Pos().Start, amount, level)
		}
	}
	unit := p.intervalRange()
	if literal, ok := amount.(*Literal); ok && unit == "" && literal.Kind == String {
		if words := strings.Fields(dialect.Fold(literal.Value)); len(words) == 2 {
			unit = strings.TrimSuffix(words[1], "s")
		}
	} else if unit == "" {
		p.expected("a unit of time")
	}
	for p.spark && (p.tok.kind == tokenNumber || p.tok.kind == tokenString) { // INTERVAL 1 DAY 2 HOURS
		p.advance()
		p.intervalRange()
		unit = ""
	}
	return &Cast{node: p.since(start), X: amount, Type: &TypeName{Name: "interval", Unit: unit}, Unit: unit}
}

// intervalRange parses "day" or "day to second", and returns it in the singular.
func (p *parser) intervalRange() string {
	from := p.index
	unit := strings.TrimSuffix(p.intervalUnit(), "s")
	if p.index > from+1 {
		unit += " to " + p.tokens[p.index-1].word
	}
	return unit
}

// angleParameters parses the <…> of a nested type, whose closer may be a part of >>.
func (p *parser) angleParameters(t *TypeName) {
	for more := true; more; more = p.closedAngles == 0 && p.accept(",") {
		var field TypeField
		if t.Name == "struct" {
			field.Name = p.label().Name
			p.accept(":")
		}
		field.Type = p.typeName()
		if p.accept("not", "null"); p.accept("comment") {
			p.advance()
		}
		t.Fields = append(t.Fields, field)
	}
	if p.tok.word == "" || strings.Trim(p.tok.word, ">") != "" {
		p.expected("`>`")
	} else if p.closedAngles++; p.closedAngles == len(p.tok.word) {
		p.closedAngles = 0
		p.advance()
	}
}

// inTable parses ClickHouse's "IN name" or "IN (name)" where the name is a CTE's or a model's, or returns nil.
func (p *parser) inTable() Expr {
	n := 0
	if p.at("(") {
		n++
	}
	name, after := p.peek(n), p.peek(n+1).word
	if !name.isName() || after == "(" || n == 1 && (after != ")" || len(p.ctes[name.In(p.src)]) == 0) {
		return nil
	}
	start := p.tok.Start
	if len(p.ctes[name.In(p.src)]) == 0 {
		// Only the warehouse can tell a table from a column that holds an array.
		p.fail(name.Span, "cannot tell whether "+p.describe(name)+" is a table or a column", "write `IN (SELECT …)` or `has(array, value)`")
		return nil
	}
	p.seek(p.index + n)
	body := p.selectAll(name.Start, p.bareTable())
	p.seek(p.index + n)
	return &Subquery{p.since(start), ScalarSubquery, &Query{node: body.node, Body: body}}
}
