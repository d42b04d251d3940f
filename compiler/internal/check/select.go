package check

import (
	"slices"

	"rockygo/compiler/internal/syntax"
)

// selectBody checks a SELECT and the ORDER BY that follows it. The select list
// goes first, since every other clause may use its aliases.
func (c *checker) selectBody(body *syntax.Select, orderBy []syntax.Expr, outer *scope) *Schema {
	output := &Schema{Columns: make([]Column, 0, len(body.Items))}
	s := &scope{outer: outer, relations: c.from(body.From, outer), outputs: output}
	proven := c.prove(s, body.Where)
	c.group(s, body)
	for _, item := range body.Items {
		c.item(s, item)
	}
	if s.subtotals && !c.allColumns(s, body.GroupBy.Keys) {
		onlyCountsAreCertain(output, body.Items)
	}

	for _, key := range slices.Concat(body.DistinctOn, orderBy) {
		c.sortKey(s, key)
	}
	for _, window := range body.Windows {
		// The engine binds a named window only where it is used.
		if c.tree.UsedWindows[window.Name.Key()] {
			c.window(s, window)
		}
	}
	c.exprs(s, body.Having, body.Qualify)
	if s.subtotals = false; body.GroupBy != nil {
		c.exprs(s, body.GroupBy.Keys...)
	}
	// Inside the filter, what it proves does not hold yet.
	for _, at := range proven {
		at.setNotNull(false)
	}
	c.exprs(s, body.Where)
	return output
}

func (c *checker) group(s *scope, body *syntax.Select) {
	switch grouping := body.GroupBy; {
	case grouping == nil:
	case grouping.Sets:
		s.subtotals = true
	case grouping.All:
		s.grouped = slices.ContainsFunc(body.Items, func(item syntax.Item) bool { return c.ownColumn(s, item.X).relation != nil })
	default:
		s.grouped = true
	}
}

// ownColumn returns the column of this scope's FROM that x is, or the zero slot.
func (c *checker) ownColumn(s *scope, x syntax.Expr) slot {
	if name, ok := x.(*syntax.Name); ok {
		if found := c.lookupIn(s, name.Parts); found.scope == s && found.rivals == nil && found.part == len(name.Parts)-1 {
			return found.slot
		}
	}
	return slot{}
}

func (c *checker) allColumns(s *scope, list []syntax.Expr) bool {
	return !slices.ContainsFunc(list, func(x syntax.Expr) bool { return c.ownColumn(s, x).relation == nil })
}

// onlyCountsAreCertain handles grouping sets whose keys are expressions: any
// part of any item could be a key, and so be NULL in a subtotal. A count cannot.
func onlyCountsAreCertain(output *Schema, items []syntax.Item) {
	aligned := len(items) == len(output.Columns)
	for i := range output.Columns {
		var call *syntax.Call
		if aligned {
			call, _ = items[i].X.(*syntax.Call)
		}
		if call == nil || call.Function.Key() != "count" {
			output.Columns[i].NotNull = false
		}
	}
}

// item adds the columns of one select item to the scope's outputs.
func (c *checker) item(s *scope, item syntax.Item) {
	if star, ok := item.X.(*syntax.Star); ok && item.Alias.Name == "" {
		c.star(s, star)
		return
	}
	c.expands = false
	var column Column
	named := true
	switch x := item.X.(type) {
	case *syntax.Name:
		column, _, named = c.name(s, x)
	case *syntax.Position:
		column, named = s.columnAt(x.Index)
	default:
		v := c.expr(s, item.X)
		column = Column{Type: v.Type, NotNull: v.notNull}
		if item.Alias.Name == "" && c.macros == 0 {
			column = column.named(item.X.Pos().In(c.tree.Source))
			column.unnamed = true
		}
	}
	if column.place = item.X.Pos(); item.Alias.Name != "" {
		column = column.named(item.Alias.Name)
		column.place = item.Alias.Span
		c.observeColumn(item.Alias, column)
	} else if !named {
		// A misspelt column leaves the output's own name in doubt.
		s.outputs.Open = true
	}
	if c.expands {
		s.outputs.Open, column = true, untyped(0, column)
	}
	s.outputs.add(column)
}

// sortKey checks a key of ORDER BY or DISTINCT ON, where a bare name is an output first.
func (c *checker) sortKey(s *scope, key syntax.Expr) {
	id, bare := bareName(key)
	switch i := s.outputs.find(id.Key()); {
	case bare && i >= 0:
		c.observeColumn(id, s.outputs.Columns[i])
	case bare && s.outputs.Open:
		c.quietly(s, key)
	default:
		c.expr(s, key)
	}
}

func (c *checker) window(s *scope, window *syntax.Window) {
	c.exprs(s, window.PartitionBy...)
	c.exprs(s, window.OrderBy...)
	c.exprs(s, window.Bounds...)
}

// prove marks the columns that cannot be NULL where a condition is true, and
// returns those that this is news for.
func (c *checker) prove(s *scope, condition syntax.Expr) (proven []slot) {
	for pending := []syntax.Expr{condition}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if and, ok := next.(*syntax.Binary); ok && and.Op == "and" {
			pending = append(pending, and.Left, and.Right)
			continue
		}
		for _, x := range rejectsNullIn(next) {
			if at := c.ownColumn(s, x); at.relation != nil && !at.column().NotNull {
				at.setNotNull(true)
				proven = append(proven, at)
			}
		}
	}
	return proven
}

// rejectsNullIn returns the operands that keep a condition from being true when they are NULL.
func rejectsNullIn(condition syntax.Expr) [2]syntax.Expr {
	switch x := condition.(type) {
	case *syntax.Name:
		return [2]syntax.Expr{x}
	case *syntax.Binary:
		if isComparison(x.Op) {
			return [2]syntax.Expr{x.Left, x.Right}
		}
	case *syntax.Is:
		if x.Not == (x.What == "null" || x.What == "unknown") {
			return [2]syntax.Expr{x.X}
		}
	case *syntax.Predicate:
		// NULL NOT IN (no rows) is true, so the list must be written out.
		if x.Op == "between" || x.Op == "in" && len(x.Operands) > 0 && isLiteral(x.Operands[0]) {
			return [2]syntax.Expr{x.X}
		}
	}
	return [2]syntax.Expr{}
}

func isLiteral(x syntax.Expr) bool {
	_, ok := x.(*syntax.Literal)
	return ok
}
