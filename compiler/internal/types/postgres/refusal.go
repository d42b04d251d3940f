package postgres

import (
	"slices"
	"strings"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// equivalents says what Postgres has in place of other warehouses' functions and operators.
var equivalents = map[string]string{
	"ifnull": "coalesce(a, b)", "nvl": "coalesce(a, b)", "if": "CASE WHEN … THEN … ELSE … END", "iff": "CASE WHEN … THEN … ELSE … END",
	"strftime": "to_char(moment, format)", "date_format": "to_char(moment, format)", "strptime": "to_timestamp(text, format)",
	"year": "extract(year FROM …)", "month": "extract(month FROM …)", "day": "extract(day FROM …)", "epoch": "extract(epoch FROM …)",
	"datediff": "later - earlier", "date_diff": "later - earlier", "dateadd": "moment + interval '1 day'", "today": "current_date",
	"len": "length(…)", "list": "array_agg(…)", "listagg": "string_agg(text, separator)", "group_concat": "string_agg(text, separator)",
	"median": "percentile_cont(0.5) WITHIN GROUP (ORDER BY …)", "count_if": "count(*) FILTER (WHERE …)", "uuid": "gen_random_uuid()",
	"==": "=", "//": "div(a, b)", "**": "^",
}

// refusal explains why no overload was chosen. counted are those that take as many arguments, and tied those that fit equally well.
func (s system) refusal(name string, args []types.Operand, counted, tied []candidate) *types.Misfit {
	function := s.d.Function(name)
	switch {
	case len(tied) > 1:
		return &types.Misfit{
			Reason: "`" + name + "` has several forms that fit (" + strings.Join(keys(args), ", ") + ") equally well",
			Help:   "choose one with a cast",
		}
	case function == nil && equivalents[name] != "":
		return &types.Misfit{Kind: types.NoSuchFunction, Help: "on Postgres, write `" + equivalents[name] + "`"}
	case function == nil && (isOperator(name) || s.d.Extension(name) != nil):
		return nil // it may be the user's or an extension's
	case function == nil:
		return &types.Misfit{Kind: types.NoSuchFunction}
	case isOperator(name):
		return &types.Misfit{Help: "cast one side: Postgres converts few types by itself"}
	case counted != nil:
		return &types.Misfit{Help: wrongTypeHelp(name, args, counted)}
	}
	return wrongShape(function, args)
}

func wrongTypeHelp(name string, args []types.Operand, counted []candidate) string {
	if (name == "round" || name == "trunc") && len(args) == 2 && (key(args[0].Type) == "double precision" || key(args[0].Type) == "real") {
		return "only numeric has decimal places: write `" + name + "(…::numeric, n)`"
	}
	forms := make([]string, len(counted))
	for i, c := range counted {
		forms[i] = form(*c.Signature)
	}
	return "it takes " + diag.List(forms, "or")
}

// wrongShape explains a call whose count of arguments, names or WITHIN GROUP fits no overload.
func wrongShape(function *dialect.Function, args []types.Operand) *types.Misfit {
	var forms []string
	var needsOrder, takesOrder = true, false
	for _, signature := range function.Signatures {
		forms = append(forms, form(signature))
		needsOrder, takesOrder = needsOrder && signature.Ordered, takesOrder || signature.Ordered
	}
	m, name := &types.Misfit{Help: "it takes " + diag.List(forms, "or")}, "`"+function.Name+"`"
	switch ordered := len(args) > 0 && args[len(args)-1].Sorted; {
	case needsOrder && !ordered:
		m.Reason, m.Help = name+" needs WITHIN GROUP", "add `WITHIN GROUP (ORDER BY …)` after the call"
	case ordered && !takesOrder:
		m.Reason, m.Help = name+" does not take WITHIN GROUP", "put ORDER BY after its last argument"
	case slices.ContainsFunc(args, func(arg types.Operand) bool { return arg.Name != "" }):
		m.Reason = name + " does not take arguments by these names"
	default:
		m.Kind = types.WrongCount
	}
	return m
}

func form(signature dialect.Signature) string {
	params := slices.Clone(signature.Params)
	if signature.Variadic != "" {
		params[len(params)-1] = signature.Variadic + ", …"
	}
	for i := len(params) - signature.Optional; i < len(params) && len(signature.Names) == len(params); i++ {
		params[i] = "[" + signature.Names[i] + " => " + params[i] + "]"
	}
	return "(" + strings.Join(params, ", ") + ")"
}
