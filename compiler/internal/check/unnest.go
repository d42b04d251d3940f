package check

import (
	"strconv"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
)

// unnesting is the options of UNNEST.
type unnesting struct {
	depth       int
	parentNames bool
}

const unlimited = 1 << 30

// unnest gives a list's elements, or a struct's fields. known is false if it could be either.
func (c *checker) unnest(s *scope, call *syntax.Call) (v value, fields []types.Field, known bool) {
	args := c.arguments(s, call)
	c.placeUnnest(s.selecting(), call)
	if len(call.Qualifier) == 0 && !call.Lowered() && c.Dialect.Exact {
		c.refuseCall(call, unnestMisfit(call, args), operands(args))
	}
	options, ok := unnestOptions(call)
	if !ok || len(args) == 0 || len(call.Qualifier) > 0 || !args[0].Type.IsKnown() {
		return value{}, nil, false
	}
	t := args[0].Type
	for ; options.depth > 0 && t.Element() != nil; options.depth-- {
		t = t.Element()
	}
	switch {
	case options.depth == 0 || t != args[0].Type && !isRow(t) || t.Kind() == types.NullKind:
		return c.typed(t, false), nil, true
	case isRow(t):
		return value{}, options.flatten(nil, "", t), true
	}
	return value{}, nil, false
}

func (c *checker) placeUnnest(s *scope, call *syntax.Call) {
	if s == nil || c.macros > 0 {
		return
	}
	if inner, nests := inside(s.unnests, call.Span); c.Dialect.Exact && nests {
		c.report(diag.MisplacedCall, inner, "`unnest` cannot hold another `unnest`", "write `unnest(list, recursive := true)`")
	} else if c.Dialect.Exact && !clauses[s.clause].unnests {
		c.report(diag.MisplacedCall, call.Function.Span, clauses[s.clause].name+" cannot hold `unnest`", "move the `unnest` to `FROM`")
	}
	s.unnests = append(s.unnests, call.Span)
}

func unnestOptions(call *syntax.Call) (options unnesting, ok bool) {
	options.depth = 1
	for _, arg := range call.Args[min(1, len(call.Args)):] {
		literal, ok := arg.X.(*syntax.Literal)
		if !ok {
			return options, false
		}
		switch depth, err := strconv.Atoi(literal.Value); {
		case arg.Alias.Key() == "max_depth" && err == nil && depth > 0:
			options.depth = depth
		case literal.Kind != syntax.Boolean:
			return options, false
		case arg.Alias.Key() == "recursive" && literal.Value == "true":
			options.depth = unlimited
		case arg.Alias.Key() == "keep_parent_names":
			options.parentNames = literal.Value == "true"
		}
	}
	return options, true
}

// flatten appends a struct's fields, and in place of a nested struct its own, as deep as the options allow.
func (options unnesting) flatten(fields []types.Field, prefix string, t *types.Type) []types.Field {
	options.depth--
	for i, field := range t.Parts() {
		if field.Name == "" {
			field.Name = "element" + strconv.Itoa(i+1)
		}
		if field.Name = prefix + field.Name; options.depth == 0 || !isRow(field.Type) {
			fields = append(fields, field)
		} else if options.parentNames {
			fields = options.flatten(fields, field.Name+".", field.Type)
		} else {
			fields = options.flatten(fields, "", field.Type)
		}
	}
	return fields
}

func isRow(t *types.Type) bool { return t.Kind() == types.StructKind || t.Kind() == types.TupleKind }

// unnestMisfit judges the arguments of UNNEST in a select list: one value, then options by name.
func unnestMisfit(call *syntax.Call, args []value) *types.Misfit {
	const options = "`recursive`, `max_depth` and `keep_parent_names`"
	for _, arg := range call.Args[min(1, len(call.Args)):] {
		if arg.Alias.Name == "" {
			return &types.Misfit{Kind: types.WrongCount, Help: "it takes one list; to pair several, write an unnest for each"}
		}
		if !isOneOf(arg.Alias.Key(), "recursive", "max_depth", "keep_parent_names") {
			return &types.Misfit{Reason: "`unnest` has no parameter named `" + arg.Alias.Name + "`", Help: "it has " + options, Argument: arg.Alias.Name}
		}
	}
	switch {
	case len(call.Args) == 0:
		return &types.Misfit{Kind: types.WrongCount, Help: "it takes a list or a struct"}
	case len(args) == 0, !args[0].Type.IsKnown(), args[0].Type.Element() != nil, isRow(args[0].Type), args[0].Type.Kind() == types.NullKind:
		return nil
	case args[0].Type.Kind() == types.MapKind:
		return &types.Misfit{Help: "unnest its entries: unnest(map_entries(…))"}
	}
	return &types.Misfit{Help: "it takes a list or a struct"}
}
