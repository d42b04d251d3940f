package types

import (
	"strings"
	"sync"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
)

// The kinds that only a signature holds: any type at all, and a variable that
// stands for one type throughout.
const (
	anyKind      = "ANY"
	variableKind = "variable"
)

// signature is a dialect.Signature with its types read.
type signature struct {
	params   []*Type
	variadic *Type
	result   *Type
}

var signatures sync.Map // *dialect.Function to []signature

func signaturesOf(d *dialect.Dialect, function *dialect.Function) []signature {
	if known, ok := signatures.Load(function); ok {
		return known.([]signature)
	}
	all := make([]signature, len(function.Signatures))
	for i, written := range function.Signatures {
		all[i] = signature{variadic: pattern(d, written.Variadic), result: pattern(d, written.Result)}
		for _, param := range written.Params {
			all[i].params = append(all[i].params, pattern(d, param))
		}
	}
	signatures.Store(function, all)
	return all
}

// pattern reads a type of a signature. A bare kind such as DECIMAL stands for every type of it.
func pattern(d *dialect.Dialect, spelling string) *Type {
	switch spelling {
	case "":
		return nil
	case anyKind, "LAMBDA", DecimalKind, ListKind, ArrayKind, MapKind, StructKind, TupleKind, UnionKind:
		return &Type{kind: spelling}
	}
	if element, ok := strings.CutSuffix(spelling, "[]"); ok {
		return &Type{kind: ListKind, fields: []Field{{Type: pattern(d, element)}}}
	}
	t := build(d, syntax.ParseType(spelling, d), func(name string) *Type { return &Type{kind: variableKind, spelling: name} })
	if t == nil {
		return &Type{kind: foreignKind}
	}
	return t
}

// Call returns the result type of a built-in function or operator.
func Call(d *dialect.Dialect, name string, args []Operand) *Type {
	if !d.Exact {
		return nil
	}
	if rule := ruleFor(name); rule != nil {
		if result, decided := rule(d, args); decided {
			return result
		}
	}
	function := d.Function(name)
	if function == nil || function.Kind == dialect.Macro {
		return nil
	}
	var result *Type
	least := unfit
	for _, candidate := range signaturesOf(d, function) {
		cost := candidate.cost(d, args)
		if cost == unfit || cost > least {
			continue
		}
		// Equally good overloads give an answer only where they agree.
		if t := candidate.resultFor(d, name, args); cost < least {
			result, least = t, cost
		} else if !t.Equal(result) {
			result = nil
		}
	}
	return result
}

func (s signature) param(i int) *Type {
	if i < len(s.params) {
		return s.params[i]
	}
	return s.variadic
}

const unfit = 1 << 40

// cost adds up the casts that the arguments need. With an argument of unknown
// type every overload of its length ties, since any of them could be the one.
func (s signature) cost(d *dialect.Dialect, args []Operand) int {
	if len(args) < len(s.params) || len(args) > len(s.params) && s.variadic == nil {
		return unfit
	}
	total, unknown := 0, false
	for i, arg := range args {
		if arg.Type == nil || arg.Type.kind == foreignKind || arg.Name != "" {
			unknown = true
		} else if total += operandCost(d, arg, s.param(i)); total >= unfit {
			return unfit
		}
	}
	if unknown {
		return 0
	}
	return total
}

// targetCost is DuckDB's order of preference among the types that a value may be cast to.
func targetCost(kind string) int {
	switch kind {
	case anyKind:
		return 5
	case BigInt.kind:
		return 101
	case Integer.kind:
		return 102
	case HugeInt.kind:
		return 103
	case Double.kind:
		return 104
	case DecimalKind:
		return 105
	case "TIMESTAMP_NS":
		return 119
	case Timestamp.kind:
		return 120
	case "TIMESTAMP_MS", "TIMESTAMP_S", TimestampTZ.kind, "TIMESTAMPTZ_NS":
		return 123
	case Varchar.kind:
		return 149
	case JSON.kind, "VARIANT", StructKind, TupleKind, MapKind, ListKind, UnionKind, ArrayKind:
		return 160
	case variableKind:
		return 1_000_000
	}
	return 110
}

func operandCost(d *dialect.Dialect, arg Operand, to *Type) int {
	switch {
	case !arg.Literal, to.kind == anyKind, to.kind == variableKind:
	case arg.isString() && to.kind == Varchar.kind:
		return 1
	case arg.isString() && to.spelling != "":
		return 20
	case arg.isInteger() && to.kind != arg.Type.kind && fits(arg.Text, to.kind):
		return targetCost(to.kind) - 90
	}
	return castCost(d, arg.Type, to)
}

func castCost(d *dialect.Dialect, from, to *Type) int {
	switch {
	case to.kind == anyKind, to.kind == variableKind, from.kind == NullKind:
		return targetCost(to.kind)
	case from.Element() != nil && to.kind == ListKind && to.fields != nil:
		return castCost(d, from.Element(), to.Element())
	case from.kind == to.kind:
		return 0
	case to.kind == DecimalKind && isInteger(from), from.kind == DecimalKind && isFloat(to),
		from.kind == EnumKind && to.kind == Varchar.kind, d.CastsImplicitly(from.kind, to.kind):
		return targetCost(to.kind)
	}
	return unfit
}

func (s signature) resultFor(d *dialect.Dialect, name string, args []Operand) *Type {
	switch {
	case s.result.kind == DecimalKind:
		return decimalResult(name, args)
	case s.result.fields == nil && s.result.kind != variableKind:
		return instantiate(d, s.result, nil)
	}
	bound := map[string][]Operand{}
	for i, arg := range args {
		bind(s.param(i), arg, bound)
	}
	return instantiate(d, s.result, bound)
}

// bind collects the operands that each variable of a pattern stands for.
func bind(pattern *Type, arg Operand, bound map[string][]Operand) {
	if pattern.kind == variableKind {
		bound[pattern.spelling] = append(bound[pattern.spelling], arg)
		return
	}
	for i, field := range pattern.fields {
		var part Operand
		if arg.Type != nil && len(arg.Type.fields) == len(pattern.fields) {
			part.Type = arg.Type.fields[i].Type
		}
		bind(field.Type, part, bound)
	}
}

// instantiate fills in a result's variables. A result that names only a kind is unknown.
func instantiate(d *dialect.Dialect, pattern *Type, bound map[string][]Operand) *Type {
	fields := make([]Field, len(pattern.fields))
	for i, field := range pattern.fields {
		fields[i] = Field{field.Name, instantiate(d, field.Type, bound)}
	}
	switch {
	case pattern.kind == variableKind && bound[pattern.spelling] != nil:
		return Common(d, bound[pattern.spelling]...)
	case pattern.kind == ListKind && len(fields) == 1:
		return ListOf(fields[0].Type)
	case pattern.spelling == "", pattern.kind == variableKind:
		return nil
	case pattern.kind == MapKind:
		return mapOf(fields[0].Type, fields[1].Type)
	case pattern.kind == StructKind, pattern.kind == TupleKind:
		return record(d, pattern.kind, fields)
	}
	return pattern
}
