package check

import (
	"strconv"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// expanding returns "columns", "unpack", "unnest" or "fields" for a call that can stand for several columns, or "".
func (c *checker) expanding(x syntax.Expr) string {
	call, ok := x.(*syntax.Call)
	if !ok {
		return ""
	}
	switch name := call.Function.Key(); {
	case name == "fields" && call.Lowered():
		return name
	case c.Dialect.Has(dialect.PostgresGrammar):
	case name == "columns", name == "unpack":
		return name
	case name == "unnest", name == "unlist":
		return "unnest"
	}
	return ""
}

// expansion checks such a call inside an expression.
func (c *checker) expansion(s *scope, call *syntax.Call) (v value, is bool) {
	switch c.expanding(call) {
	case "columns":
		return c.columns(s, call), true
	case "unnest":
		v, _, _ = c.unnest(s, call)
		return v, true
	case "unpack", "fields":
		c.unpack(s, call)
		return value{}, true
	}
	return value{}, false
}

// rootValue checks a whole select item, which alone may become a column for each of some fields.
func (c *checker) rootValue(s *scope, x syntax.Expr) (v value, fields []types.Field) {
	known := true
	switch c.expanding(x) {
	case "unnest":
		v, fields, known = c.unnest(s, x.(*syntax.Call))
	case "fields":
		fields = c.arguments(s, x.(*syntax.Call))[0].Type.Fields()
		known = fields != nil
	case "unpack":
		c.expr(s, x)
		known = false
	default:
		v = c.expr(s, x)
	}
	c.expands = c.expands || !known
	return v, fields
}

// unpacked gives the arguments that *COLUMNS(…) stands for. If they are not
// known it sets c.expands, and the caller cannot count its arguments.
func (c *checker) unpacked(s *scope, call *syntax.Call) (args []value, is bool) {
	if c.expanding(call) != "unpack" {
		return nil, false
	}
	args, known := c.unpack(s, call)
	c.expands = c.expands || !known
	return args, true
}

func (c *checker) unpack(s *scope, call *syntax.Call) (args []value, known bool) {
	if len(call.Args) != 1 {
		return nil, false
	}
	x := call.Args[0].X
	expands := c.eachColumn(x, func() {
		v := c.expr(s, x)
		if current := c.spreading.current(); current != nil && c.expanding(x) == "columns" {
			// As a name, it gives struct_pack its field.
			v.X = &syntax.Name{Parts: []syntax.Ident{{Span: x.Pos(), Name: current.Name}}}
		}
		args = append(args, v)
	})
	return args, !expands
}

// starValue checks a * inside an expression. On Postgres, t.* is there the whole row.
func (c *checker) starValue(s *scope, star *syntax.Star) value {
	if s.selecting() == nil {
		return value{}
	}
	if star.Qualifier == nil || !c.Dialect.Has(dialect.PostgresGrammar) {
		c.muted++
		defer func() { c.muted-- }()
	}
	c.sink.node.takesAll(c.sink.role, c.star(s.selecting(), star).schema())
	return value{}
}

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
	options, ok := unnestOptions(call)
	if !ok || len(args) == 0 || len(call.Qualifier) > 0 || !args[0].Type.IsKnown() {
		return value{}, nil, false
	}
	t := args[0].Type
	if t.IsFlat() && t.Kind() != types.NullKind && c.Dialect.Exact {
		c.report(diag.Misfit, call.Function.Span, "`"+call.Function.Name+"` does not take "+t.String(), "it takes a list or a struct")
		return value{}, nil, false
	}
	for ; options.depth > 0 && t.Element() != nil; options.depth-- {
		t = t.Element()
	}
	switch {
	case options.depth == 0 || t != args[0].Type && t.Kind() != types.StructKind && t.Kind() != types.TupleKind || t.Kind() == types.NullKind:
		return c.typed(t, false), nil, true
	case t.Kind() == types.StructKind:
		fields, known = options.flatten(nil, "", t)
	}
	return value{}, fields, known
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
func (options unnesting) flatten(fields []types.Field, prefix string, t *types.Type) (_ []types.Field, known bool) {
	options.depth--
	known = true
	for _, field := range t.Fields() {
		if field.Name = prefix + field.Name; options.depth == 0 || field.Type.Kind() != types.StructKind {
			fields, known = append(fields, field), known && (options.depth == 0 || field.Type.Kind() != types.TupleKind)
			continue
		}
		inner := ""
		if options.parentNames {
			inner = field.Name + "."
		}
		var nested bool
		fields, nested = options.flatten(fields, inner, field.Type)
		known = known && nested
	}
	return fields, known
}
