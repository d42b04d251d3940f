package duckdb

import (
	"strconv"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
)

// picked is the type of the values that an aggregate picks from its first
// argument: the parameter's, if the overload names one.
func picked(c *call) *types.Type {
	if param := c.overload.params[0].pattern; isComplete(param) {
		return param
	} else if isDecimal(param) {
		return asDecimal(c.typeOf(0))
	}
	return c.typeOf(0)
}

// extreme gives one of the values, or a list of them when a count is given.
func extreme(c *call) (*types.Type, *types.Misfit) {
	if isList(c.overload.result) {
		return listOf(picked(c)), nil
	}
	return picked(c), nil
}

func median(c *call) (*types.Type, *types.Misfit) { return interpolated(c.typeOf(0)), nil }

// interpolated is the type of a value between two others, where there can be one.
func interpolated(t *types.Type) *types.Type {
	switch {
	case isInteger(t), is(t, null):
		return double
	case is(t, date):
		return timestamp
	}
	return t
}

// quantile gives one value for one fraction, and a list for a list of them.
func quantile(c *call) (*types.Type, *types.Misfit) {
	if len(c.args) < 2 {
		return nil, wrongCount(2, 2)
	}
	t, least := picked(c), 0.0
	switch c.function {
	case "quantile_cont":
		t, least = interpolated(t), -1 // a negative fraction counts from the top
	case "quantile_disc":
		least = -1
	}
	if isNull(&c.args[1]) {
		return nil, refuse(&c.args[1], "write a number from 0 to 1", "the fraction of `%s` cannot be NULL", c.name)
	}
	fractions, _ := literalsOf(&c.args[1], syntax.Number)
	for _, fraction := range fractions {
		if n, err := strconv.ParseFloat(fraction.Value, 32); err == nil && (n < least || n > 1) {
			return nil, refuse(&types.Operand{X: fraction}, "write a number from 0 to 1, such as 0.95", "`%s` takes a fraction, and %s is none", c.name, fraction.Value)
		}
	}
	if isList(c.overload.params[1].pattern) {
		return listOf(t), nil
	}
	return t, nil
}

// histogram counts each value, or the values up to each bound.
func histogram(c *call) (*types.Type, *types.Misfit) {
	key := c.typeOf(0)
	if len(c.args) > 1 && isDecimal(key) {
		key = double
	}
	return mapOf(key, uBigInt), nil
}

// fill interpolates, so it needs values that can be subtracted.
func fill(c *call) (*types.Type, *types.Misfit) {
	if t := c.typeOf(0); !isNumber(t) && !isInstant(t) && !isClock(t) && !is(t, interval) && !is(t, bigNum) {
		return t, c.needs(0, "numbers or times")
	}
	return c.typeOf(0), nil
}

// ofState is for the functions on what EXPORT_STATE gives, whose type is never known here.
func ofState(c *call) (*types.Type, *types.Misfit) {
	if is(c.typeOf(0), blob) || c.typeOf(0).Parts() != nil {
		return nil, nil
	}
	return nil, c.needs(0, "the state that EXPORT_STATE gives")
}
