package duckdb

import (
	"slices"

	"rockygo/compiler/internal/types"
)

// deduction holds the type that each variable of a signature stands for.
type deduction struct {
	names []string
	bound []types.Operand
	// clash is set if a variable would have to be two types that do not meet.
	clash *types.Misfit
}

func (s *signature) deduce(args []types.Operand) (d deduction) {
	for i := range args {
		if pattern, _ := s.paramFor(i, &args[i]); pattern != nil {
			d.match(pattern, &args[i])
		}
	}
	return d
}

func (d *deduction) match(pattern *types.Type, arg *types.Operand) {
	if isVariable(pattern) {
		d.bind(pattern.String(), arg)
	}
	if isStringLiteral(arg) {
		return // it is read as whatever the others make of the pattern
	}
	for i, part := range pattern.Parts() {
		inner := types.Operand{Type: only(is(arg.Type, null), null)}
		if len(arg.Type.Parts()) == len(pattern.Parts()) {
			inner.Type = arg.Type.Parts()[i].Type
		}
		d.match(part.Type, &inner)
	}
}

func (d *deduction) bind(name string, arg *types.Operand) {
	i := slices.Index(d.names, name)
	if i < 0 {
		d.names, d.bound = append(d.names, name), append(d.bound, *arg)
		return
	}
	// Unlike in COALESCE, a literal stays one after a NULL or its like.
	earlier := &d.bound[i]
	if is(arg.Type, null) || isStringLiteral(earlier) && isStringLiteral(arg) || earlier.Literal && arg.Literal && earlier.Text == arg.Text && is(earlier.Type, arg.Type) {
		return
	}
	met, ok := meet(earlier, arg)
	if !ok {
		d.clash = &types.Misfit{Kind: types.WrongType, Help: meetingHelp(earlier.Type, arg.Type)}
		d.clash.Reason = spell(earlier.Type) + " and " + spell(arg.Type)
	}
	*earlier = types.Operand{Type: met}
}

// instantiate fills in a result's variables. A result that names only a kind is unknown.
func (d *deduction) instantiate(pattern *types.Type) *types.Type {
	if i := slices.Index(d.names, pattern.String()); i >= 0 {
		return d.bound[i].Type
	}
	if isComplete(pattern) {
		return pattern
	}
	if pattern.Parts() == nil {
		return nil
	}
	return mapParts(pattern, d.instantiate)
}
