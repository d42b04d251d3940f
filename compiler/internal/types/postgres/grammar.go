package postgres

import (
	"slices"
	"strconv"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
)

// fixedResults types the grammar's own functions that take whatever they are given. RETURNING overrides them.
var fixedResults = map[string]string{
	"grouping": "integer", "current_date": "date",
	"user": "name", "current_role": "name", "current_catalog": "name",
	"is json": "boolean", "is document": "boolean", "json_exists": "boolean",
	"json": "json", "json_scalar": "json", "json_query": "jsonb", "json_value": "text", "json_serialize": "text",
	"xmlconcat": "xml", "xmlelement": "xml", "xmlforest": "xml", "xmlparse": "xml", "xmlpi": "xml", "xmlroot": "xml", "xmlserialize": "text",
}

var clocks = map[string]string{
	"current_time": "time with time zone", "current_timestamp": "timestamp with time zone",
	"localtime": "time without time zone", "localtimestamp": "timestamp without time zone",
}

// grammarCall types what is written like a function and is not in the catalog.
func (s system) grammarCall(name string, args []types.Operand) (t *types.Type, m *types.Misfit, is bool) {
	if last := len(args) - 1; last >= 0 && args[last].Name == syntax.ReturningArgument {
		if t = args[last].Type; name == "array" && t.Element() == nil {
			return nil, nil, true
		}
		return t, nil, true
	}
	switch name {
	case "coalesce", "greatest", "least":
		t, m = s.Common(args...)
	case "nullif":
		t, m = s.nullIf(args)
	case "array":
		t, m = s.array(args)
	case "fields": // (x).* is no one value
	case "row":
		t = row(args)
	case "json object", "json_array", "json_objectagg", "json_arrayagg":
		t = jsonOf(name, args)
	case "current_time", "current_timestamp", "localtime", "localtimestamp":
		t = clock(clocks[name], args)
	default:
		result, fixed := fixedResults[name]
		return named(result), nil, fixed
	}
	return t, m, true
}

// nullIf gives its first argument, as the = between the two takes it.
func (s system) nullIf(args []types.Operand) (*types.Type, *types.Misfit) {
	if len(args) != 2 || slices.Contains(keys(args), opaque) {
		return nil, nil
	}
	equals, _ := s.resolve("=", args)
	if equals.Signature == nil {
		return nil, s.Compare("=", args[0], args[1])
	}
	if left := equals.actual(equals.params[0]); left != key(args[0].Type) {
		return named(left), nil
	}
	return args[0].Type, nil
}

func (s system) array(elements []types.Operand) (*types.Type, *types.Misfit) {
	if len(elements) == 0 {
		return nil, &types.Misfit{Reason: "an empty array has no type", Help: "give it one, as in `ARRAY[]::integer[]`"}
	}
	element, m := s.Common(elements...)
	if !element.IsKnown() && element.String() != record {
		return nil, m // a foreign type may be an array itself
	}
	return arrayOf(element), m
}

func row(args []types.Operand) *types.Type {
	fields := make([]types.Field, len(args))
	for i, arg := range args {
		if _, expands := arg.X.(*syntax.Star); expands || key(arg.Type) == unknown {
			return named(record)
		}
		fields[i] = types.Field{Name: "f" + strconv.Itoa(i+1), Type: arg.Type}
	}
	return recordOf(fields)
}

// jsonOf types an SQL/JSON constructor, which gives jsonb if it is given any.
func jsonOf(name string, args []types.Operand) *types.Type {
	given := keys(args)
	switch {
	case name == "json_array" && len(args) == 1 && isSubquery(args[0].X), slices.Contains(given, opaque):
		return nil
	case slices.Contains(given, "jsonb"):
		return named("jsonb")
	}
	return named("json")
}

func isSubquery(x syntax.Expr) bool {
	_, ok := x.(*syntax.Subquery)
	return ok
}

func clock(kind string, args []types.Operand) *types.Type {
	if len(args) == 0 {
		return named(kind)
	}
	precision, err := strconv.Atoi(args[0].Text)
	if err != nil {
		return nil
	}
	return modified(kind, "", []int{precision})
}
