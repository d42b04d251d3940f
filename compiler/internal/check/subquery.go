package check

import (
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
)

func (c *checker) subquery(s *scope, x *syntax.Subquery) value {
	output := c.query(x.Query, s)
	var t *types.Type
	if !output.Open && len(output.Columns) == 1 {
		t = output.Columns[0].Type
	}
	switch x.Kind {
	case syntax.ExistsSubquery:
		return c.typed(types.Boolean, true)
	case syntax.ArraySubquery:
		return c.typed(types.ListOf(t), false)
	}
	return value{Operand: types.Operand{Type: t}}
}

// aggregateClauses checks ORDER BY, FILTER and OVER, and returns the sort keys.
func (c *checker) aggregateClauses(s *scope, call *syntax.Call) (sorted []value) {
	for _, key := range call.OrderBy {
		sorted = append(sorted, c.expr(s, key))
	}
	c.expr(s, call.Filter)
	if call.Over != nil {
		c.window(s, call.Over)
	}
	return sorted
}

func (c *checker) nameValue(s *scope, x *syntax.Name) value {
	column, found, _ := c.name(s, x)
	if found.param != nil && len(x.Parts) == 1 {
		return *found.param
	}
	return value{Operand: types.Operand{Type: column.Type}, notNull: column.NotNull}
}

func (c *checker) position(s *scope, x *syntax.Position) value {
	if selecting := s.selecting(); selecting != nil {
		column, _ := selecting.columnAt(x.Index)
		return value{Operand: types.Operand{Type: column.Type}}
	}
	return value{}
}
