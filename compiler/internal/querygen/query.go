package querygen

import (
	"slices"
	"strings"
)

// relation is a query, or an item of FROM, with the names and classes of its columns.
type relation struct {
	sql, alias string
	columns    []term
}

// terms returns the columns as an expression spells them.
func (r relation) terms() []term {
	terms := make([]term, len(r.columns))
	for i, column := range r.columns {
		terms[i] = term{r.alias + "." + column.sql, column.class}
	}
	return terms
}

// Query makes a query whose columns have distinct names.
func (g *Generator) Query() string {
	g.names, g.ctes = 0, nil
	var with []string
	for range g.random.IntN(3) {
		body, name := g.body(nil, 1), g.name("w")
		with = append(with, name+" AS ("+body.sql+")")
		g.ctes = append(g.ctes, relation{sql: name, columns: body.columns})
	}
	if with == nil {
		return g.body(nil, 2).sql
	}
	return "WITH " + strings.Join(with, ", ") + " " + g.body(nil, 1).sql
}

// body makes a SELECT or a set operation. outer is what a lateral one may refer to.
func (g *Generator) body(outer []term, nesting int) relation {
	wanted := make([]class, 1+g.random.IntN(3))
	for i := range wanted {
		wanted[i] = g.anyClass()
	}
	r := g.selection(wanted, outer, nesting)
	if !g.oneIn(4) {
		return r
	}
	op := pick(g, []string{"UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT"})
	r.sql += " " + op + " " + g.selection(wanted, outer, nesting).sql
	return r
}

func (g *Generator) selection(wanted []class, outer []term, nesting int) (r relation) {
	from, terms := g.from(nesting)
	rows := scope{terms: slices.Concat(terms, outer), nesting: nesting}
	clauses := " FROM " + from
	if g.oneIn(2) {
		clauses += " WHERE " + g.expr(rows, truth, 2)
	}
	visible := rows
	switch g.random.IntN(4) {
	case 0:
		var grouping string
		grouping, visible = g.grouping(scope{terms: terms})
		clauses += grouping
	case 1:
		windows := []term{g.window(scope{terms: terms}), g.window(scope{terms: terms})}
		visible = scope{terms: append(windows, pick(g, terms))}
		if g.DuckDB && g.oneIn(4) {
			clauses += " QUALIFY " + windows[0].sql + " IS NOT NULL"
		}
	}
	items := make([]string, len(wanted))
	for i, c := range wanted {
		r.columns = append(r.columns, term{g.name("c"), c})
		items[i] = g.expr(visible, c, g.random.IntN(3)) + " AS " + r.columns[i].sql
	}
	r.sql = "SELECT " + pick(g, []string{"", "", "", "DISTINCT "}) + strings.Join(items, ", ") + clauses
	return r
}

// grouping makes GROUP BY and HAVING, and the scope that is left after them.
func (g *Generator) grouping(rows scope) (clauses string, groups scope) {
	a, b := pick(g, rows.terms), pick(g, rows.terms)
	groups.terms = []term{g.aggregate(rows), g.aggregate(rows), g.aggregate(rows)}
	if form := pick(g, []string{"", "a, b", "a, b", "ROLLUP (a, b)", "CUBE (a, b)", "a, ROLLUP (b)", "GROUPING SETS ((a), (b))"}); form != "" {
		clauses = " GROUP BY " + strings.NewReplacer("a", a.sql, "b", b.sql).Replace(form)
		groups.terms = append(groups.terms, a, b)
	}
	if g.oneIn(4) {
		clauses += " HAVING " + g.expr(groups, truth, 1)
	}
	return clauses, groups
}

func (g *Generator) from(nesting int) (sql string, terms []term) {
	first := g.item(nil, nesting)
	sql, terms = first.sql, first.terms()
	for i := range g.random.IntN(3) {
		join := pick(g, []string{"JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "CROSS JOIN"})
		var lateral []term
		if join == "CROSS JOIN" {
			lateral = terms
		}
		if g.DuckDB && g.oneIn(10) {
			join, lateral = pick(g, []string{"SEMI JOIN", "ANTI JOIN"}), nil
		}
		next := g.item(lateral, nesting)
		filters := join == "SEMI JOIN" || join == "ANTI JOIN"
		switch sql += " " + join + " " + next.sql; {
		case join == "CROSS JOIN":
		case i == 0 && first.columns[0].sql == "k" && next.columns[0].sql == "k" && g.oneIn(2):
			return sql + " USING (k)", merged(terms, next, filters)
		default:
			sql += " ON " + g.joinCondition(terms, next.terms(), join == "FULL JOIN")
		}
		if !filters {
			terms = append(terms, next.terms()...)
		}
	}
	return sql, terms
}

// merged returns the terms after USING (k), among which the bare key is.
func merged(left []term, right relation, filters bool) []term {
	if !filters {
		left = append(left, right.terms()...)
	}
	return append(left, term{"k", whole})
}

// joinCondition equates the sides. Postgres takes nothing else for a full join.
func (g *Generator) joinCondition(left, right []term, plain bool) string {
	key := pick(g, right)
	condition := g.leaf(scope{terms: left}, key.class) + " = " + key.sql
	if !plain && g.oneIn(3) {
		condition += pick(g, []string{" AND ", " OR "}) + g.expr(scope{terms: slices.Concat(left, right)}, truth, 1)
	}
	return condition
}

// item makes an item of FROM. A subquery may refer to the lateral terms.
func (g *Generator) item(lateral []term, nesting int) relation {
	if nesting == 0 || !g.oneIn(4) {
		return g.table()
	}
	r := g.body(lateral, nesting-1)
	if r.alias = g.name("s"); g.oneIn(4) {
		r.sql = "SELECT * FROM (" + r.sql + ") AS " + g.name("s")
	}
	if r.sql = "(" + r.sql + ") AS " + r.alias; lateral != nil {
		r.sql = "LATERAL " + r.sql
	}
	return r
}

// table reads a source table or a CTE under a new alias.
func (g *Generator) table() (r relation) {
	if g.ctes != nil && g.oneIn(2) {
		r = pick(g, g.ctes)
	} else {
		t := pick(g, g.Tables)
		r.sql = t.Name
		for _, column := range t.Columns {
			r.columns = append(r.columns, term{column.Name, column.class})
		}
	}
	r.alias = g.name("r")
	r.sql += " AS " + r.alias
	return r
}
