package check

import (
	"strings"
	"sync"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

func (c *checker) call(s *scope, call *syntax.Call) value {
	if v, ok := c.expansion(s, call); ok {
		return v
	}
	name := call.Function.Key()
	receiver, builtIn := c.receiver(s, call)
	args := c.argumentsAfter(s, call, receiver)
	sorted := c.aggregateClauses(s, call)
	if call.WithinGroup {
		name, args = orderedSetForm(name, sorted, args)
	}
	function := c.Dialect.Function(name)
	switch {
	case !builtIn:
		return value{}
	case function != nil && function.Kind == dialect.Macro:
		v := c.macro(function, args)
		return c.typed(v.Type, v.notNull && call.Over == nil && call.Filter == nil)
	}
	v := c.apply(name, args...)
	if c.Dialect.NullRule(name) == dialect.NullIfEmpty {
		selecting := s.selecting()
		v.notNull = selecting != nil && selecting.grouped && call.Over == nil && call.Filter == nil && len(args) == 1 && args[0].notNull
	}
	return v
}

// receiver reads a call's qualifier. In column.f(x) it is the first argument;
// otherwise it is a schema, and only the engine's own schemas hold built-ins.
func (c *checker) receiver(s *scope, call *syntax.Call) (args []value, builtIn bool) {
	if len(call.Qualifier) == 0 {
		return nil, true
	}
	switch call.Qualifier[len(call.Qualifier)-1].Key() {
	case "main", "system", "pg_catalog":
		return nil, true
	}
	if found := c.lookup(s, call.Qualifier).certainty; found == present || found == absent && c.misspeltReceiver(s, call) {
		return []value{c.expr(s, &syntax.Name{Parts: call.Qualifier})}, true
	}
	return nil, false
}

// misspeltReceiver reports whether a built-in's qualifier is nearly a column, and so hardly a schema.
func (c *checker) misspeltReceiver(s *scope, call *syntax.Call) bool {
	if c.silent() || !c.Dialect.Exact || c.Dialect.Function(call.Function.Key()) == nil || s.selecting() == nil {
		return false
	}
	return text.Nearest(call.Qualifier[len(call.Qualifier)-1].Name, columnNames(s.selecting().relations, nil)) != ""
}

func (c *checker) arguments(s *scope, call *syntax.Call) []value {
	return c.argumentsAfter(s, call, nil)
}

// argumentsAfter appends a call's arguments to those that it already has.
func (c *checker) argumentsAfter(s *scope, call *syntax.Call, args []value) []value {
	name := call.Function.Key()
	for _, arg := range call.Args {
		var v value
		switch x := arg.X.(type) {
		case *syntax.Lambda:
			v = c.lambda(s, x, lambdaParams(name, args))
		case *syntax.Star:
			if name != "count" {
				c.expr(s, x)
			}
			continue
		case *syntax.Call:
			if spread, ok := c.unpacked(s, x); ok {
				args = append(args, spread...)
				continue
			}
			v = c.expr(s, x)
		case *syntax.Name:
			v = c.nameArgument(s, name, x)
			if name == "struct_pack" {
				v.Name = x.Parts[len(x.Parts)-1].Name
			}
		default:
			v = c.expr(s, x)
		}
		if arg.Alias.Name != "" {
			v.Name = arg.Alias.Name
		}
		args = append(args, v)
	}
	return args
}

// nameArgument checks a name passed to a function. Other warehouses take bare
// words there, as in DATEADD(day, 1, d).
func (c *checker) nameArgument(s *scope, function string, name *syntax.Name) value {
	if !c.Dialect.Exact && len(name.Parts) == 1 && c.Dialect.NullRule(function) == dialect.MayBeNull {
		c.muted++
		defer func() { c.muted-- }()
	}
	v := c.expr(s, name)
	v.Name = ""
	return v
}

// orderedSetForm turns percentile_cont(f) WITHIN GROUP (ORDER BY x) into quantile_cont(x, f).
func orderedSetForm(name string, sorted, args []value) (string, []value) {
	if kind, ok := strings.CutPrefix(name, "percentile_"); ok {
		return "quantile_" + kind, append(sorted, args...)
	}
	if name == "mode" {
		return name, sorted
	}
	return name, args
}

// lambdaParams gives the types of a list function's lambda: the element, then its position.
func lambdaParams(function string, earlier []value) []*types.Type {
	if len(earlier) == 0 || strings.HasSuffix(function, "reduce") {
		return nil
	}
	return []*types.Type{earlier[0].Type.Element(), types.BigInt}
}

func (c *checker) lambda(s *scope, lambda *syntax.Lambda, paramTypes []*types.Type) value {
	inner := &scope{outer: s, params: make(map[string]value, len(lambda.Params))}
	for i, param := range lambda.Params {
		var t *types.Type
		if i < len(paramTypes) {
			t = paramTypes[i]
		}
		inner.params[param.Key()] = c.typed(t, false)
	}
	return c.typed(c.expr(inner, lambda.Body).Type, false)
}

// maxMacroDepth is deeper than any built-in macro goes, unless it calls itself.
const maxMacroDepth = 6

var macroBodies sync.Map // SQL to syntax.Expr

// macro types a built-in macro by checking its body on the arguments.
func (c *checker) macro(function *dialect.Function, args []value) value {
	var matches []dialect.Signature
	for _, signature := range function.Signatures {
		if len(signature.Params) == len(args) {
			matches = append(matches, signature)
		}
	}
	if len(matches) != 1 || c.macros == maxMacroDepth || !c.Dialect.Exact {
		return value{}
	}
	s := &scope{params: make(map[string]value, len(args))}
	for i, arg := range args {
		param := matches[0].Params[i]
		if arg.Name != "" {
			param, arg.Name = arg.Name, ""
		}
		s.params[dialect.Fold(param)] = arg
	}
	body, ok := macroBodies.Load(matches[0].Result)
	if !ok {
		body, _ = macroBodies.LoadOrStore(matches[0].Result, syntax.ParseExpr(matches[0].Result, c.Dialect))
	}
	c.macros++
	defer func() { c.macros-- }()
	x, _ := body.(syntax.Expr)
	return c.expr(s, x)
}
