package check

import (
	"cmp"
	"slices"
	"strings"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/text"
)

// binaries walks down the left spine with a loop: a OR b OR … may be any length.
func (c *checker) binaries(s *scope, top *syntax.Binary) value {
	spine := make([]*syntax.Binary, 0, 8)
	for next, ok := top, true; ok; next, ok = next.Left.(*syntax.Binary) {
		spine = append(spine, next)
	}
	v := c.expr(s, spine[len(spine)-1].Left)
	for _, x := range slices.Backward(spine) {
		v = c.binary(x, v, c.expr(s, x.Right))
		v.X = x
		c.observeValue(x, v)
	}
	return v
}

// isComparison reports whether an operator gives a boolean, which is NULL if an operand is.
func isComparison(op string) bool { return isOrdering(op) || isMatch(op) }

func isOrdering(op string) bool {
	switch op {
	case "=", "==", "<>", "!=", "<", "<=", ">", ">=":
		return true
	}
	return false
}

func isMatch(op string) bool { return op == "like" || op == "ilike" || op == "glob" || op == "similar" }

func (c *checker) binary(x *syntax.Binary, left, right value) value {
	switch op := x.Op; {
	case isOrdering(op):
		c.compare(x.Pos(), op, left, right)
		return c.comparison(left, right)
	case isMatch(op):
		c.operator(x.Pos(), op, left, right)
		return c.comparison(left, right)
	case op == "and", op == "or":
		left, right = c.asCondition(left), c.asCondition(right)
		return c.boolean(op, left.notNull && right.notNull, left, right)
	case op == "is distinct from":
		c.compare(x.Pos(), op, left, right)
		return c.boolean(op, true)
	case op == "operator":
		return value{}
	}
	return c.operator(x.Pos(), x.Op, left, right)
}

func (c *checker) operator(at text.Span, op string, args ...value) value {
	given := c.lend(args)
	t, m := c.types.Call(op, given)
	if m != nil {
		// Operators come with a fixed count, so any refusal is one of types.
		refusal := *m
		if m.Kind == types.NoSuchFunction {
			if c.Functions.mayDefine(op) {
				return value{}
			}
			refusal.Reason, refusal.Help = "there is no operator "+operatorName(op), cmp.Or(m.Help, "if these are two operators, put a space between them")
		}
		refusal.Kind = types.WrongType
		c.misfit(at, operatorName(op), &refusal, given...)
	}
	return c.typed(t, certain(c.types.Nulls(op, given), args))
}

func operatorName(op string) string { return "`" + strings.ToUpper(op) + "`" }

// compare judges two operands.
func (c *checker) compare(at text.Span, op string, left, right value) {
	if m := c.types.Compare(op, left.Operand, right.Operand); m != nil {
		c.misfit(at, operatorName(op), m, left.Operand, right.Operand)
	}
}

// mayHoldNull reports whether a value that is not NULL can act as one: it has a NULL inside, or is JSON's null.
func mayHoldNull(v value) bool { return !v.Type.IsFlat() || v.Type.Kind() == types.JSONKind }

// comparison is NULL if an operand is, or if what an operand holds decides it.
func (c *checker) comparison(compared ...value) value {
	return c.boolean("=", noneNull(compared) && !slices.ContainsFunc(compared, mayHoldNull), compared...)
}

func (c *checker) unary(s *scope, x *syntax.Unary) value {
	if x.Op == "not" {
		v := c.condition(s, x.X)
		return c.boolean(x.Op, v.notNull, v)
	}
	return c.operator(x.Pos(), x.Op, c.expr(s, x.X))
}

func (c *checker) is(s *scope, x *syntax.Is) value {
	if v := c.expr(s, x.X); x.What == "true" || x.What == "false" {
		c.asCondition(v)
	}
	return c.boolean("is "+x.What, true)
}

func (c *checker) predicate(s *scope, x *syntax.Predicate) value {
	compared := append(make([]value, 0, 1+len(x.Operands)), c.expr(s, x.X))
	for _, operand := range x.Operands {
		compared = append(compared, c.expr(s, operand))
	}
	switch {
	case len(x.Operands) == 0:
	case x.Op == "like":
		c.operator(x.Pos(), x.Operator, compared...)
	case x.Op == "any", x.Op == "all":
		c.quantified(x, compared[0], compared[1])
		return c.boolean(x.Op, false)
	case x.Op == "in" && x.Operands[0].Pos().End == x.End && !isSubquery(x.Operands[0]):
		c.operator(x.Pos(), x.Op, compared...)
		return c.boolean(x.Op, false)
	default:
		c.compareWithAll(x, compared)
	}
	return c.comparison(compared...)
}

// compareWithAll judges IN and BETWEEN. Two operands that do not fit each other may both fit a third.
func (c *checker) compareWithAll(x *syntax.Predicate, compared []value) {
	for _, other := range compared[1:] {
		other.Each = x.Op == "in" && other.X.Pos().End == x.End
		m := c.types.Compare(x.Op, compared[0].Operand, other.Operand)
		if m == nil {
			continue
		}
		takesAny := func(v value) bool { return mayHoldNull(v) && v.Type.Parts() == nil }
		_, apart := c.types.Common(operands(compared)...)
		if !m.Refuses() || len(compared) == 2 || apart != nil && !slices.ContainsFunc(compared, takesAny) {
			c.misfit(x.Pos(), operatorName(x.Op), m, compared[0].Operand, other.Operand)
		}
		return
	}
}

// quantified judges a comparison with the rows of a subquery or the elements of a list.
func (c *checker) quantified(x *syntax.Predicate, left, right value) {
	if !isSubquery(x.Operands[0]) {
		if right.Type.IsFlat() && !right.Literal && right.Type != c.types.Basic(types.BasicNull) {
			if _, m := c.types.Table("unnest", []types.Operand{right.Operand}); m.Refuses() {
				c.refuse(diag.Misfit, right.X.Pos(), operatorName(x.Op)+" needs a list or a subquery, and this is "+right.Type.String(),
					&types.Misfit{Help: "compare with the value itself"})
			}
		}
		right = c.typed(right.Type.Element(), false)
	}
	if right.Each = true; isOrdering(x.Operator) {
		c.compare(x.Pos(), x.Operator, left, right)
	}
}

func isSubquery(x syntax.Expr) bool {
	subquery, ok := x.(*syntax.Subquery)
	return ok && subquery.Kind == syntax.ScalarSubquery
}
