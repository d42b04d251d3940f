package check

import (
	"iter"
	"slices"

	"rockygo/compiler/internal/syntax"
)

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
func onlyCountsAreCertain(s *scope) {
	for i, item := range s.items {
		if call, ok := item.x.(*syntax.Call); !ok || call.Function.Key() != "count" {
			s.outputs.Columns[i].NotNull = false
		}
	}
}

// conjuncts yields the conditions that AND joins, the last one first.
func conjuncts(condition syntax.Expr) iter.Seq[syntax.Expr] {
	return func(yield func(syntax.Expr) bool) {
		for pending := append(make([]syntax.Expr, 0, 8), condition); len(pending) > 0; {
			next := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if and, ok := next.(*syntax.Binary); ok && and.Op == "and" {
				pending = append(pending, and.Left, and.Right)
			} else if !yield(next) {
				return
			}
		}
	}
}

// prove marks the columns that cannot be NULL where a condition is true, and
// returns those that this is news for.
func (c *checker) prove(s *scope, condition syntax.Expr) (proven []slot) {
	for next := range conjuncts(condition) {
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
