package postgres

import (
	"slices"
	"strconv"
	"strings"

	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// match is the overload that a call means. Its Signature is nil if that is not known.
type match struct {
	candidate
	binding
}

// wordOperators are the operators that the grammar's words stand for.
var wordOperators = map[string]string{
	"like": "~~", "ilike": "~~*", "similar": "~", "!=": "<>", "in": "=", "is distinct from": "=", "between": ">=",
}

func isOperator(name string) bool {
	return name != "" && strings.IndexByte("+-*/<>=~!@#%^&|`?", name[0]) >= 0
}

func (s system) Call(name string, args []types.Operand) (*types.Type, *types.Misfit) {
	if symbol, ok := wordOperators[name]; ok {
		name, args = symbol, args[:min(len(args), 2)]
	}
	if t, m, ok := s.grammarCall(name, args); ok {
		return t, m
	}
	found, m := s.resolve(name, args)
	// A type's name is also a cast to it.
	if to := s.d.TypeName(name); len(args) == 1 && to != "" && s.category(to) != pseudoCategory {
		if key(args[0].Type) == to {
			return args[0].Type, nil
		}
		if _, refused := s.Cast(args[0], named(to)); refused == nil && found.Signature == nil {
			return named(to), nil
		}
	}
	return found.result(args), m
}

// resolve chooses the overload of a function or operator.
func (s system) resolve(name string, args []types.Operand) (match, *types.Misfit) {
	given := keys(args)
	list := candidates(s.d.Function(name), args)
	if slices.Contains(given, opaque) {
		return s.resolveBlindly(name, list, args)
	}
	chosen := s.choose(narrowed(name, list, given), given)
	if len(chosen) != 1 {
		if s.viable(candidates(s.d.Extension(name), args), given) != nil {
			return match{}, nil
		}
		return match{}, s.refusal(name, args, list, chosen)
	}
	found := match{candidate: chosen[0]}
	found.binding, _ = s.bind(given, found.params)
	for i, param := range found.params {
		if found.actual(param) == opaque && given[i] == unknown {
			return match{}, &types.Misfit{Reason: "`" + name + "` cannot tell the type of this literal", Help: "give it one with a cast, as in `…::text`", At: args[i].X}
		}
		if m := readable(args[i], found.actual(param)); m != nil {
			return match{}, m
		}
	}
	return found, nil
}

// narrowed applies an operator's first rule: beside a known type, a literal is taken for the same.
func narrowed(name string, list []candidate, given []string) []candidate {
	if !isOperator(name) || len(given) != 2 || (given[0] == unknown) == (given[1] == unknown) {
		return list
	}
	for i, c := range list {
		if c.params[0] == c.params[1] && slices.Contains(given, c.params[0]) {
			return list[i : i+1]
		}
	}
	return list
}

// resolveBlindly serves a call with an argument of no known type. Its result is known if every overload that may fit has the same.
func (s system) resolveBlindly(name string, list []candidate, args []types.Operand) (match, *types.Misfit) {
	foreign := slices.ContainsFunc(args, func(arg types.Operand) bool { return arg.Type != nil && key(arg.Type) == opaque })
	switch {
	case isOperator(name) && (foreign || list == nil):
		return match{}, nil // a foreign type brings its own operators
	case list == nil && !foreign && s.d.Extension(name) == nil:
		return match{}, s.refusal(name, args, nil, nil)
	}
	list = s.viable(append(list, candidates(s.d.Extension(name), args)...), keys(args))
	if len(list) == 0 || s.d.Function(name) == nil || slices.ContainsFunc(list, func(c candidate) bool {
		return c.Result != list[0].Result || !slices.Equal(c.Columns, list[0].Columns)
	}) {
		return match{}, nil
	}
	return match{candidate: list[0]}, nil
}

func (m *match) result(args []types.Operand) *types.Type {
	if m.Signature == nil {
		return nil
	}
	if len(m.Columns) > 1 {
		return recordOf(m.columns())
	}
	actual := m.actual(m.Result)
	if isPolymorphic(m.Result) && strings.HasPrefix(actual, record) &&
		slices.ContainsFunc(args, func(arg types.Operand) bool { return arg.Type.String() == "" }) {
		return nil // a table's row, whose type has a name that we lack
	}
	return named(actual)
}

func (m *match) columns() []types.Field {
	fields := make([]types.Field, len(m.Columns))
	for i, column := range m.Columns {
		fields[i] = types.Field{Name: column.Name, Type: named(m.actual(column.Type))}
		if column.Name == "" && len(fields) > 1 {
			fields[i].Name = "column" + strconv.Itoa(i+1)
		}
	}
	return fields
}

// Table gives one column for a function of plain values. Its name is "" unless the function gives it one.
func (s system) Table(name string, args []types.Operand) ([]types.Field, *types.Misfit) {
	if name == "unnest" && len(args) > 1 {
		return s.unnestEach(args)
	}
	if function := s.d.Function(name); function != nil && function.Kind != dialect.Scalar {
		return nil, nil
	}
	t, m := s.Call(name, args)
	if found, _ := s.resolve(name, args); found.Signature != nil && found.Columns != nil {
		return found.columns(), nil
	}
	if result := key(t); result == opaque || result == record {
		// Whatever it counts, a series is one column. Any other type may be a row.
		if name == "generate_series" {
			return []types.Field{{}}, m
		}
		return nil, m
	}
	return []types.Field{{Type: t}}, m
}

// unnestEach types unnest(a, b), which sets its arrays side by side.
func (s system) unnestEach(args []types.Operand) (columns []types.Field, _ *types.Misfit) {
	for i := range args {
		own, m := s.Table("unnest", args[i:i+1])
		if own == nil {
			return nil, m
		}
		if len(own) == 1 {
			own[0].Name = "unnest"
		}
		columns = append(columns, own...)
	}
	return columns, nil
}

func (s system) Compare(op string, left, right types.Operand) *types.Misfit {
	a, b := key(left.Type), key(right.Type)
	// Rows are compared field by field, also with the columns of a subquery.
	if a == opaque || b == opaque || a == record || b == record || a == b && isNumber(a) && op != "==" {
		return nil
	}
	if op == "in" { // the whole list may meet in a wider type than this pair does
		left, right = widened(left, b), widened(right, a)
	}
	_, m := s.Call(op, []types.Operand{left, right})
	isText := func(x types.Operand) bool {
		return s.category(key(x.Type)) == stringCategory || key(x.Type) == unknown && !numberText(strings.TrimSpace(x.Text))
	}
	switch {
	case m == nil:
	case m.Kind == types.NoSuchFunction:
		m.Kind = types.WrongType
	case isNumber(a) && isText(right), isNumber(b) && isText(left):
		return &types.Misfit{Kind: types.TextWithNumber, Reason: m.Reason, At: m.At, Help: "cast one side, or write a number"}
	case isNumber(a) && isTemporal(b), isNumber(b) && isTemporal(a):
		return &types.Misfit{Kind: types.DateWithNumber, Help: "write a date in quotes, as in '2024-01-31', or compare a part of it with `extract`"}
	}
	return m
}

// widened lets an integer be compared with a literal that has decimals.
func widened(x types.Operand, other string) types.Operand {
	if other == unknown && isInteger(key(x.Type)) {
		x.Type = numeric
	}
	return x
}
