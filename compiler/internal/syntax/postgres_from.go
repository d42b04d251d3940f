package syntax

import "slices"

// postgresRelation parses one table, subquery, function or parenthesized join.
func (p *parser) postgresRelation() From {
	from, alias := p.lateral(p.unaliasedPostgresRelation)
	if function, ok := from.(*TableFunction); ok {
		p.functionAlias(function)
	} else if alias != nil {
		*alias = p.alias()
	}
	if _, isTable := from.(*Table); isTable && p.at("tablesample") {
		p.sample()
	}
	return from
}

func (p *parser) unaliasedPostgresRelation() (From, *Alias) {
	start := p.tok.Start
	var function *TableFunction
	switch {
	case p.at("values", "("):
		p.notOnPostgres(p.tok.Span, "a bare VALUES in FROM", "write `(VALUES …) AS name`")
		return p.unaliasedRelation()
	case p.tok.kind == tokenString:
		p.notOnPostgres(p.tok.Span, "a string in FROM", "load a file into a table first; put a table's name in double quotes")
		return p.unaliasedRelation()
	case p.at("("):
		from, alias := p.unaliasedRelation()
		if nested, ok := from.(*Nested); ok && !isJoin(nested.From) {
			p.notOnPostgres(nested.Span, "parentheses around one table", "remove them")
		}
		return from, alias
	case p.accept("rows", "from"):
		function = p.rowsFrom()
	case p.at("json_table", "("):
		function = p.jsonTable()
	case p.at("xmltable", "("):
		function = p.xmlTable()
	case p.atPostgresFunction():
		function = &TableFunction{Call: p.fromCall()}
	default:
		from := p.postgresTable()
		if table, ok := from.(*Table); ok {
			// An alias that is put right after the name would split ONLY (t) or t *.
			table.Aliasable = table.End == p.tokens[p.index-1].End
			return table, &table.Alias
		}
		return from, nil
	}
	function.Ordinality = p.accept("with", "ordinality")
	function.node = p.since(start)
	return function, &function.Alias
}

func isJoin(from From) bool {
	switch from := from.(type) {
	case *Nested:
		return from.Alias.Name.Name == ""
	case *Join, *Bad:
		return true
	}
	return false
}

// postgresTable parses "t", "t *", "ONLY t" or "ONLY (t)".
func (p *parser) postgresTable() (from From) {
	name := func() {
		if start := p.tok.Start; p.tok.isName() {
			parts := p.dotted()
			from = p.table(p.since(start), parts)
		} else {
			from = p.bad("a table")
		}
	}
	switch only := p.accept("only"); {
	case only && p.at("("):
		p.enclosed("(", name)
	case only:
		name()
	default:
		name()
		p.accept("*")
	}
	return from
}

func (p *parser) atPostgresFunction() bool {
	n := 1
	for p.peek(n).word == "." && p.peek(n+1).isLabel() {
		n += 2
	}
	switch p.tok.word {
	case "current_date", "current_time", "current_timestamp", "localtime", "localtimestamp",
		"current_role", "current_user", "session_user", "user", "current_catalog", "current_schema":
		return true
	}
	return p.peek(n).word == "(" && (p.tok.isName() || p.atCall()) && (n > 1 || p.longTypeName() == nil || p.at("json"))
}

// fromCall parses a call in FROM, where the grammar's own functions may stand too.
func (p *parser) fromCall() *Call {
	start := p.tok.Start
	defer p.unnest()
	if !p.nest() || !p.atPostgresFunction() {
		return p.lowered(start, "", p.bad("a function"))
	}
	x := p.keywordExpr()
	if x == nil {
		call, _ := p.plainCall(start, p.dotted())
		return call
	}
	if call, ok := x.(*Call); ok {
		return call
	}
	p.fail(x.Pos(), "expected a table or a function", "")
	return p.lowered(start, "", x)
}

func (p *parser) rowsFrom() *TableFunction {
	var all []*TableFunction
	p.enclosed("(", func() {
		p.list(func() {
			function := &TableFunction{Call: p.fromCall()}
			if function.node = function.Call.node; p.accept("as") {
				function.Definitions = p.columnDefinitions()
			}
			all = append(all, function)
		})
	})
	if all == nil {
		return &TableFunction{Call: p.lowered(p.tok.Start, "")}
	}
	if len(all) > 1 {
		all[0].Beside = all[1:]
	}
	return all[0]
}

// functionAlias parses an alias whose columns may have types: "AS t(a int)" or "AS (a int)".
func (p *parser) functionAlias(function *TableFunction) {
	n := 0
	if p.at("as") {
		n++
	}
	if p.peek(n).isName() {
		n++
	}
	if after := p.peek(n + 2).word; n == 0 || p.peek(n).word != "(" || after == "," || after == ")" || after == "(" {
		function.Alias = p.alias()
		return
	}
	if p.accept("as"); !p.at("(") {
		function.Alias.Name = p.name()
	}
	function.Definitions = p.columnDefinitions()
}

func (p *parser) columnDefinitions() (columns []ColumnDefinition) {
	p.enclosed("(", func() {
		p.list(func() {
			columns = append(columns, ColumnDefinition{Name: p.name(), Type: p.typeName()})
			if p.accept("collate") {
				p.columnName()
			}
		})
	})
	return columns
}

// searchAndCycle parses the clauses that add columns to a recursive CTE.
func (p *parser) searchAndCycle(cte *CTE) {
	row := &TypeName{Name: "record"}
	path := &TypeName{Name: "[]", Fields: []TypeField{{Type: row}}}
	trackThenSet := func() Ident {
		p.list(func() { cte.Tracked = append(cte.Tracked, p.name()) })
		p.expect("set")
		return p.name()
	}
	if p.accept("search", "depth", "first", "by") {
		cte.Added = append(cte.Added, ColumnDefinition{Name: trackThenSet(), Type: path})
	} else if p.accept("search", "breadth", "first", "by") {
		cte.Added = append(cte.Added, ColumnDefinition{Name: trackThenSet(), Type: row})
	}
	if !p.accept("cycle") {
		return
	}
	mark := ColumnDefinition{Name: trackThenSet(), Type: &TypeName{Name: "bool"}}
	if p.accept("to") {
		to := p.primary()
		p.expect("default")
		mark.Type = markType(to, p.primary())
	}
	p.expect("using")
	cte.Added = append(cte.Added, mark, ColumnDefinition{Name: p.name(), Type: path})
}

// markType gives the type of CYCLE's two marks, where it is plain to see.
func markType(to, otherwise Expr) *TypeName {
	a, _ := to.(*Literal)
	b, _ := otherwise.(*Literal)
	switch {
	case a == nil || b == nil || a.Kind != b.Kind:
	case a.Kind == Boolean:
		return &TypeName{Name: "bool"}
	case a.Kind == String:
		return &TypeName{Name: "text"}
	case a.Kind == Number && len(a.Value) == 1 && len(b.Value) == 1:
		return &TypeName{Name: "int4"}
	}
	return nil
}

// readsOfLaterCTEs binds the reads since a mark to the CTEs of their own WITH
// RECURSIVE, which Postgres lets a CTE read before they are defined.
func (p *parser) readsOfLaterCTEs(mark int, ctes []*CTE) {
	byName := make(map[string]*CTE, len(ctes))
	for _, cte := range ctes {
		byName[p.key(cte.Name)] = cte
	}
	kept := slices.DeleteFunc(p.reads[mark:], func(table *Table) bool {
		cte := byName[p.key(table.Name())]
		if cte == nil || len(table.Parts) > 1 || cte.Name.Start < table.Start {
			return false
		}
		table.CTE, cte.reads = cte, append(cte.reads, table)
		return true
	})
	p.reads = p.reads[:mark+len(kept)]
}
