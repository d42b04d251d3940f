package check

import (
	"slices"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// selected is what one output of a SELECT was made from: an expression, a
// column that a * gave, or neither if it is one of several from one expression.
type selected struct {
	x    syntax.Expr
	slot slot
	// aggregated and windowed are true if it holds such a call.
	aggregated, windowed bool
}

func (s *scope) output(column Column, from selected) {
	s.outputs.add(column)
	s.items = append(s.items, from)
}

func (c *checker) selectList(s *scope) {
	body := s.body
	written := c.itemTokens(body)
	for i, item := range body.Items {
		before := *s.outputs
		if c.item(s, item); written != nil {
			c.describeItem(s, i, written[i], &before)
		}
	}
	if s.subtotals && !c.allColumns(s, body.GroupBy.Keys) {
		onlyCountsAreCertain(s)
	}
	if len(s.outputs.Columns) == 0 && !s.outputs.Open && len(body.Items) > 0 && !c.Dialect.Has(dialect.PostgresGrammar) {
		c.report(diag.NoColumns, body.Items[0].X.Pos(), "no column is left in the select list", "exclude fewer columns")
		s.outputs.Open = true
	}
}

// item adds the columns of one select item to the scope's outputs.
func (c *checker) item(s *scope, item syntax.Item) {
	c.sink = sink{c.rows, Filter} // for anything that no one column takes
	if members, ok := c.starItem(s, item.X); ok {
		c.addMembers(s, members, item)
		return
	}
	if name, ok := item.X.(*syntax.Name); ok {
		column, found, named := c.name(s, name)
		from := selected{x: name}
		if found.output > 0 && found.output <= len(s.items) && found.owner == s {
			from.aggregated, from.windowed = s.items[found.output-1].aggregated, s.items[found.output-1].windowed
		}
		if item.Alias.Name == "" && c.Trace {
			column.node = c.following(column, name.Parts[len(name.Parts)-1].Span)
			if column.node.Item = name.Span; named && found.rivals == nil {
				c.observeColumn(name.Parts[len(name.Parts)-1], column)
			}
		}
		c.addColumn(s, item, column, from, named)
		return
	}
	expands := c.eachColumn(item.X, func() { c.computed(s, item) })
	if expands {
		s.outputs.Open = true
	}
}

// computed adds the column of an expression, or those of one that unnests a struct.
func (c *checker) computed(s *scope, item syntax.Item) {
	aggregates, windows, unnests := len(s.aggregates), len(s.windows), len(s.unnests)
	node := c.node("", item.X.Pos(), transformOf(item.X))
	c.sink = sink{node: node}
	v, fields := c.rootValue(s, item.X)
	from := selected{x: item.X, aggregated: len(s.aggregates) > aggregates, windowed: len(s.windows) > windows}
	if node != nil {
		node.transform = from.transform(node.transform)
		// A list that is unnested decides how many rows there are.
		if len(s.unnests) > unnests || c.returnsSet(item.X) {
			c.rows.takes(Join, node)
		}
	}
	column := Column{Type: v.Type, NotNull: v.notNull, node: node}
	switch current := c.spreading.current(); {
	case c.expands:
		s.outputs.unlisted = appendNode(s.outputs.unlisted, node)
		if item.Alias.Name != "" && !c.spreading.found {
			c.addColumn(s, item, Column{node: node}, selected{}, true)
		}
	case fields != nil:
		for _, field := range fields {
			column := NewColumn(field.Name, field.Type, false)
			column.node, column.place = c.node(field.Name, item.X.Pos(), Expression, node), item.X.Pos()
			s.output(column, selected{aggregated: from.aggregated, windowed: from.windowed})
		}
	case current != nil:
		from.x = nil
		c.addSpread(s, item, column, from, current)
	default:
		c.addColumn(s, item, c.unaliased(s, item, column), from, true)
	}
}

func appendNode(nodes []*Node, n *Node) []*Node {
	if n == nil {
		return nodes
	}
	return append(nodes[:len(nodes):len(nodes)], n)
}

func transformOf(x syntax.Expr) Transform {
	switch x := x.(type) {
	case *syntax.Name, *syntax.Position:
		return Direct
	case *syntax.Cast:
		return max(Cast, transformOf(x.X))
	case *syntax.Call:
		if x.Function.Key() == "columns" {
			return Direct
		}
	}
	return Expression
}

func (from selected) transform(otherwise Transform) Transform {
	switch {
	case from.windowed:
		return Window
	case from.aggregated:
		return Aggregation
	}
	return otherwise
}

// returnsSet reports whether an expression calls a function that gives several rows.
func (c *checker) returnsSet(x syntax.Expr) (returns bool) {
	syntax.Walk(x, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.Call); ok {
			function := c.Dialect.Function(call.Function.Key())
			returns = returns || function != nil && slices.ContainsFunc(function.Signatures, func(s dialect.Signature) bool { return s.Set })
		}
		return !returns
	})
	return returns
}

// addColumn adds an item's one column, under its alias if it has one. named is false if its own name is in doubt.
func (c *checker) addColumn(s *scope, item syntax.Item, column Column, from selected, named bool) {
	column.place, column.starred, column.byNameOnly = item.X.Pos(), false, false
	if alias := item.Alias; alias.Name != "" {
		column = c.given(column, alias)
		column.place = alias.Span
	} else if !named {
		// A misspelt column leaves the output's own name in doubt.
		s.outputs.Open = true
	}
	s.output(column, from)
}

// given returns a column under an alias.
func (c *checker) given(column Column, alias syntax.Ident) Column {
	if column = c.renamed(column, alias.Name, alias.Span); c.Trace {
		column.node.Given = true
	}
	c.observeColumn(alias, column)
	return column
}

// renamed returns a column under a name that it gets at some place.
func (c *checker) renamed(column Column, name string, at text.Span) Column {
	column = column.named(name)
	column.node = c.node(name, at, Direct, column.node)
	return column
}

// unaliased names a computed column as the engine would.
func (c *checker) unaliased(s *scope, item syntax.Item, column Column) Column {
	if position, ok := item.X.(*syntax.Position); ok && s.slotAt(position.Index).relation != nil {
		return s.column(s.slotAt(position.Index))
	} else if ok && item.Alias.Name == "" {
		s.outputs.Open = true
	}
	switch {
	case item.Alias.Name != "" || c.macros > 0:
		return column
	case c.Dialect.Has(dialect.Tabled) && c.ownName(item.X) != "":
		column = column.named(c.ownName(item.X))
	case c.Dialect.Has(dialect.NamesByFunction):
		column = column.named(syntax.OutputName(item.X, func(subquery *syntax.Subquery) string { return c.firstColumns[subquery] }))
	default:
		column = column.named(c.printedName(item.X))
		column.unnamed = true
	}
	if column.node != nil {
		column.node.Name = column.Name
	}
	return column
}
