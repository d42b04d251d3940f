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

// recursiveQuery is query, and also passes the left side of a final UNION to
// anchored, if given, before the right side is checked.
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

// define checks a CTE. A recursive one has the types of its anchor, and reads
// itself as if any column could be NULL, which a later round may make true.
func (c *checker) define(entry *syntax.CTE, outer *scope) {
	defined := &cte{name: entry.Name.Name, schema: Unknown}
	if c.ctes == nil {
		c.ctes = map[*syntax.CTE]*cte{}
	}
	c.ctes[entry] = defined
	columns := names(entry.Columns)

	enclosing := c.within
	c.within = defined
	output := c.recursiveQuery(entry.Query, outer, func(anchor *Schema) {
		if entry.Recursive {
			defined.schema = anchor.Renamed(columns).AsTable().Nullable()
		}
	}).Renamed(columns).AsTable()
	c.within = enclosing

	if anchor := defined.schema; anchor != Unknown && len(anchor.Columns) == len(output.Columns) {
		output = output.mapped(func(i int, column Column) Column {
			column.Type = anchor.Columns[i].Type
			return column
		})
	}
	defined.schema = output
	c.observe(Use{Span: entry.Name.Span, Name: defined.name, Schema: output})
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
		met := c.common(append([]value{{Operand: types.Operand{Type: c.types.Basic(types.BasicNull)}, notNull: true}}, cells...))
		output.add(NewColumn("col"+strconv.Itoa(i), met.Type, met.notNull))
	}
	return output
}
