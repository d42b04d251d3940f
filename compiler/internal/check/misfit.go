package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/text"
)

// misfit reports the engine's refusal, if there is one. what names the
// construct, as in "`range`", and given are the operands that it refuses.
func (c *checker) misfit(at text.Span, what string, m *types.Misfit, given ...types.Operand) {
	if m == nil {
		return
	}
	code := misfitCode(m.Kind)
	if m.Kind == types.Doubtful && c.castsNoText() {
		code = diag.ComparedWithNumber
	}
	c.refuse(code, at, usualWording(what, m.Kind, given), m)
}

// castsNoText reports whether the warehouse is known never to make a number of text or a date unasked.
func (c *checker) castsNoText() bool {
	return c.Dialect.Name == "bigquery" || c.Dialect.Name == "trino"
}

// refuse reports a misfit, in its own words and at its own place if it has them.
func (c *checker) refuse(code diag.Code, at text.Span, message string, m *types.Misfit) {
	if c.macros > 0 {
		if c.calls.refused == nil && c.muted == 0 && m.Kind != types.NoSuchFunction {
			c.calls.refused = m
		}
		return
	}
	if m.At != nil && m.At.Pos().Start < m.At.Pos().End {
		at = m.At.Pos()
	}
	c.report(code, at, cmp.Or(m.Reason, message), m.Help)
}

func misfitCode(kind types.MisfitKind) diag.Code {
	switch kind {
	case types.WrongCount:
		return diag.ArgumentCount
	case types.NoSuchFunction:
		return diag.MaybeUnknownFunction
	case types.TextWithNumber, types.DateWithNumber:
		return diag.ComparedWithNumber
	case types.Doubtful:
		return diag.MaybeComparedAsText
	case types.Futile:
		return diag.FutileCast
	case types.Outdated:
		return diag.OutdatedSyntax
	}
	return diag.Misfit
}

func usualWording(what string, kind types.MisfitKind, given []types.Operand) string {
	switch {
	case kind == types.NoSuchFunction:
		return "function " + what + " does not exist"
	case kind == types.WrongCount && len(given) == 0:
		return what + " needs arguments"
	case kind == types.WrongCount && len(given) == 1:
		return what + " does not take 1 argument"
	case kind == types.WrongCount:
		return fmt.Sprintf("%s does not take %d arguments", what, len(given))
	case len(given) == 0:
		return what + " does not take these types"
	case kind != types.WrongType:
		return what + " compares " + diag.List(typeNames(given), "with")
	}
	return what + " does not take " + diag.List(typeNames(given), "and")
}

func typeNames(given []types.Operand) []string {
	spelled := make([]string, len(given))
	for i, operand := range given {
		spelled[i] = cmp.Or(strings.Trim(operand.Type.String(), `"`), "a value of unknown type")
		if _, ok := operand.X.(*syntax.Lambda); ok {
			spelled[i] = "a lambda"
		}
	}
	return spelled
}

// condition checks an expression that has to be true or false. It may be absent.
func (c *checker) condition(s *scope, x syntax.Expr) value {
	return c.asCondition(c.expr(s, x))
}

// asCondition judges a value as a condition. The cast to a boolean may make it NULL, as it does JSON's null.
func (c *checker) asCondition(v value) value {
	if v.X == nil || v.Type == nil || v.Type.Equal(c.types.Basic(types.BasicBoolean)) {
		return v
	}
	if m := c.types.Condition(v.Operand); m != nil {
		c.refuse(misfitCode(m.Kind), v.X.Pos(), "a condition must be true or false, and this is "+v.Type.String(), m)
	}
	v.notNull = false
	return v
}

// common returns a value that may be any one of these.
func (c *checker) common(values []value) value {
	t, _ := c.types.Common(c.lend(values)...)
	return c.typed(t, noneNull(values))
}

// meet is common, and reports values that have no type in common.
func (c *checker) meet(at text.Span, what string, values []value) value {
	given := c.lend(values)
	t, m := c.types.Common(given...)
	if m != nil {
		given = slices.DeleteFunc(given, func(o types.Operand) bool { return o.Type == nil || o.Type == c.types.Basic(types.BasicNull) })
		c.refuse(diag.Misfit, at, what+" cannot mix "+diag.List(slices.Compact(typeNames(given)), "and"), m)
	}
	return c.typed(t, noneNull(values))
}
