package syntax

// xmlCall parses a function of SQL/XML, or returns nil.
func (p *parser) xmlCall() Expr {
	var (
		inside func() []Expr
		to     *TypeName
	)
	function := p.tok.word
	switch function {
	case "xmlelement", "xmlpi":
		inside = p.xmlElementArguments
	case "xmlforest":
		inside = p.xmlAttributes
	case "xmlexists":
		inside = p.xmlPassing
	case "xmlroot":
		inside = p.xmlRootArguments
	case "xmlparse":
		inside = func() []Expr {
			content := p.xmlContent()
			_ = p.accept("preserve", "whitespace") || p.accept("strip", "whitespace")
			return content
		}
	case "xmlserialize":
		inside = func() []Expr {
			content := p.xmlContent()
			p.expect("as")
			to = p.typeName()
			_ = p.accept("indent") || p.accept("no", "indent")
			return content
		}
	default:
		return nil
	}
	call := p.special(func() (string, []Expr) { return function, inside() })
	returning(call, to)
	return call
}

func (p *parser) xmlElementArguments() (args []Expr) {
	p.expect("name")
	p.label()
	if p.accept(",", "xmlattributes") {
		p.enclosed("(", func() { args = p.xmlAttributes() })
	}
	return p.moreArguments(args)
}

func (p *parser) xmlAttributes() (values []Expr) {
	p.list(func() {
		if values = append(values, p.expr()); p.accept("as") {
			p.label()
		}
	})
	return values
}

func (p *parser) xmlContent() []Expr {
	if !p.acceptAny("document", "content") {
		p.expected("`DOCUMENT` or `CONTENT`")
	}
	return []Expr{p.expr()}
}

func (p *parser) xmlRootArguments() []Expr {
	args := []Expr{p.expr()}
	p.expect(",")
	if p.expect("version"); !p.accept("no", "value") {
		args = append(args, p.expr())
	}
	if p.accept(",", "standalone") && !p.accept("no", "value") && !p.acceptAny("yes", "no") {
		p.expected("`YES`, `NO` or `NO VALUE`")
	}
	return args
}

// xmlPassing parses "path PASSING document".
func (p *parser) xmlPassing() []Expr {
	mechanism := func() { _ = p.accept("by", "ref") || p.accept("by", "value") }
	path := p.exprAbove(precSign)
	p.expect("passing")
	mechanism()
	defer mechanism()
	return []Expr{path, p.exprAbove(precSign)}
}

// xmlTable parses XMLTABLE(path PASSING document COLUMNS …).
func (p *parser) xmlTable() *TableFunction {
	function := &TableFunction{}
	function.Call = p.special(func() (string, []Expr) {
		if p.accept("xmlnamespaces") {
			p.passUnread()
			p.expect(",")
		}
		args := p.xmlPassing()
		p.expect("columns")
		p.list(func() {
			function.Definitions = append(function.Definitions, p.pathColumn())
			for more := true; more; {
				if p.acceptAny("path", "default") {
					args = append(args, p.exprAbove(precMatch))
				} else {
					more = p.accept("not", "null") || p.accept("null")
				}
			}
		})
		return "xmltable", args
	})
	return function
}
