package types

import "strconv"

// fastWidth is the widest decimal that DuckDB holds in 64 bits.
const fastWidth = 18

// decimalResult gives the digits of a result that the catalog calls only DECIMAL.
func decimalResult(function string, args []Operand) *Type {
	if len(args) == 0 || asDecimal(args[0].Type) == nil {
		return nil
	}
	first := asDecimal(args[0].Type)
	switch function {
	case "sum":
		return decimal(maxWidth, first.scale)
	case "avg", "mean":
		return Double
	case "ceil", "ceiling", "floor":
		return decimal(first.width, 0)
	case "round", "trunc":
		return rounded(first, args[1:])
	case "abs", "@", "mad":
		return first
	}
	if len(args) == 1 && (function == "+" || function == "-") {
		return first
	}
	if len(args) != 2 || asDecimal(args[1].Type) == nil {
		return nil
	}
	return arithmetic(function, first, asDecimal(args[1].Type))
}

func rounded(t *Type, places []Operand) *Type {
	if len(places) == 0 {
		return decimal(t.width, 0)
	}
	scale, err := strconv.Atoi(places[0].Text)
	if err != nil || scale < 0 {
		return nil
	}
	return decimal(t.width, min(scale, t.scale))
}

func arithmetic(op string, a, b *Type) *Type {
	whole, scale := max(a.width-a.scale, b.width-b.scale), max(a.scale, b.scale)
	switch op {
	case "+", "-", "add", "subtract":
		return decimal(min(whole+scale+1, maxWidth), scale)
	case "%", "mod":
		if whole+scale > maxWidth {
			return Double
		}
		return decimal(whole+scale, scale)
	case "*", "multiply":
		width, scale := a.width+b.width, a.scale+b.scale
		if width > fastWidth && max(a.width, b.width) <= fastWidth && scale < fastWidth {
			width = fastWidth
		}
		return decimal(min(width, maxWidth), scale)
	}
	return nil
}
