package duckdb

import "rockygo/compiler/internal/types"

// fastWidth is the widest decimal that DuckDB holds in 64 bits.
const fastWidth = 18

// asDecimal returns the decimal that holds every value of an exact number type, or nil.
func asDecimal(t *types.Type) *types.Type {
	if isDecimal(t) {
		return t
	}
	return decimal(sizeOf(t.Kind()).digits, 0)
}

// digitsOf returns how many digits two decimals need before the point, and after it.
func digitsOf(a, b *types.Type) (whole, scale int) {
	aWidth, aScale := a.Size()
	bWidth, bScale := b.Size()
	return max(aWidth-aScale, bWidth-bScale), max(aScale, bScale)
}

// joinDecimals gives up digits after the point to keep those before it only if shrinks is set.
func joinDecimals(a, b *types.Type, shrinks bool) *types.Type {
	whole, scale := digitsOf(a, b)
	if whole+scale > maxWidth && shrinks {
		scale = maxWidth - whole
	}
	return decimal(min(whole+scale, maxWidth), scale)
}

// arithmetic gives the digits of a result that the signature calls only DECIMAL.
func arithmetic(c *call) (*types.Type, *types.Misfit) {
	if c.overload.rest != nil {
		return listConcat(c) // + joins lists
	}
	first := asDecimal(c.typeOf(0))
	if !isDecimal(c.overload.result) || first == nil {
		return c.declared, nil
	}
	width, scale := first.Size()
	switch c.function {
	case "sum":
		return decimal(maxWidth, scale), nil
	case "avg":
		return double, nil
	case "ceil", "floor":
		return decimal(width, 0), nil
	}
	if len(c.args) == 1 {
		return first, nil
	}
	if second := asDecimal(c.typeOf(1)); second != nil {
		return combineDecimals(c, first, second)
	}
	return nil, nil
}

func combineDecimals(c *call, a, b *types.Type) (*types.Type, *types.Misfit) {
	aWidth, aScale := a.Size()
	bWidth, bScale := b.Size()
	switch whole, scale := digitsOf(a, b); c.function {
	case "+", "-":
		return decimal(min(whole+scale+1, maxWidth), scale), nil
	case "%":
		if whole+scale > maxWidth {
			return double, nil
		}
		return decimal(whole+scale, scale), nil
	case "*":
		width, scale := aWidth+bWidth, aScale+bScale
		if scale > maxWidth {
			return nil, refuse(nil, "cast one side to DOUBLE, or to a decimal with fewer places",
				"the product of %s and %s needs %d places, and a decimal has at most %d", a, b, scale, maxWidth)
		}
		if width > fastWidth && max(aWidth, bWidth) <= fastWidth && scale < fastWidth {
			width = fastWidth
		}
		return decimal(min(width, maxWidth), scale), nil
	}
	// A quotient has six places or more, unless they are given.
	scale, known := max(6, aScale+bWidth+1), true
	if len(c.args) > 2 {
		scale, known = wholeNumberOf(&c.args[2])
	}
	return only(known, decimal(aWidth-aScale+bScale+scale, scale)), nil
}

// rounding keeps a decimal's width, and as many places as are asked for.
func rounding(c *call) (*types.Type, *types.Misfit) {
	t := asDecimal(c.typeOf(0))
	if !isDecimal(c.overload.result) || t == nil {
		return c.declared, nil
	}
	places, known := 0, true
	if len(c.args) > 1 {
		places, known = wholeNumberOf(&c.args[1])
	}
	width, scale := t.Size()
	return only(known || scale == 0, decimal(width, max(min(places, scale), 0))), nil
}
