package check

import (
	"slices"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
)

// cte is a checked entry of a WITH clause.
type cte struct {
	name   string
	schema *Schema
	rows   *Node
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

// define checks a CTE. A recursive one has the types of its anchor, and reads
// itself as if any column could be NULL, which a later round may make true.
func (c *checker) define(entry *syntax.CTE, outer *scope) {
	defined := &cte{name: entry.Name.Name, schema: Unknown, rows: c.blank()}
	if c.ctes == nil {
		c.ctes = map[*syntax.CTE]*cte{}
	}
	c.ctes[entry] = defined

	enclosing, rows := c.within, c.rows
	c.within, c.rows = defined, defined.rows
	output := c.recursiveQuery(entry.Query, outer, func(anchor *Schema) {
		if entry.Recursive {
			defined.schema = c.cteSchema(entry, anchor).mapped(func(i int, column Column) Column {
				column.node = c.following(column, column.place)
				column.byNameOnly = i >= len(anchor.Columns) && entry.Added != nil
				return nullable(i, column)
			})
		}
	})
	if !c.Dialect.Has(dialect.LazyBinding) {
		c.checkColumnList(output, entry.Columns, output.doubt != nil)
	}
	output = c.cteSchema(entry, output)
	recurs := slices.Contains(defined.reads, defined)
	switch anchor := defined.schema; {
	case anchor.Open || len(anchor.Columns) != len(output.Columns):
		c.unfollowed = c.unfollowed || recurs
	case !c.onPostgres():
		output = closeRecursion(anchor, output)
	case recurs: // else it is an ordinary UNION
		c.checkRecursion(entry, anchor, output)
		output = closeRecursion(anchor, output)
	}
	for _, key := range slices.Concat(entry.Keys, entry.Tracked) {
		s := &scope{relations: []*relation{{kind: "CTE", origin: defined.name, schema: output}}}
		c.expr(c.enter(s, inGroupBy), &syntax.Name{Parts: []syntax.Ident{key}})
	}
	if recurs {
		c.describeRecursion(entry, output)
	}
	c.within, c.rows, defined.schema = enclosing, rows, output
	c.observe(Use{Span: entry.Name.Span, Name: defined.name, Schema: output, Defined: entry.Name.Span})
}

// cteSchema returns a CTE's output as its readers see it.
func (c *checker) cteSchema(entry *syntax.CTE, output *Schema) *Schema {
	output = c.asTable(c.relabelled(output, entry.Columns))
	for _, added := range entry.Added {
		column := Column{Type: c.types.Of(added.Type), node: c.node("", added.Name.Span, Expression, c.rows)}
		output = output.Extended(c.renamed(column, added.Name.Name, added.Name.Span))
	}
	return output
}

// closeRecursion gives the output its anchor's types, and feeds it to the next round.
func closeRecursion(anchor, output *Schema) *Schema {
	return output.mapped(func(i int, column Column) Column {
		anchor.Columns[i].node.takes(Value, column.node)
		column.Type = anchor.Columns[i].Type
		return column
	})
}
