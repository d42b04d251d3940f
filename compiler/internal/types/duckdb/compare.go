package duckdb

import (
	"errors"
	"strconv"
	"strings"

	"rockygo/compiler/internal/types"
)

// Compare follows the engine: a test of order, or against rows, needs types
// that meet. A test of equality picks one type, and casts each value as it comes.
func (system) Compare(op string, left, right types.Operand) *types.Misfit {
	if m := compareWord(&left, &right); m != nil {
		return m
	}
	if _, ok := meet(&left, &right); ok || right.Each && isRow(left.Type) {
		return nil
	}
	strict := right.Each || op == "<" || op == "<=" || op == ">" || op == ">=" || op == "between"
	if !strict && (isNull(&left) || isNull(&right)) {
		return nil
	}
	a, b := left.Type, right.Type
	if isNumber(a) {
		a, b = b, a
	}
	switch {
	case isNumber(b) && isInstant(a):
		return &types.Misfit{Kind: types.DateWithNumber, Help: "write a date in quotes, as in DATE '2024-01-31', or compare a part of it, as in year(…)"}
	case isNumber(b) && is(a, varchar) && strict:
		return &types.Misfit{Kind: types.TextWithNumber, Help: "cast the text to a number, as in TRY_CAST(… AS DOUBLE)"}
	case isNumber(b) && is(a, varchar):
		return &types.Misfit{Kind: types.Doubtful, Help: "it fails on any text that is no number; quote the number, or use TRY_CAST(… AS DOUBLE) on the text"}
	case strict:
		return &types.Misfit{Reason: "cannot compare " + spell(left.Type) + " with " + spell(right.Type), Help: comparingHelp(a, b)}
	}
	if isFutile(a, b) && isFutile(b, a) {
		return &types.Misfit{Kind: types.Futile, Help: "neither can be cast to the other, so it fails on any value but NULL"}
	}
	return nil
}

func comparingHelp(a, b *types.Type) string {
	if is(b, varchar) {
		a, b = b, a
	}
	if is(a, varchar) {
		return "cast the text, as in CAST(… AS " + spell(b) + ")"
	}
	return meetingHelp(a, b)
}

// compareWord notices a string that no number can equal.
func compareWord(word, other *types.Operand) *types.Misfit {
	if isStringLiteral(other) {
		word, other = other, word
	}
	if !isStringLiteral(word) || !isNumber(other.Type) || mayBeNumber(word.Text) {
		return nil
	}
	m := refuse(word, "compare with a number, or cast the other side to VARCHAR", "'%.40s' is no number, and is compared with %s", word.Text, spell(other.Type))
	m.Kind = types.Doubtful
	return m
}

func mayBeNumber(text string) bool {
	text = strings.TrimLeft(strings.ReplaceAll(strings.TrimSpace(text), "_", ""), "+-")
	_, asFloat := strconv.ParseFloat(text, 64)
	_, asInteger := strconv.ParseUint(text, 0, 64)
	return !errors.Is(asFloat, strconv.ErrSyntax) || !errors.Is(asInteger, strconv.ErrSyntax)
}

// Condition takes whatever can be cast to a boolean.
func (system) Condition(x types.Operand) *types.Misfit {
	if !is(x.Type, boolean) && isFutile(x.Type, boolean) && !isNull(&x) {
		return &types.Misfit{Kind: types.Futile, Help: "it fails on any value but NULL; compare it with something, or test it with IS NOT NULL"}
	}
	return nil
}
