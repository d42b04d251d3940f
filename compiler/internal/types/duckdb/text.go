package duckdb

import (
	"errors"
	re2 "regexp/syntax"
	"slices"
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
)

// concatenation is ||, which joins lists into a list, blobs into a blob, and anything else into text.
func concatenation(c *call) (*types.Type, *types.Misfit) {
	if is(c.typeOf(0), blob) && is(c.typeOf(1), blob) {
		return blob, nil
	}
	return concat(c)
}

// concat joins lists into a list, and anything else into text.
func concat(c *call) (*types.Type, *types.Misfit) {
	if slices.ContainsFunc(c.args, func(arg types.Operand) bool { return isList(arg.Type) }) {
		return listConcat(c)
	}
	// Next to something that is no list, an unknown operand can only be text, or a blob.
	isText := func(arg types.Operand) bool {
		return arg.Type.IsKnown() && !is(arg.Type, null) && (c.function == "concat" || !is(arg.Type, blob))
	}
	unknown := slices.ContainsFunc(c.args, func(arg types.Operand) bool { return !arg.Type.IsKnown() })
	return only(!unknown || slices.ContainsFunc(c.args, isText), varchar), nil
}

// matching checks a regular expression and its options, where they are written out.
func matching(c *call) (*types.Type, *types.Misfit) {
	options, known := "", true
	if last := len(c.args) - 1; c.overload.params[last].name == "options" {
		options, known = textOf(&c.args[last])
		if unknown := strings.Trim(options, "cilmnpsgk \t\n"); unknown != "" {
			return nil, refuse(&c.args[last], "the options are letters, such as i to ignore case and g to replace every match",
				"`%.1s` is no option of `%s`", unknown, c.name)
		}
	}
	if pattern, written := textOf(&c.args[1]); known && written && !strings.Contains(options, "l") {
		if m := malformedPattern(pattern, &c.args[1]); m != nil {
			return nil, m
		}
	}
	if strings.HasPrefix(c.function, "regexp_extract") {
		return regexpGroups(c)
	}
	return c.declared, nil
}

// malformedPattern reports the faults on which Go's dialect of RE2 agrees with the engine's.
func malformedPattern(pattern string, at *types.Operand) *types.Misfit {
	var fault *re2.Error
	if _, err := re2.Parse(pattern, re2.Perl); !errors.As(err, &fault) {
		return nil
	}
	help := `put \ before a bracket or a sign that stands for itself`
	switch fault.Code {
	case re2.ErrMissingParen, re2.ErrUnexpectedParen, re2.ErrMissingBracket, re2.ErrMissingRepeatArgument, re2.ErrTrailingBackslash:
	case re2.ErrInvalidPerlOp, re2.ErrInvalidNamedCapture:
		if !slices.ContainsFunc([]string{"(?=", "(?!", "(?<=", "(?<!"}, func(look string) bool { return strings.HasPrefix(fault.Expr, look) }) {
			return nil
		}
		fault.Code, help = "looking ahead or behind is not supported", "match the context too, and take the part that you want as a group"
	default:
		return nil
	}
	return refuse(at, help, "this is no regular expression: %s", fault.Code)
}

// regexpGroups gives a struct for each match when it has a list of names.
func regexpGroups(c *call) (*types.Type, *types.Misfit) {
	if len(c.args) < 3 || !isList(c.overload.params[2].pattern) {
		return c.declared, nil
	}
	names, _ := literalsOf(&c.args[2], syntax.String)
	fields := make([]types.Field, len(names))
	for i, name := range names {
		fields[i] = types.Field{Name: name.Value, Type: varchar}
	}
	t := only(isList(c.typeOf(2)) && !hasNull(c.args), record(types.StructKind, fields))
	if c.function == "regexp_extract_all" {
		t = listOf(t)
	}
	return t, repeatedField(c, fields)
}
