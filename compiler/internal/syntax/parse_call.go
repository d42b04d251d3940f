package syntax

import (
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// atCall reports whether a function's name and "(" are next.
func (p *parser) atCall() bool {
	return p.tok.kind == tokenWord && p.tok.class != dialect.Reserved && p.peek(1).word == "("
}

// lowered makes the call that some other syntax, which began at start, stands for.
func (p *parser) lowered(start uint32, function string, args ...Expr) *Call {
	call := &Call{node: p.since(start), Function: Ident{text.Span{Start: start, End: start}, function}}
	for _, arg := range args {
		call.Args = append(call.Args, Item{X: arg})
	}
	return call
}

// call parses from the "(" after a function's name to the end of its OVER clause.
func (p *parser) call(start uint32, name []Ident) *Call {
	last := len(name) - 1
	call := &Call{Qualifier: name[:last], Function: name[last]}
	p.enclosed("(", func() { p.arguments(call) })
	if p.accept("within", "group") {
		call.WithinGroup = true
		p.enclosed("(", func() {
			p.expect("order")
			call.OrderBy = p.orderBy()
		})
	}
	if p.peek(1).word == "(" && p.accept("filter") {
		p.enclosed("(", func() {
			p.accept("where")
			call.Filter = p.expr()
		})
	}
	if p.accept("export_state") {
		return p.lowered(start, "export_state", call)
	}
	if p.accept("over") {
		call.Over = p.over()
	}
	call.node = p.since(start)
	return call
}

func (p *parser) arguments(call *Call) {
	call.Distinct = p.at("distinct")
	p.acceptAny("distinct", "all")
	if !p.at(")") && !p.at("order") {
		p.list(func() { call.Args = append(call.Args, p.argument(call)) })
	}
	p.nullTreatment()
	if p.accept("order") {
		call.OrderBy = p.orderBy()
	}
	p.nullTreatment()
}

func (p *parser) nullTreatment() { _ = p.accept("ignore", "nulls") || p.accept("respect", "nulls") }

func (p *parser) argument(call *Call) (arg Item) {
	if next := p.peek(1).word; (next == ":=" || next == "=>") && p.tok.isLabel() {
		arg.Alias = p.ident()
		p.advance()
	}
	switch {
	case p.atArrowLambda(call):
		arg.X = p.lambda()
	case p.atQuery(0) && !p.at("(") && !p.at("from"): // "f( FROM" is a call being typed
		query := p.query()
		arg.X = &Subquery{query.node, ScalarSubquery, query}
	default:
		arg.X = p.expr()
	}
	return arg
}

// atArrowLambda tells "x -> body" from the JSON operator by the function that it is given to.
func (p *parser) atArrowLambda(call *Call) bool {
	arrow := 1
	if p.at("(") && p.tok.closer != 0 {
		arrow = int(p.tok.closer) + 1 - p.index
	}
	if p.peek(arrow).word != "->" || !p.peek(min(arrow-1, 1)).isName() || p.peek(arrow+1).kind == tokenString {
		return false
	}
	function := p.dialect.Function(call.Function.Key())
	return call.Function.Key() == "columns" || function != nil && function.TakesLambda() ||
		function == nil && !p.dialect.Exact
}

// lambda parses "lambda x, y: body", "x -> body" or "(x, y) -> body".
func (p *parser) lambda() Expr {
	start := p.tok.Start
	var params []Ident
	param := func() { params = append(params, p.name()) }
	if p.accept("lambda") {
		p.list(param)
		p.expect(":")
	} else {
		p.listOrOne(param)
		p.expect("->")
	}
	body := p.expr()
	return &Lambda{p.since(start), params, body}
}

func (p *parser) over() *Window {
	if p.at("(") {
		return p.window()
	}
	return &Window{Base: p.useWindow()}
}

func (p *parser) useWindow() Ident {
	if p.windows == nil {
		p.windows = map[string]bool{}
	}
	name := p.name()
	p.windows[p.key(name)] = true
	return name
}

func (p *parser) window() *Window {
	window := &Window{}
	p.enclosed("(", func() {
		if p.tok.isName() && !p.at("partition") && !p.atFrame() {
			window.Base = p.useWindow()
		}
		if p.accept("partition") {
			p.expect("by")
			window.PartitionBy = p.exprs()
		}
		if p.accept("order") {
			window.OrderBy = p.orderBy()
		}
		if p.atFrame() {
			p.frame(window)
		}
	})
	return window
}

func (p *parser) atFrame() bool { return p.at("rows") || p.at("range") || p.at("groups") }

func (p *parser) frame(window *Window) {
	p.advance()
	if p.accept("between") {
		p.frameBound(window)
		p.expect("and")
	}
	p.frameBound(window)
	if p.accept("exclude") && !p.accept("current", "row") && !p.accept("no", "others") && !p.acceptAny("group", "ties") {
		p.expected("`CURRENT ROW`, `GROUP`, `TIES` or `NO OTHERS`")
	}
}

func (p *parser) frameBound(window *Window) {
	if p.accept("current", "row") {
		return
	}
	if !p.accept("unbounded") {
		window.Bounds = append(window.Bounds, p.expr())
	}
	if !p.acceptAny("preceding", "following") {
		p.expected("`PRECEDING` or `FOLLOWING`")
	}
}

// specialCall parses a keyword whose arguments have their own syntax, or returns nil.
func (p *parser) specialCall() Expr {
	start, word := p.tok.Start, p.tok.word
	var arguments func() (string, []Expr)
	switch word {
	case "exists":
		p.advance()
		return p.subquery(start, ExistsSubquery)
	case "array":
		p.advance()
		return p.subquery(start, ArraySubquery)
	case "cast", "try_cast":
		return p.cast()
	case "extract":
		arguments = p.extractArguments
	case "position":
		arguments = p.positionArguments
	case "trim":
		arguments = p.trimArguments
	case "substring", "overlay":
		arguments = func() (string, []Expr) { return word, p.keywordArguments() }
	default:
		return nil
	}
	var args []Expr
	p.advance()
	p.enclosed("(", func() { word, args = arguments() })
	return p.lowered(start, word, args...)
}

func (p *parser) cast() Expr {
	start := p.tok.Start
	cast := &Cast{Try: p.at("try_cast")}
	p.advance()
	p.enclosed("(", func() {
		cast.X = p.expr()
		p.expect("as")
		cast.Type = p.typeName()
	})
	cast.node = p.since(start)
	return cast
}

func (p *parser) extractArguments() (string, []Expr) {
	part := p.label()
	p.expect("from")
	return "date_part", []Expr{&Literal{node{part.Span}, String, part.Name}, p.expr()}
}

func (p *parser) positionArguments() (string, []Expr) {
	needle := p.exprAbove(precMatch)
	if !p.accept(",") {
		p.expect("in")
	}
	return "position", []Expr{p.expr(), needle}
}

// trimArguments parses "[BOTH] [characters] FROM text", or an ordinary list.
func (p *parser) trimArguments() (string, []Expr) {
	p.acceptAny("both", "leading", "trailing")
	var characters []Expr
	if !p.at("from") {
		characters = []Expr{p.expr()}
	}
	switch {
	case p.accept("from"):
		return "trim", append(p.exprs(), characters...)
	case p.accept(",") && !p.at(")"):
		return "trim", append(characters, p.exprs()...)
	}
	return "trim", characters
}

// keywordArguments parses arguments that commas or keywords separate, as in SUBSTRING(s FROM 2 FOR 3).
func (p *parser) keywordArguments() []Expr {
	args := []Expr{p.expr()}
	for p.acceptAny(",", "placing", "from", "for") && !p.at(")") {
		args = append(args, p.expr())
	}
	return args
}
