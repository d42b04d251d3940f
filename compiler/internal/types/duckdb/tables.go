package duckdb

import (
	"maps"
	"slices"
	"strings"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// Table knows the generators, and the functions whose columns are fixed. A file reader's are open.
func (system) Table(name string, args []types.Operand) ([]types.Field, *types.Misfit) {
	f := engine().tables[name]
	if f == nil {
		return nil, missingTable(name)
	}
	if m := unknownOption(name, args); m != nil {
		return nil, m
	}
	// A subquery may stand for a table, and an option is cast to whatever it has to be.
	loose := slices.Clone(args)
	for i := range loose {
		if _, isQuery := loose[i].X.(*syntax.Subquery); isQuery && name != "unnest" || loose[i].Name != "" {
			loose[i].Type = nil
		}
	}
	if best, _ := f.choose(loose); len(best) == 0 {
		return nil, f.mismatch(name, loose)
	}
	switch name {
	case "unnest":
		if c := (&call{name: name, args: args}); !isList(args[0].Type) {
			return []types.Field{{Name: name}}, c.needs(0, "a list")
		}
		return []types.Field{{Name: name, Type: args[0].Type.Element()}}, nil
	case "range", "generate_series":
		return []types.Field{{Name: name, Type: seriesType(f, args)}}, nil
	}
	return fixedColumns(name, args), nil
}

// seriesType is the type of the bounds.
func seriesType(f *function, args []types.Operand) *types.Type {
	best, _ := f.choose(args)
	if len(best) == 0 {
		return nil
	}
	t := best[0].params[0].pattern
	return only(!slices.ContainsFunc(best, func(s *signature) bool { return !is(s.params[0].pattern, t) }), t)
}

func missingTable(name string) *types.Misfit {
	switch {
	case engine().elsewhere[name]:
		return nil
	case dialect.DuckDB().Function(name) != nil:
		return &types.Misfit{
			Kind: types.NoSuchFunction, Reason: "`" + name + "` gives a value, and FROM needs a table",
			Help: "call it in a select list, or around a list write unnest(" + name + "(…))",
		}
	}
	meant := text.Nearest(name, slices.Values(slices.Sorted(maps.Keys(engine().tables))))
	return &types.Misfit{Kind: types.NoSuchFunction, Help: diag.DidYouMean(meant)}
}

func unknownOption(name string, args []types.Operand) *types.Misfit {
	for _, arg := range args {
		if arg.Name == "" {
			continue
		}
		if options := strings.Fields(engine().options[name]); !slices.Contains(options, dialect.Fold(arg.Name)) {
			return noParameter(name, arg.Name, choices(arg.Name, options))
		}
	}
	return nil
}

// fixedColumns returns the columns that a function has without options, or nil.
func fixedColumns(name string, args []types.Operand) []types.Field {
	row, ok := engine().columns[name]
	if !ok || slices.ContainsFunc(args, func(arg types.Operand) bool { return arg.Name != "" }) {
		return nil
	}
	var columns []types.Field
	for pair := range slices.Chunk(strings.Split(row, "\t"), 2) {
		columns = append(columns, types.Field{Name: pair[0], Type: parse(pair[1])})
	}
	return columns
}
