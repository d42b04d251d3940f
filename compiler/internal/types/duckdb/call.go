package duckdb

import (
	"slices"
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
)

// operatorFunction names the function behind an operator that has none of its own name.
func operatorFunction(op string, count int) string {
	switch op {
	case "like", "ilike":
		if count == 3 {
			return op + "_escape"
		}
		return "~~"
	case "glob":
		return "~~~"
	case "->":
		return "json_extract"
	case "!":
		return "factorial"
	case "~", "!~", "~*", "!~*", "similar":
		if count > 1 {
			return "regexp_matches"
		}
	}
	return op
}

func (system) Call(name string, args []types.Operand) (*types.Type, *types.Misfit) {
	if last := len(args) - 1; last >= 0 && args[last].Sorted {
		return orderedSet(name, args)
	}
	if form := specialForm(name); form != nil {
		return form(&call{name: name, args: args})
	}
	return apply(name, operatorFunction(name, len(args)), args)
}

// specialForm returns the rule for what is written as a call, and is no function.
func specialForm(name string) rule {
	switch name {
	case "coalesce":
		return counted(1, -1, coalesce)
	case "ifnull":
		return counted(2, 2, coalesce)
	case "try":
		return counted(1, 1, likeFirst)
	case "date":
		return counted(1, 1, fixed(date))
	case "grouping", "grouping_id":
		return fixed(bigInt)
	case "in":
		return func(c *call) (*types.Type, *types.Misfit) {
			return apply("IN", "contains", []types.Operand{c.args[1], c.args[0]})
		}
	case "struct_pack":
		return structPack
	case "export_state", "unnest", "unlist", "columns", "unpack", "fields":
		return fixed(nil)
	}
	return nil
}

// orderedSet types f(…) WITHIN GROUP (ORDER BY x), which is a call on x.
func orderedSet(name string, args []types.Operand) (*types.Type, *types.Misfit) {
	last := len(args) - 1
	function := strings.Replace(name, "percentile_", "quantile_", 1)
	if function == name && name != "mode" {
		return nil, refuse(nil, "put ORDER BY inside the call's parentheses; only percentile_cont, percentile_disc and mode take WITHIN GROUP",
			"`%s` does not take WITHIN GROUP", name)
	}
	if last > 0 && args[last-1].Sorted {
		return nil, refuse(&args[last], "sort by one expression", "WITHIN GROUP takes one sort key")
	}
	return apply(name, function, append([]types.Operand{args[last]}, args[:last]...))
}

// call is one call, as a rule sees it.
type call struct {
	// name is the function's as written, for messages.
	name string
	// function is its own name, where name may be an alias.
	function string
	// args are in the order of the parameters.
	args []types.Operand
	// overload and declared are the signature that fits, and the result that it gives.
	overload *signature
	declared *types.Type
}

// typeOf returns the type of an argument, or nil if there is no such argument.
func (c *call) typeOf(i int) *types.Type {
	if i >= len(c.args) {
		return nil
	}
	return c.args[i].Type
}

// needs refuses an argument that is not what a function works on.
func (c *call) needs(i int, what string) *types.Misfit {
	if !isKnown(c.typeOf(i)) || is(c.typeOf(i), null) || isDynamic(c.typeOf(i)) {
		return nil
	}
	return refuse(&c.args[i], "pass "+what, "`%s` needs %s, and this is %s", c.name, what, spell(c.typeOf(i)))
}

// apply types a call of a function in the catalog.
func apply(name, function string, args []types.Operand) (*types.Type, *types.Misfit) {
	f := engine().functions[function]
	if f == nil {
		return nil, missing(function)
	}
	best, sure := f.choose(args)
	switch {
	case len(best) == 0:
		return nil, f.refusal(name, args, sure)
	case len(best) > 1 && sure && !slices.ContainsFunc(args, hasUncertainCost):
		if m := ambiguity(name, best, args); m != nil {
			return nil, m
		}
	}
	// Overloads that may each be the one give an answer only where they agree.
	t, misfit := f.bind(name, best[0], args)
	for _, other := range best[1:] {
		u, m := f.bind(name, other, args)
		if t = only(t.Equal(u), t); m == nil {
			misfit = nil
		}
	}
	return t, misfit
}

// hasUncertainCost reports whether the engine may rank an argument's casts otherwise than we do.
func hasUncertainCost(arg types.Operand) bool {
	return holds(arg.Type, isDynamic)
}

func missing(function string) *types.Misfit {
	switch {
	case engine().elsewhere[function]:
		return nil
	case strings.HasPrefix(function, "percentile_"):
		return &types.Misfit{Kind: types.NoSuchFunction, Help: "write " + function + "(0.5) WITHIN GROUP (ORDER BY …)"}
	case engine().tables[function] != nil:
		return &types.Misfit{Kind: types.NoSuchFunction, Help: "it gives a table, so call it in FROM"}
	}
	return &types.Misfit{Kind: types.NoSuchFunction, Help: foreignFunctions[function]}
}

// refusal is the mismatch, unless an extension may have added an overload that fits.
func (f *function) refusal(name string, args []types.Operand, sure bool) *types.Misfit {
	isOperator := f.name[0] < 'a' || f.name[0] > 'z'
	if !sure && isOperator && len(args) == 2 || strings.HasPrefix(f.name, "st_") {
		return nil
	}
	return f.mismatch(name, args)
}

// bind takes the steps that the engine does once it has chosen an overload.
func (f *function) bind(name string, s *signature, args []types.Operand) (*types.Type, *types.Misfit) {
	args = s.arranged(args)
	binder := rules[f.name]
	c := call{name: name, function: f.name, args: args, overload: s}
	if binder.nulls == seesNull || !hasNull(args) || !isScalar(f.name) || f.name == "+" && s.rest != nil {
		return c.resolve(binder.rule)
	}
	// The call becomes a NULL, and the function's own checks are never made.
	switch {
	case isComplete(s.result):
		return s.result, nil
	case slices.ContainsFunc(args, func(arg types.Operand) bool { return is(arg.Type, null) }):
		return null, nil
	}
	t, _ := c.resolve(binder.rule)
	return t, nil
}

func (c call) resolve(r rule) (*types.Type, *types.Misfit) {
	s, args, name := c.overload, c.args, c.name
	deduced := s.deduce(args)
	if m := deduced.clash; m != nil {
		m.Reason = constructName(name) + " cannot mix " + m.Reason
		return nil, m
	}
	for i, p := range s.params[:min(len(args), len(s.params))] {
		if p.constant && args[i].Varies && !hasNull(args) {
			return nil, refuse(&args[i], "write the value itself; to choose by row, use CASE around the whole call",
				"the `%s` of `%s` must be a constant", p.name, name)
		}
	}
	if c.declared = deduced.instantiate(s.result); r == nil {
		return c.declared, nil
	}
	return r(new(c))
}

func constructName(name string) string {
	if name == "list_value" {
		return "a list"
	}
	return "`" + name + "`"
}

// Lambda gives a list function's lambda the element and its position, after the running value if there is one.
func (system) Lambda(name string, args []types.Operand) []*types.Type {
	f := engine().functions[name]
	switch {
	case f == nil:
		return nil
	case f.name == "invoke":
		params := make([]*types.Type, len(args)-1)
		for i := range params {
			params[i] = args[i+1].Type
		}
		return params
	case f.name != "list_reduce":
		return []*types.Type{args[0].Type.Element(), bigInt}
	case len(args) > 2:
		return []*types.Type{only(!is(args[2].Type, null), args[2].Type), args[0].Type.Element(), bigInt}
	}
	return []*types.Type{args[0].Type.Element(), args[0].Type.Element(), bigInt}
}

// outdated notices x -> body, which the engine refuses unless lambda_syntax is set to allow it.
func outdated(lambda *syntax.Lambda) *types.Misfit {
	if len(lambda.Params) == 0 {
		return nil
	}
	first := lambda.Params[0]
	if lambda.Start > first.Start || first.Start-lambda.Start >= uint32(len("lambda ")) || first.End > lambda.Body.Pos().Start {
		return nil
	}
	names := make([]string, len(lambda.Params))
	for i, param := range lambda.Params {
		names[i] = param.Name
	}
	return &types.Misfit{
		Kind: types.Outdated, At: lambda, Help: "write `lambda " + strings.Join(names, ", ") + ": …`",
		Reason: "DuckDB refuses a lambda with `->` unless `lambda_syntax` is set to allow it",
	}
}
