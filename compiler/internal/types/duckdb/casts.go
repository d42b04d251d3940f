package duckdb

import (
	"slices"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
)

// unfit is the cost of a cast that the engine does not make unasked.
const unfit = 1 << 40

// targetCost is DuckDB's order of preference among the types that a value may be cast to.
func targetCost(kind string) int {
	switch kind {
	case anyKind:
		return 5
	case "BIGINT":
		return 101
	case "INTEGER":
		return 102
	case "HUGEINT":
		return 103
	case "DOUBLE":
		return 104
	case types.DecimalKind:
		return 105
	case "TIMESTAMP_NS":
		return 119
	case "TIMESTAMP":
		return 120
	case "TIMESTAMP_MS":
		return 121
	case "TIMESTAMP_S":
		return 122
	case "TIMESTAMP WITH TIME ZONE":
		return 123
	case "TIMESTAMPTZ_NS":
		return 124
	case "VARCHAR":
		return 149
	case types.JSONKind:
		return 150
	case types.StructKind, types.TupleKind, types.MapKind, types.ListKind, types.UnionKind, types.ArrayKind:
		return 160
	case variableKind:
		return 1_000_000
	}
	return 110
}

// operandCost is what it costs to pass an argument for a parameter.
func operandCost(arg *types.Operand, to *types.Type) int {
	switch kind := to.Kind(); {
	case !arg.Literal, kind == anyKind, kind == variableKind:
	case is(arg.Type, varchar):
		if is(to, varchar) {
			return 1
		}
		if isComplete(to) || holds(to, isVariable) {
			return 20
		}
		return unfit
	case kind != arg.Type.Kind() && fits(arg.Text, kind):
		return targetCost(kind) - 90
	}
	return castCost(arg.Type, to)
}

func castCost(from, to *types.Type) int {
	switch kind := to.Kind(); {
	case kind == anyKind, kind == variableKind, is(from, null):
		return targetCost(kind)
	case to.Parts() != nil && from.Parts() != nil:
		return nestedCost(from, to)
	case from.Kind() == kind, isRow(from) && isRow(to):
		return 0
	case kind == types.UnionKind:
		return memberCost(from, to)
	case relationOf(from, to).implicit:
		return targetCost(kind)
	}
	return unfit
}

func nestedCost(from, to *types.Type) (cost int) {
	fromSize, _ := from.Size()
	switch toSize, _ := to.Size(); {
	case to.Kind() == types.UnionKind:
		return memberCost(from, to)
	case fromSize > 0 && toSize > 0 && fromSize != toSize:
		return unfit
	case from.Kind() == types.ListKind && to.Kind() == types.ArrayKind && toSize == 0:
		return unfit
	case from.Kind() == types.ArrayKind && to.Kind() == types.ListKind:
		cost = 1
	case !is(from, to) && !relationOf(from, to).implicit, len(from.Parts()) != len(to.Parts()):
		return unfit
	}
	for i, part := range from.Parts() {
		target := to.Parts()[i].Type
		if part.Name != "" && to.Kind() == types.StructKind {
			if target = to.Field(part.Name); target == nil {
				return unfit
			}
		}
		cost += castCost(part.Type, target)
	}
	return min(cost, unfit)
}

// memberCost is the cost of becoming a member of a union.
func memberCost(from, union *types.Type) int {
	cost := unfit
	for _, member := range union.Parts() {
		cost = min(cost, castCost(from, member.Type))
	}
	return cost
}

// isFutile reports whether the engine has no way to cast one type to another, so that only NULL gets through.
func isFutile(from, to *types.Type) bool {
	return from.Kind() != types.EnumKind && !isDynamic(from) && relationOf(from, to).futile
}

func (system) Cast(from types.Operand, to *types.Type) (safe bool, misfit *types.Misfit) {
	switch {
	case !isKnown(from.Type) || !isKnown(to):
		return false, nil
	case isRow(from.Type) && isRow(to):
		return from.Type.Equal(to), rowCast(from.Type, to)
	case isFutile(from.Type, to) && !isNull(&from):
		return false, &types.Misfit{Kind: types.Futile, Help: conversionHelp(from.Type, to)}
	}
	_, written := from.X.(*syntax.Literal)
	return written && !isDynamic(to) || cannotFail(from.Type, to), nil
}

// rowCast judges a cast between structs, which goes by name, or tuples, which goes by position.
func rowCast(from, to *types.Type) *types.Misfit {
	byName := from.Kind() == types.StructKind && to.Kind() == types.StructKind
	switch {
	case byName && !slices.ContainsFunc(from.Parts(), func(f types.Field) bool { return to.Field(f.Name) != nil }):
		return &types.Misfit{Help: "structs are cast by the names of their fields, and these two share none"}
	case !byName && len(from.Parts()) != len(to.Parts()):
		return &types.Misfit{Help: "they differ in their number of fields"}
	}
	return nil
}

// conversionHelp names the function that does what a futile cast was meant to.
func conversionHelp(from, to *types.Type) string {
	switch {
	case isNumber(from) && isInstant(to):
		return "for seconds since 1970 use to_timestamp(…); for digits such as 20240131, strptime(CAST(… AS VARCHAR), '%Y%m%d')"
	case isNumber(from) && is(to, interval):
		return "name the unit, as in to_days(…) or INTERVAL (…) DAY"
	case isNumber(to) && (isInstant(from) || isClock(from) || is(from, interval)):
		return "take a number from it with epoch(…) or date_part(…)"
	case isList(from) && to.IsFlat():
		return "take one element, as in …[1], or unnest the list"
	case isList(to) && from.IsFlat():
		return "put the value in a list: […]"
	}
	return "only NULL can be cast between them; if their text forms agree, cast to VARCHAR first"
}

// cannotFail reports whether every value of one type converts to the other.
func cannotFail(from, to *types.Type) bool {
	switch {
	case from.Equal(to):
		return true
	case is(to, varchar):
		return !isDynamic(from)
	case is(to, date):
		return isInstant(from)
	case is(from, boolean):
		return isInteger(to) || isFloat(to)
	case isNumber(from) && isNumber(to), is(from, date) && (is(to, timestamp) || is(to, timestampTZ)), is(from, timestamp) && is(to, timestampTZ):
		met, _ := join(from, to, false)
		return to.Equal(met)
	}
	return false
}
