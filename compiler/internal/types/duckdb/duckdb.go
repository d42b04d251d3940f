// Package duckdb holds DuckDB's rules of typing.
//
// What the engine can be asked (signatures, casts, the columns of table
// functions) is generated into typing.tsv. What its functions decide as they
// are bound is written here as rules, which tests sweep against the engine both
// ways: a type that is stated is the engine's, and so is a refusal.
package duckdb

import (
	"math/big"
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
)

// System returns the rules.
func System() types.System { return system{} }

type system struct{}

func (system) ListOf(element *types.Type) *types.Type    { return listOf(element) }
func (system) RecordOf(fields []types.Field) *types.Type { return record(types.StructKind, fields) }
func (system) Settle(t *types.Type) *types.Type          { return t }

func (system) Basic(b types.Basic) *types.Type {
	return [...]*types.Type{types.BasicBoolean: boolean, types.BasicBigInt: bigInt, types.BasicText: varchar, types.BasicNull: null}[b]
}

func (system) Literal(x *syntax.Literal) types.Operand {
	switch x.Kind {
	case syntax.Null:
		return types.Operand{Type: null}
	case syntax.Boolean:
		return types.Operand{Type: boolean}
	case syntax.Number:
		return number(x.Value)
	case syntax.String:
		return types.Operand{Type: varchar, Literal: true, Text: x.Value}
	}
	return types.Operand{}
}

// number types a numeric literal. Its digits have no underscores.
func number(digits string) types.Operand {
	whole, fraction, hasPoint := strings.Cut(strings.TrimPrefix(digits, "-"), ".")
	switch width := len(whole) + len(fraction); {
	case strings.ContainsAny(digits, "xXbB"):
		return types.Operand{}
	case strings.ContainsAny(digits, "eE"), hasPoint && width > maxWidth:
		return types.Operand{Type: double}
	case hasPoint:
		return types.Operand{Type: decimal(width, len(fraction))}
	}
	for _, t := range [...]*types.Type{integer, bigInt, hugeInt, uHugeInt} {
		if fits(digits, t.Kind()) {
			return types.Operand{Type: t, Literal: true, Text: digits}
		}
	}
	return types.Operand{Type: bigNum}
}

// fitsHuge is fits for the types of 128 bits.
func fitsHuge(digits string, unsigned bool) bool {
	const longest = 64
	if len(digits) > longest {
		return false
	}
	n, ok := new(big.Int).SetString(digits, 10)
	switch {
	case !ok:
		return false
	case unsigned:
		return n.Sign() >= 0 && n.BitLen() <= 128
	case n.Sign() < 0:
		n.Not(n)
	}
	return n.BitLen() < 128
}

var niladic = map[string]*types.Type{
	"current_date": date, "current_time": timeTZ, "current_timestamp": timestampTZ,
	"localtime": timeOfDay, "localtimestamp": timestamp,
	"current_catalog": varchar, "current_schema": varchar, "current_role": varchar,
	"current_user": varchar, "session_user": varchar, "user": varchar,
}

func (system) Niladic(word string) (*types.Type, bool) {
	t, ok := niladic[word]
	return t, ok
}
