package tabled

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// clickHouse spells types as system.columns does, less a column's own Nullable.
// A type that holds others does show theirs, which we do not follow, so few of those are computed.
type clickHouse struct{ *system }

const lowCardinality = "LowCardinality"

var clickHouseBasics = [...]*types.Type{
	types.BasicBoolean: plain("UInt8"), types.BasicBigInt: plain("Int64"), types.BasicText: plain("String"),
	types.BasicNull: types.New(types.NullKind, "Nothing", 0, 0),
}

var clickHouseDecimals = map[string]int{"Decimal32": 9, "Decimal64": 18, "Decimal128": 38, "Decimal256": 76}

func (clickHouse) basic(b types.Basic) *types.Type               { return clickHouseBasics[b] }
func (clickHouse) widen(*types.Type, string) (*types.Type, int)  { return nil, 0 }
func (clickHouse) literalOf(t *types.Type, _ string) *types.Type { return t }
func (clickHouse) strict() bool                                  { return true }

func isLowCardinality(t *types.Type) bool { return strings.HasPrefix(t.String(), lowCardinality) }

func (e clickHouse) value(t *types.Type) *types.Type {
	if isLowCardinality(t) {
		return e.Parse(strings.TrimSuffix(strings.TrimPrefix(t.String(), lowCardinality+"("), ")"))
	}
	return t
}

func clickHouseDecimal(width, scale int) *types.Type {
	if width < 1 || scale < 0 || scale > width {
		return nil
	}
	return types.New(types.DecimalKind, fmt.Sprintf("Decimal(%d, %d)", width, scale), width, scale)
}

// zoneOf returns the time zone that a type names, or "".
func zoneOf(t *types.Type) string {
	_, zone, _ := strings.Cut(strings.TrimSuffix(t.String(), "')"), "'")
	return zone
}

// dateTime returns a DateTime64, or a DateTime if the precision is negative.
func dateTime(precision int, zone string) *types.Type {
	switch {
	case precision < 0 && zone == "":
		return plain("DateTime")
	case precision < 0:
		return types.New("zoned", "DateTime('"+zone+"')", 0, 0)
	case zone == "":
		return sized("datetime64", "DateTime64(%d)", precision)
	}
	return types.New("zoned64", fmt.Sprintf("DateTime64(%d, '%s')", precision, zone), precision, 0)
}

// Of leaves out the outermost Nullable.
func (e clickHouse) Of(name *syntax.TypeName) *types.Type { return e.outermost(e.build(name, nil)) }

func (e clickHouse) Parse(spelling string) *types.Type { return e.outermost(e.system.Parse(spelling)) }

// outermost returns a type as a column has it.
func (e clickHouse) outermost(t *types.Type) *types.Type {
	for _, around := range []string{"", lowCardinality + "("} {
		if inner, ok := strings.CutPrefix(t.String(), around+"Nullable("); ok && strings.HasSuffix(inner, ")") {
			return e.system.Parse(around + strings.TrimSuffix(inner, ")"))
		}
	}
	return t
}

func (e clickHouse) named(name string, args []string, parts []types.Field) *types.Type {
	switch name = e.d.TypeName(name); name {
	case "Array":
		return nested(types.ListKind, "Array(", "", ")", parts, beforeSpace)
	case "Map":
		return nested(types.MapKind, "Map(", ", ", ")", parts, beforeSpace)
	case "Tuple":
		return nested(types.StructKind, "Tuple(", ", ", ")", parts, beforeSpace)
	case "Nullable", lowCardinality:
		if len(parts) != 1 || !parts[0].Type.IsFlat() {
			return nil
		}
		width, scale := parts[0].Type.Size()
		return types.New(parts[0].Type.Kind(), name+"("+parts[0].Type.String()+")", width, scale)
	case "Decimal":
		return clickHouseDecimal(parameter(args, 0, 10), parameter(args, 1, 0))
	case "Decimal32", "Decimal64", "Decimal128", "Decimal256":
		return clickHouseDecimal(clickHouseDecimals[name], parameter(args, 0, -1))
	case "FixedString":
		return sized("fixedstring", "FixedString(%d)", parameter(args, 0, -1))
	case "DateTime", "DateTime64":
		precision, zone := parameter(args, 0, map[string]int{"DateTime": -1, "DateTime64": 3}[name]), ""
		if last := len(args) - 1; last >= 0 && parameter(args, last, 0) < 0 {
			zone = args[last]
		}
		if name == "DateTime" && precision == 0 {
			precision = -1
		}
		return dateTime(precision, zone)
	case "Nothing":
		return clickHouseBasics[types.BasicNull]
	case "String", "Bool", "Date", "Date32", "UUID", "IPv4", "IPv6", "Float32", "Float64":
		return plain(name)
	}
	if strings.HasPrefix(name, "Int") || strings.HasPrefix(name, "UInt") { // and the intervals
		return plain(name)
	}
	return nil
}

func (e clickHouse) interval(unit string) *types.Type { return e.named("interval"+unit, nil, nil) }

func (clickHouse) literal(x *syntax.Literal) *types.Type {
	switch {
	case x.Kind == syntax.Boolean:
		return plain("Bool")
	case x.Kind == syntax.String:
		return plain("String")
	case x.Kind == syntax.Opaque, strings.ContainsAny(x.Value, "xXoObB"), x.Value == "-0":
		return nil
	case strings.ContainsAny(x.Value, ".eE"):
		return plain("Float64")
	}
	for bits := 8; bits <= 64; bits *= 2 {
		if _, err := strconv.ParseUint(x.Value, 10, bits); err == nil {
			return integer(bits, false)
		}
		if _, err := strconv.ParseInt(x.Value, 10, bits); err == nil {
			return integer(bits, true)
		}
	}
	return nil
}

func integer(bits int, signed bool) *types.Type {
	if signed {
		return plain("Int" + strconv.Itoa(bits))
	}
	return plain("UInt" + strconv.Itoa(bits))
}

// bitsOf returns the size of an integer, and 0 for any other type.
func bitsOf(t *types.Type) (bits int, signed bool) {
	size, isInteger := strings.CutPrefix(strings.TrimPrefix(t.Kind(), "u"), "int")
	if bits, _ = strconv.Atoi(size); !isInteger {
		return 0, false
	}
	return bits, t.Kind()[0] != 'u'
}

// niladic also knows the virtual columns of tables, such as _part.
func (clickHouse) niladic(word string) (*types.Type, bool) {
	return nil, strings.HasPrefix(word, "_") || isOneOf(word, "inf", "nan", "infinity")
}

// storedDigits returns the digits of the smallest class of decimal that has so many.
func storedDigits(width int) int {
	for _, class := range [...]int{9, 18, 38} {
		if width <= class {
			return class
		}
	}
	return 76
}

var integerDigits = map[int]int{8: 3, 16: 5, 32: 10, 64: 19}

func (clickHouse) meet(a, b *types.Type) *types.Type {
	if bits, _ := bitsOf(b); bits > 0 {
		a, b = b, a
	}
	bitsA, signedA := bitsOf(a)
	bitsB, signedB := bitsOf(b)
	switch {
	case bitsB > 0 && signedA == signedB:
		return integer(max(bitsA, bitsB), signedA)
	case bitsB > 0:
		if signedB {
			bitsA, bitsB = bitsB, bitsA
		}
		if bits := max(bitsA, 2*bitsB); bits <= 64 { // a signed type must be twice as wide as an unsigned one
			return integer(bits, true)
		}
	case bitsA > 0 && bitsA <= 16 && b.Kind() == "float32":
		return b
	case strings.HasPrefix(b.Kind(), "float") && (bitsA > 0 && bitsA <= 32 || strings.HasPrefix(a.Kind(), "float")):
		return plain("Float64")
	case b.Kind() == types.DecimalKind && a.Kind() == types.DecimalKind:
		p1, s1 := a.Size()
		p2, s2 := b.Size()
		return clickHouseDecimal(storedDigits(max(p1, p2)), max(s1, s2))
	case b.Kind() == types.DecimalKind && bitsA > 0 && (bitsA <= 32 || bitsA == 64 && signedA):
		width, scale := b.Size()
		needed := scale + integerDigits[bitsA]
		if scale == 0 && signedA && bitsA >= 32 {
			needed-- // the engine lets Int32 pass for Decimal32, and Int64 for Decimal64
		}
		return clickHouseDecimal(storedDigits(max(width, needed)), scale)
	}
	return nil
}

// Truth is a Bool where a logical operator is given one. A test of one LowCardinality against constants is one too.
func (e clickHouse) Truth(op string, operands []types.Operand) *types.Type {
	switch op {
	case "is null", "exists":
		return clickHouseBasics[types.BasicBoolean]
	case "and", "or", "not":
		if slices.ContainsFunc(operands, func(o types.Operand) bool { return o.Type.Kind() == "bool" && !isLowCardinality(o.Type) }) {
			return e.encoded(plain("Bool"), operands)
		}
	case "is true", "is false", "is unknown", "in", "is distinct from", "any", "all":
		return nil
	}
	return e.encoded(clickHouseBasics[types.BasicBoolean], operands)
}

// encoded returns the type that a function gives in place of its usual one. That is in doubt beside a LowCardinality.
func (clickHouse) encoded(usual *types.Type, args []types.Operand) *types.Type {
	if slices.ContainsFunc(args, func(arg types.Operand) bool {
		_, isLambda := arg.X.(*syntax.Lambda)
		return arg.Type == nil && !isLambda || isLowCardinality(arg.Type) || arg.Type.Kind() == types.NullKind
	}) {
		return nil
	}
	return usual
}

func (e clickHouse) call(name string, args []types.Operand) *types.Type {
	t := e.outermost(e.usual(name, args))
	if function := e.d.Function(name); function != nil && function.Kind == dialect.Aggregate {
		return t
	}
	if t.Parts() != nil && !e.keepsParts(t, args) && !strings.HasPrefix(name, "splitby") && !isOneOf(name, "extractall", "range", "mapkeys", "arrayfilter", "arraysort") {
		return nil
	}
	if isOneOf(name, "if", "multiif", "isnull", "isnotnull") {
		return t
	}
	return e.encoded(t, args)
}

// keepsParts reports whether the parts of a result are known to be Nullable or not: it is an argument's type, or holds only constants.
func (clickHouse) keepsParts(t *types.Type, args []types.Operand) bool {
	for _, arg := range args {
		if _, isLambda := arg.X.(*syntax.Lambda); !isLambda && t.Equal(arg.Type) {
			return !strings.Contains(t.String(), "Nullable") && !slices.ContainsFunc(args, isMapping)
		}
	}
	return !slices.ContainsFunc(args, func(arg types.Operand) bool { return !arg.Literal })
}

// isMapping reports whether an argument is a lambda whose value, rather than its truth, may reach the result.
func isMapping(arg types.Operand) bool {
	_, isLambda := arg.X.(*syntax.Lambda)
	return isLambda && arg.Type.Kind() != "uint8"
}

var (
	clickHouseOperators = map[string]string{"plus": "+", "minus": "-", "multiply": "*", "divide": "/", "modulo": "%"}
	// clickHouseParts holds the function that each part of EXTRACT stands for.
	clickHouseParts = map[string]string{
		"year": "toyear", "quarter": "toquarter", "month": "tomonth", "day": "todayofmonth", "hour": "tohour", "minute": "tominute", "second": "tosecond",
	}
)

// usual types a call as if no argument were LowCardinality.
func (e clickHouse) usual(name string, args []types.Operand) *types.Type {
	if symbol, ok := clickHouseOperators[name]; ok {
		name = symbol
	}
	switch name {
	case "+", "-", "*", "/":
		if len(args) == 2 && hasDecimal(args[:1]) && hasDecimal(args[1:]) {
			return clickHouseArithmetic(name, args[0].Type, args[1].Type)
		}
	case "coalesce", "ifnull":
		// The arguments after one that is not Nullable have no say, and we do not know which are.
		if t := e.lookUp(name, args); len(args) > 0 && t.Equal(args[0].Type) {
			return t
		}
		return nil
	case "greatest", "least":
		if hasDecimal(args) {
			return nil
		}
	case "sum", "sumif", "sumdistinct", "sumornull":
		if len(args) > 0 && hasDecimal(args[:1]) {
			width, scale := args[0].Type.Size()
			return clickHouseDecimal(max(storedDigits(width), mostDigits), scale)
		}
	case "multiif":
		var results []types.Operand
		for i, arg := range args {
			if i%2 == 1 || i == len(args)-1 {
				results = append(results, arg)
			}
		}
		t, _ := e.Common(results...)
		return t
	case "date_part":
		if len(args) == 2 {
			return e.lookUp(clickHouseParts[dialect.Fold(args[0].Text)], args[1:])
		}
	case "datetrunc":
		return e.truncated(args)
	case "tupleelement":
		if len(args) == 2 && args[0].Type.Kind() == types.StructKind {
			t, _ := e.Subscript(args[0].Type, args[1])
			return t
		}
		return nil
	}
	return e.lookUp(name, args)
}

// Subscript and Field leave out the Nullable of a part that becomes a column.
func (e clickHouse) Subscript(t *types.Type, key types.Operand) (*types.Type, *types.Misfit) {
	inner, _ := e.system.Subscript(t, key)
	return e.partOf(t, inner), nil
}

func (e clickHouse) Field(t *types.Type, name string) (*types.Type, *types.Misfit) {
	inner, _ := e.system.Field(t, name)
	return e.partOf(t, inner), nil
}

func (e clickHouse) partOf(whole, inner *types.Type) *types.Type {
	if strings.Contains(whole.String(), lowCardinality) {
		return nil
	}
	return e.outermost(inner)
}

func clickHouseArithmetic(op string, a, b *types.Type) *types.Type {
	p1, s1 := a.Size()
	p2, s2 := b.Size()
	return clickHouseDecimal(storedDigits(max(p1, p2)), map[string]int{"+": max(s1, s2), "-": max(s1, s2), "*": s1 + s2, "/": s1}[op])
}

// truncated types dateTrunc on the types where no setting has a say.
func (clickHouse) truncated(args []types.Operand) *types.Type {
	if len(args) != 2 || !args[0].Literal || !isOneOf(args[1].Type.Kind(), "date", "datetime", "zoned") {
		return nil
	}
	switch dialect.Fold(args[0].Text) {
	case "year", "quarter", "month", "week":
		return plain("Date")
	case "day", "hour", "minute", "second":
		return dateTime(-1, zoneOf(args[1].Type))
	}
	return nil
}

func (e clickHouse) table(name string, args []types.Operand) []types.Field {
	switch {
	case name == "numbers", name == "numbers_mt":
		return []types.Field{{Name: "number", Type: plain("UInt64")}}
	case name == "arrayjoin" && len(args) == 1:
		return []types.Field{{Name: name, Type: e.partOf(args[0].Type, args[0].Type.Element())}}
	}
	return nil
}
