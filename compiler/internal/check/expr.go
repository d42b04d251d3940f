package check

import (
	"slices"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// value is what is known of an expression. The zero value knows nothing.
type value struct {
	types.Operand
	notNull bool
}

// typed returns a value of a type that the dialect's rules gave, if it has its own.
func (c *checker) typed(t *types.Type, notNull bool) value {
	if !c.Dialect.Exact {
		t = nil
	}
	return value{types.Operand{Type: t}, notNull}
}

func operands(values []value) []types.Operand {
	list := make([]types.Operand, len(values))
	for i, v := range values {
		list[i] = v.Operand
	}
	return list
}

func noneNull(values []value) bool {
	return !slices.ContainsFunc(values, func(v value) bool { return !v.notNull })
}

// exprs checks expressions for their names alone. Absent ones are nil.
func (c *checker) exprs(s *scope, list ...syntax.Expr) {
	for _, x := range list {
		c.expr(s, x)
	}
}

func (c *checker) expr(s *scope, x syntax.Expr) value {
	switch x := x.(type) {
	case *syntax.Name:
		return c.nameValue(s, x)
	case *syntax.Position:
		return c.position(s, x)
	case *syntax.Literal:
		return c.literal(x)
	case *syntax.Binary:
		return c.binaries(s, x)
	case *syntax.Call:
		return c.call(s, x)
	case *syntax.Cast:
		return c.cast(s, x)
	case *syntax.Case:
		return c.caseExpr(s, x)
	case *syntax.Unary:
		return c.unary(s, x)
	case *syntax.Is:
		c.expr(s, x.X)
		return c.typed(types.Boolean, true)
	case *syntax.Predicate:
		return c.predicate(s, x)
	case *syntax.Subquery:
		return c.subquery(s, x)
	case *syntax.Index:
		return c.index(s, x)
	case *syntax.Field:
		return c.typed(c.expr(s, x.X).Type.Field(x.Name.Name), false)
	case *syntax.Collate:
		v := c.expr(s, x.X)
		return c.typed(v.Type, v.notNull)
	case *syntax.Lambda:
		return c.lambda(s, x, nil)
	case *syntax.Star:
		return c.starValue(s, x)
	}
	return value{}
}

func (c *checker) literal(x *syntax.Literal) value {
	v := value{notNull: x.Kind != syntax.Null && x.Kind != syntax.Opaque}
	if !c.Dialect.Exact {
		return v
	}
	switch x.Kind {
	case syntax.Null:
		v.Type = types.Null
	case syntax.Boolean:
		v.Type = types.Boolean
	case syntax.Number:
		v.Operand = types.OfNumber(x.Value)
	case syntax.String:
		v.Operand = types.Operand{Type: types.Varchar, Literal: true, Text: x.Value}
	}
	return v
}

// binaries walks down the left spine with a loop: a OR b OR … may be any length.
func (c *checker) binaries(s *scope, top *syntax.Binary) value {
	spine := make([]*syntax.Binary, 0, 8)
	for next, ok := top, true; ok; next, ok = next.Left.(*syntax.Binary) {
		spine = append(spine, next)
	}
	v := c.expr(s, spine[len(spine)-1].Left)
	for _, x := range slices.Backward(spine) {
		v = c.binary(x.Op, v, c.expr(s, x.Right))
	}
	return v
}

func isComparison(op string) bool {
	switch op {
	case "=", "==", "<>", "!=", "<", "<=", ">", ">=", "like", "ilike", "glob", "similar":
		return true
	}
	return false
}

func (c *checker) binary(op string, left, right value) value {
	switch {
	case isComparison(op):
		return c.comparison(left, right)
	case op == "and", op == "or":
		return c.typed(types.Boolean, left.notNull && right.notNull)
	case op == "is distinct from":
		return c.typed(types.Boolean, true)
	case op == "~", op == "!~", op == "~*", op == "!~*":
		return c.typed(types.Boolean, false)
	case op == "->":
		op = "json_extract"
	}
	return c.apply(op, left, right)
}

// comparison is NULL if an operand is, or if a NULL inside a nested one decides it.
func (c *checker) comparison(compared ...value) value {
	return c.typed(types.Boolean, noneNull(compared) && !slices.ContainsFunc(compared, func(v value) bool { return !v.Type.IsFlat() }))
}

// apply types a scalar function or operator.
func (c *checker) apply(function string, args ...value) value {
	v := c.typed(types.Call(c.Dialect, function, operands(args)), false)
	switch c.Dialect.NullRule(function) {
	case dialect.NeverNull:
		v.notNull = true
	case dialect.NullIfAnyIs:
		v.notNull = noneNull(args) && !slices.ContainsFunc(args, mayCastToNull)
	case dialect.NullIfAllAre:
		v.notNull = slices.ContainsFunc(args, func(arg value) bool { return arg.notNull })
	}
	return v
}

// mayCastToNull reports whether a value that is not NULL can become it in a cast, as JSON's null does.
func mayCastToNull(v value) bool { return v.Type.Equal(types.JSON) || v.Type.Kind() == "VARIANT" }

func (c *checker) unary(s *scope, x *syntax.Unary) value {
	v := c.expr(s, x.X)
	switch x.Op {
	case "not":
		return c.typed(types.Boolean, v.notNull)
	case "!":
		return c.apply("factorial", v)
	}
	return c.apply(x.Op, v)
}

func (c *checker) predicate(s *scope, x *syntax.Predicate) value {
	compared := []value{c.expr(s, x.X)}
	for _, operand := range x.Operands {
		compared = append(compared, c.expr(s, operand))
	}
	return c.comparison(compared...)
}

func (c *checker) cast(s *scope, x *syntax.Cast) value {
	from, to := c.expr(s, x.X), types.Of(c.Dialect, x.Type)
	safe := isLiteral(x.X) && !x.Try || types.CastCannotFail(c.Dialect, from.Type, to)
	return c.typed(to, from.notNull && safe && !x.Try)
}

func (c *checker) caseExpr(s *scope, x *syntax.Case) value {
	c.expr(s, x.Operand)
	// The engine starts from the ELSE branch, and the order matters among literals.
	results := make([]value, 1, 1+len(x.Thens))
	if results[0] = c.typed(types.Null, false); x.Else != nil {
		results[0] = c.expr(s, x.Else)
	}
	for i, then := range x.Thens {
		c.expr(s, x.Whens[i])
		results = append(results, c.expr(s, then))
	}
	return c.common(results)
}

// common returns a value that may be any one of these.
func (c *checker) common(values []value) value {
	return c.typed(types.Common(c.Dialect, operands(values)...), noneNull(values))
}

func (c *checker) index(s *scope, x *syntax.Index) value {
	indexed := c.expr(s, x.X)
	var key value
	for _, bound := range x.Bounds {
		key = c.expr(s, bound)
	}
	if x.Slice {
		return c.typed(types.SliceOf(indexed.Type), false)
	}
	return c.typed(types.Subscript(indexed.Type, key.Operand), false)
}
