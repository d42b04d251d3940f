package duckdb

import (
	"cmp"
	"slices"
	"strings"

	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// sameList gives a list of the first argument's elements.
func sameList(c *call) (*types.Type, *types.Misfit) {
	if is(c.typeOf(0), null) {
		return null, nil
	}
	return listOf(c.typeOf(0).Element()), nil
}

func listConcat(c *call) (*types.Type, *types.Misfit) {
	elements := make([]types.Operand, 0, len(c.args))
	for i, arg := range c.args {
		if m := c.needs(i, "a list"); !isList(arg.Type) && m != nil {
			m.Help = "to add one value to a list, put it in brackets: […]"
			return nil, m
		}
		if !is(arg.Type, null) {
			elements = append(elements, types.Operand{Type: arg.Type.Element()})
		}
	}
	element, m := common(elements)
	if m != nil {
		m.Reason, m.Help = "`"+c.name+"` cannot mix "+distinctTypes(c.args), "cast the lists to one type"
	}
	return only(len(elements) > 0, listOf(element)), m
}

// checkLambda judges the lambda that follows a list.
func checkLambda(c *call, least, most int, help string) *types.Misfit {
	lambda := lambdaOf(&c.args[1])
	switch {
	case lambda == nil, is(c.typeOf(0), null):
		return nil
	case len(lambda.Params) < least || len(lambda.Params) > most:
		return refuse(&c.args[1], help, "the lambda of `%s` takes %d or %d parameters, and this one has %d", c.name, least, most, len(lambda.Params))
	}
	return outdated(lambda)
}

// mapping types list_filter and list_transform.
func mapping(c *call) (*types.Type, *types.Misfit) {
	m := checkLambda(c, 1, 2, "they are the element and, if you need it, its position")
	if t, _ := sameList(c); c.function == "list_filter" || !isList(t) || lambdaOf(&c.args[1]) == nil {
		return only(lambdaOf(&c.args[1]) != nil, t), m
	}
	return listOf(c.typeOf(1)), m
}

// reduction gives the type in which the first value and the lambda's results meet.
func reduction(c *call) (*types.Type, *types.Misfit) {
	m := checkLambda(c, 2, 3, "they are the running value, the element and, if you need it, its position")
	first := c.typeOf(0).Element()
	if len(c.args) > 2 {
		first = c.typeOf(2)
	}
	if !isList(c.typeOf(0)) || lambdaOf(&c.args[1]) == nil {
		return only(is(c.typeOf(0), null), null), m
	}
	t, ok := join(first, c.typeOf(1), false)
	if !ok && len(c.args) == 2 {
		return nil, refuse(&c.args[1], "give a first value of the result's type as the third argument",
			"`%s` starts from %s, and the lambda gives %s", c.name, spell(first), spell(c.typeOf(1)))
	}
	return t, m
}

// invocation gives what the lambda does.
func invocation(c *call) (*types.Type, *types.Misfit) {
	lambda := lambdaOf(&c.args[0])
	if lambda != nil && len(lambda.Params) != len(c.args)-1 {
		return nil, &types.Misfit{Kind: types.WrongCount, Help: "it takes a lambda, and a value for each of its parameters"}
	}
	return only(lambda != nil, c.typeOf(0)), nil
}

// sorting checks the words that say how to sort a list.
func sorting(c *call) (*types.Type, *types.Misfit) {
	for i := range c.args[1:] {
		word, known := textOf(&c.args[i+1])
		help, starts := "write 'NULLS FIRST' or 'NULLS LAST'", []string{"nulls", "default", "order_default", "invalid"}
		if c.overload.params[i+1].name == "sort_order" {
			help, starts = "write 'ASC' or 'DESC'", []string{"asc", "desc", "default", "order_default", "invalid"}
		}
		if known && !slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(dialect.Fold(word), start) }) {
			return nil, refuse(&c.args[i+1], help, "`%.40s` is no order for `%s`", word, c.name)
		}
	}
	if c.declared != nil {
		return c.declared, nil
	}
	return sameList(c)
}

func listSlice(c *call) (*types.Type, *types.Misfit) {
	t, m := system{}.Slice(c.typeOf(0))
	if m != nil {
		return nil, c.needs(0, "a list or text")
	}
	if len(c.args) > 3 && (is(t, varchar) || is(t, blob)) {
		return nil, refuse(&c.args[3], "split the text into a list first", "only a list can be sliced with a step")
	}
	return t, nil
}

// listAggregate applies the aggregate that it names to the elements.
func listAggregate(c *call) (*types.Type, *types.Misfit) {
	written, known := textOf(&c.args[1])
	if is(c.typeOf(0), null) {
		return null, nil
	}
	if !known || !isList(c.typeOf(0)) {
		return nil, nil
	}
	name := dialect.Fold(written)
	if f := dialect.DuckDB().Function(name); f == nil || f.Kind != dialect.Aggregate {
		if engine().elsewhere[name] {
			return nil, nil
		}
		return nil, refuse(&c.args[1], "name one such as 'sum', 'min' or 'string_agg'", "`%.40s` is not an aggregate function", written)
	}
	t, m := apply(name, name, append([]types.Operand{{Type: c.typeOf(0).Element()}}, c.args[2:]...))
	if m != nil {
		m.Kind, m.Reason = types.WrongType, cmp.Or(m.Reason, "`"+name+"` does not apply to the elements of "+spell(c.typeOf(0))+" with these arguments")
	}
	return t, m
}

// listZip makes tuples of the lists' elements. A boolean may follow the lists.
func listZip(c *call) (*types.Type, *types.Misfit) {
	lists := c.args
	if last := len(lists) - 1; last >= 0 && is(lists[last].Type, boolean) {
		lists = lists[:last]
	}
	if len(c.args) == 0 {
		return nil, wrongCount(1, -1)
	}
	fields := make([]types.Field, len(lists))
	for i, list := range lists {
		if fields[i].Type = list.Type.Element(); is(list.Type, null) {
			fields[i].Type = null
		} else if fields[i].Type == nil {
			return nil, c.needs(i, "a list")
		}
	}
	return listOf(record(types.TupleKind, fields)), nil
}

func arrayValue(c *call) (*types.Type, *types.Misfit) {
	if len(c.args) == 0 {
		return nil, wrongCount(1, -1)
	}
	// Its literals have their own types by then.
	settled := &call{name: c.name, args: slices.Clone(c.args)}
	for i := range settled.args {
		settled.args[i].Literal = false
	}
	element, m := coalesce(settled)
	return arrayOf(element, len(c.args)), m
}

// sameSize checks the arrays of a distance.
func sameSize(c *call) (*types.Type, *types.Misfit) {
	if a, b := c.typeOf(0), c.typeOf(1); a.Kind() == types.ArrayKind && is(a, b) {
		aSize, _ := a.Size()
		if bSize, _ := b.Size(); aSize != bSize {
			return nil, refuse(nil, "cast both to one size", "`%s` needs arrays of one size, and these are %s and %s", c.name, a, b)
		}
	}
	return c.declared, nil
}

// mapConcat takes maps of one type, and empty ones.
func mapConcat(c *call) (t *types.Type, _ *types.Misfit) {
	if len(c.args) < 2 {
		return nil, wrongCount(2, -1)
	}
	for i, arg := range c.args {
		switch {
		case is(arg.Type, null):
		case arg.Type.Kind() != types.MapKind:
			return nil, c.needs(i, "a map")
		case t == nil, t.Equal(mapOf(null, null)):
			t = arg.Type
		case !t.Equal(arg.Type) && !arg.Type.Equal(mapOf(null, null)):
			return nil, refuse(&c.args[i], "cast the maps to one type", "`%s` cannot mix %s and %s", c.name, spell(t), spell(arg.Type))
		}
	}
	return t, nil
}

func cardinality(c *call) (*types.Type, *types.Misfit) {
	if len(c.args) > 1 {
		return nil, wrongCount(1, 1)
	}
	if c.typeOf(0).Kind() != types.MapKind && !isList(c.typeOf(0)) {
		return c.declared, c.needs(0, "a map or a list")
	}
	return c.declared, nil
}
