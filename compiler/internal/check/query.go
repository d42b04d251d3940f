package check

import (
	"strconv"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
)

// cte is a checked entry of a WITH clause.
type cte struct {
	name   string
	schema *Schema
	reads  []*cte
	// recursive is true if the CTE reads itself, directly or from a CTE inside it.
	recursive bool
	// pending is true while its query is being checked.
	pending bool
	// read is true, after markRead, if the main query depends on it.
	read bool
}

func (start *cte) markRead() {
	for pending := []*cte{start}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !next.read {
			next.read = true
			pending = append(pending, next.reads...)
		}
	}
}

// query returns the output of a query, in which names may repeat.
func (c *checker) query(query *syntax.Query, outer *scope) *Schema {
	return c.recursiveQuery(query, outer, nil)
}

// recursiveQuery is query, and also passes the first branch of a set operation
// to anchored, if given, before the other branches are checked.
func (c *checker) recursiveQuery(query *syntax.Query, outer *scope, anchored func(*Schema)) *Schema {
	defer func(expands bool) { c.expands = expands }(c.expands)
	for _, entry := range query.With {
		c.define(entry, outer)
	}
	var output *Schema
	switch body := query.Body.(type) {
	case *syntax.Select:
		output = c.selectBody(body, query.OrderBy, outer)
	case *syntax.SetOperation:
		output = c.setOperation(body, query.OrderBy, outer, anchored)
	case *syntax.Query:
		// The engine may sort by any column of the inner query's FROM.
		output = c.recursiveQuery(body, outer, anchored)
		c.quietly(&scope{outer: outer, outputs: output}, query.OrderBy...)
	default:
		output = c.body(body, outer)
		c.quietly(&scope{outer: outer, outputs: output}, query.OrderBy...)
	}
	c.exprs(&scope{outer: outer}, query.Limits...)
	return output
}

// define checks a CTE. One that reads itself has the columns of its first
// branch, any of which a later round may make NULL.
func (c *checker) define(entry *syntax.CTE, outer *scope) {
	defined := &cte{name: entry.Name.Name, schema: Unknown, pending: true}
	if c.ctes == nil {
		c.ctes = map[*syntax.CTE]*cte{}
	}
	c.ctes[entry] = defined
	columns := names(entry.Columns)

	enclosing := c.within
	c.within = defined
	var anchor *Schema
	output := c.recursiveQuery(entry.Query, outer, func(first *Schema) {
		anchor = first.Renamed(columns).AsTable().Nullable()
		defined.schema = anchor
	})
	c.within, defined.pending = enclosing, false

	if defined.schema = output.Renamed(columns).AsTable(); defined.recursive && anchor != nil {
		defined.schema = anchor
	}
	c.observe(Use{Span: entry.Name.Span, Name: defined.name, Schema: defined.schema})
}

func (c *checker) body(body syntax.Body, outer *scope) *Schema {
	switch body := body.(type) {
	case *syntax.Select:
		return c.selectBody(body, nil, outer)
	case *syntax.SetOperation:
		return c.setOperation(body, nil, outer, nil)
	case *syntax.Query:
		return c.query(body, outer)
	case *syntax.Values:
		return c.values(body, outer)
	case *syntax.Inspection:
		if body.Subject != nil {
			c.query(body.Subject, outer)
		}
	}
	return Unknown
}

func (c *checker) values(list *syntax.Values, outer *scope) *Schema {
	if len(list.Rows) == 0 {
		return Unknown
	}
	s := &scope{outer: outer}
	columns := make([][]value, len(list.Rows[0]))
	for _, row := range list.Rows {
		for i, x := range row {
			if v := c.expr(s, x); i < len(columns) {
				columns[i] = append(columns[i], v)
			}
		}
	}
	output := &Schema{}
	for i, cells := range columns {
		// The rows meet an untyped NULL first, so the first literal does not adapt to later rows.
		met := c.common(append([]value{{Operand: types.Operand{Type: types.Null}, notNull: true}}, cells...))
		output.add(NewColumn("col"+strconv.Itoa(i), met.Type, met.notNull))
	}
	return output
}
