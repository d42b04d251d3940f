package postgres

import (
	"slices"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// candidate is a signature with one parameter for each argument of a call.
type candidate struct {
	*dialect.Signature
	params []string
}

// candidates returns the overloads that take as many arguments, by those names.
func candidates(function *dialect.Function, args []types.Operand) (list []candidate) {
	if function == nil {
		return nil
	}
	ordered := len(args) > 0 && args[len(args)-1].Sorted
	for i := range function.Signatures {
		if signature := &function.Signatures[i]; signature.Ordered == ordered {
			if params, ok := parameters(signature, args); ok {
				list = append(list, candidate{signature, params})
			}
		}
	}
	// A signature that is written out hides a variadic one that expands to the same.
	for i := len(list) - 1; i >= 0; i-- {
		if spread := list[i]; spread.Variadic != "" &&
			slices.ContainsFunc(list, func(c candidate) bool { return c.Variadic == "" && slices.Equal(c.params, spread.params) }) {
			list = slices.Delete(list, i, i+1)
		}
	}
	return list
}

func parameters(signature *dialect.Signature, args []types.Operand) ([]string, bool) {
	params, last := signature.Params, len(signature.Params)-1
	positional := slices.IndexFunc(args, func(arg types.Operand) bool { return arg.Name != "" && arg.Name != syntax.VariadicArgument })
	switch {
	case positional >= 0:
		return namedParameters(signature, args, positional)
	case signature.Variadic != "" && len(args) > last && args[len(args)-1].Name == "":
		return append(params[:last:last], slices.Repeat([]string{signature.Variadic}, len(args)-last)...), true
	case len(args) > len(params) || len(args) < len(params)-signature.Optional:
		return nil, false
	}
	return params[:len(args)], true
}

func namedParameters(signature *dialect.Signature, args []types.Operand, positional int) ([]string, bool) {
	if len(args) > len(signature.Params) || len(signature.Names) != len(signature.Params) {
		return nil, false
	}
	params, given := make([]string, len(args)), make([]bool, len(signature.Params))
	for i, arg := range args {
		at := i
		if i >= positional && arg.Name != syntax.VariadicArgument {
			at = slices.Index(signature.Names, arg.Name)
		}
		if at < 0 || given[at] {
			return nil, false
		}
		params[i], given[at] = signature.Params[at], true
	}
	return params, !slices.Contains(given[:len(given)-signature.Optional], false)
}

func (s system) viable(list []candidate, args []string) (kept []candidate) {
	for _, c := range list {
		if _, fits := s.bind(args, c.params); fits {
			kept = append(kept, c)
		}
	}
	return kept
}

// choose returns the best candidate alone, none if none fits, or several if they tie.
func (s system) choose(list []candidate, args []string) []candidate {
	for i, c := range list {
		if slices.Equal(c.params, args) {
			return list[i : i+1]
		}
	}
	list = best(s.viable(list, args), args, func(arg, param string) bool { return arg == param })
	list = best(list, args, func(arg, param string) bool {
		return arg == param || s.d.Class(param).Preferred && s.category(param) == s.category(arg)
	})
	if len(list) > 1 && slices.Contains(args, unknown) {
		list = s.byCategory(list, args)
	}
	if len(list) > 1 {
		list = s.byKnownType(list, args)
	}
	return list
}

// best keeps the candidates that match at the most arguments of a known type.
func best(list []candidate, args []string, matches func(arg, param string) bool) []candidate {
	kept, most := list[:0], 0
	for _, c := range list {
		count := 0
		for i, arg := range args {
			if arg != unknown && matches(arg, c.params[i]) {
				count++
			}
		}
		if count > most {
			kept, most = kept[:0], count
		}
		if count == most {
			kept = append(kept, c)
		}
	}
	return kept
}

// byCategory takes each literal for a string if any candidate does, or else for
// the one category that all take there. A preferred type then wins.
func (s system) byCategory(list []candidate, args []string) []candidate {
	kept := slices.Clone(list)
	for i, arg := range args {
		if arg != unknown {
			continue
		}
		category := s.category(list[0].params[i])
		if slices.ContainsFunc(list, func(c candidate) bool { return s.category(c.params[i]) == stringCategory }) {
			category = stringCategory
		} else if slices.ContainsFunc(list, func(c candidate) bool { return s.category(c.params[i]) != category }) {
			return list
		}
		inCategory := func(c candidate) bool { return s.category(c.params[i]) == category }
		preferred := func(c candidate) bool { return inCategory(c) && s.d.Class(c.params[i]).Preferred }
		wins := inCategory
		if slices.ContainsFunc(list, preferred) {
			wins = preferred
		}
		kept = slices.DeleteFunc(kept, func(c candidate) bool { return !wins(c) })
	}
	if len(kept) == 0 {
		return list
	}
	return kept
}

// byKnownType takes the literals for the type that all other arguments have.
func (s system) byKnownType(list []candidate, args []string) []candidate {
	known := ""
	for _, arg := range args {
		if arg != unknown && !agree(&known, arg) {
			return list
		}
	}
	if kept := s.viable(list, slices.Repeat([]string{known}, len(args))); known != "" && len(kept) == 1 {
		return kept
	}
	return list
}
