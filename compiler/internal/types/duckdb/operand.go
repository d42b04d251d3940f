package duckdb

import (
	"fmt"
	"strconv"
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
)

func isStringLiteral(o *types.Operand) bool { return o.Literal && is(o.Type, varchar) }

func lambdaOf(o *types.Operand) *syntax.Lambda {
	lambda, _ := o.X.(*syntax.Lambda)
	return lambda
}

func uncast(x syntax.Expr) syntax.Expr {
	for cast, ok := x.(*syntax.Cast); ok; cast, ok = x.(*syntax.Cast) {
		x = cast.X
	}
	return x
}

// literalIn returns the literal that an expression is, under any casts, or nil.
func literalIn(x syntax.Expr) *syntax.Literal {
	literal, _ := uncast(x).(*syntax.Literal)
	return literal
}

// isNull reports whether the engine sees, as it binds a call, that an argument is NULL.
func isNull(o *types.Operand) bool {
	literal := literalIn(o.X)
	return is(o.Type, null) || literal != nil && literal.Kind == syntax.Null
}

func hasNull(args []types.Operand) bool {
	for i := range args {
		if isNull(&args[i]) {
			return true
		}
	}
	return false
}

// textOf returns the value of an operand that is written as a string.
func textOf(o *types.Operand) (text string, known bool) {
	if literal := literalIn(o.X); literal != nil && literal.Kind == syntax.String && is(o.Type, varchar) {
		return literal.Value, true
	}
	return o.Text, isStringLiteral(o)
}

// wholeNumberOf returns the value of an operand that is written as an integer.
func wholeNumberOf(o *types.Operand) (n int, known bool) {
	digits := o.Text
	if literal := literalIn(o.X); literal != nil {
		digits = literal.Value
	}
	n, err := strconv.Atoi(digits)
	return n, err == nil
}

// literalsOf returns the literal that an operand is, or the items of a list of literals of one kind.
func literalsOf(o *types.Operand, kind syntax.LiteralKind) (items []*syntax.Literal, known bool) {
	written := []syntax.Item{{X: o.X}}
	if list, ok := o.X.(*syntax.Call); ok && list.Function.Key() == "list_value" {
		written = list.Args
	}
	for _, item := range written {
		literal, ok := item.X.(*syntax.Literal)
		if !ok || literal.Kind != kind {
			return nil, false
		}
		items = append(items, literal)
	}
	return items, true
}

// spell names a type in a message.
func spell(t *types.Type) string { return strings.ReplaceAll(t.String(), types.NullKind, "NULL") }

// refuse makes a misfit in its own words. blamed may be nil.
func refuse(blamed *types.Operand, help, format string, args ...any) *types.Misfit {
	m := &types.Misfit{Reason: fmt.Sprintf(format, args...), Help: help}
	if blamed != nil {
		m.At = blamed.X
	}
	return m
}
