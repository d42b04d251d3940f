package duckdb

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// mismatch explains why no overload fits a call. name is the function's, as written.
func (f *function) mismatch(name string, args []types.Operand) *types.Misfit {
	var shaped, all []*signature
	for i := range f.overloads() {
		s := &f.overloads()[i]
		if all = append(all, s); s.takes(args) {
			shaped = append(shaped, s)
		}
	}
	if shaped != nil {
		return &types.Misfit{Help: cmp.Or(operatorHelp(f.name, args), f.orderHelp(args), castHelp(shaped, args), listing(shaped, true))}
	}
	for i := range args {
		if m := misnamed(name, all, &args[i]); m != nil {
			return m
		}
	}
	if all[0].named != nil && len(args) > all[0].positional {
		return refuse(&args[all[0].positional], "write it as name := value", "this argument of `%s` needs a name", name)
	}
	return &types.Misfit{Kind: types.WrongCount, Help: listing(all, len(all) <= fewOverloads)}
}

// misnamed reports a named argument that no overload has.
func misnamed(name string, overloads []*signature, arg *types.Operand) *types.Misfit {
	var known []string
	for _, s := range overloads {
		if pattern, _ := s.paramFor(0, arg); arg.Name == "" || pattern != nil {
			return nil
		}
		for _, p := range s.params {
			if !p.nameless && !slices.Contains(known, p.name) {
				known = append(known, p.name)
			}
		}
	}
	return noParameter(name, arg.Name, cmp.Or(choices(arg.Name, known), "give its arguments by position"))
}

func noParameter(function, argument, help string) *types.Misfit {
	m := refuse(nil, help, "`%s` has no parameter named `%s`", function, argument)
	m.Argument = argument
	return m
}

// choices suggests the word that was meant, or lists those that there are.
func choices(word string, known []string) string {
	if meant := text.Nearest(word, slices.Values(known)); meant != "" && len(word) > 1 || len(known) == 0 {
		return diag.DidYouMean(meant)
	}
	quoted := make([]string, len(known))
	for i, choice := range known {
		quoted[i] = "`" + choice + "`"
	}
	return "it has " + diag.List(quoted, "and")
}

// operatorHelp knows the habits that other warehouses leave.
func operatorHelp(op string, args []types.Operand) string {
	if len(args) != 2 {
		return ""
	}
	switch left, right := args[0].Type, args[1].Type; {
	case op == "+" && is(left, varchar) && is(right, varchar):
		return "join text with `||`"
	case op == "json_extract" && is(right, boolean):
		return "`->` binds more loosely than a comparison, so put it in parentheses"
	case (op == "+" || op == "-") && isInstant(left) && isNumber(right):
		return "name the unit, as in INTERVAL (…) DAY"
	}
	return ""
}

// orderHelp notices a call that would fit with its last argument first; other warehouses put a date part last.
func (f *function) orderHelp(args []types.Operand) string {
	last := len(args) - 1
	if last < 1 || !dialect.IsPlain(f.name) || !isStringLiteral(&args[last]) || args[last].Name != "" {
		return ""
	}
	swapped := slices.Concat(args[last:], args[:last])
	if best, _ := f.choose(swapped); len(best) > 0 && best[0].positional > 0 && is(best[0].params[0].pattern, varchar) && !is(args[0].Type, varchar) {
		return "put the last argument first: " + listing(best[:1], false)
	}
	return ""
}

// castHelp suggests the one cast that would make a call fit.
func castHelp(overloads []*signature, args []types.Operand) (help string) {
	least := unfit
	for _, s := range overloads {
		culprit, total := -1, 0
		for i := range args {
			if cost := s.costOf(i, &args[i]); cost == unfit && culprit < 0 {
				culprit = i
			} else {
				total += cost
			}
		}
		to, _ := s.paramFor(culprit, &args[culprit])
		if !isComplete(to) || isFutile(args[culprit].Type, to) || lambdaOf(&args[culprit]) != nil {
			continue
		}
		// Text, and a number with its fraction, lose the least.
		if !is(to, varchar) && (!is(to, double) || isInteger(args[culprit].Type)) {
			total += 1000 + targetCost(to.Kind())
		}
		if total < least {
			least, help = total, fmt.Sprintf("cast %s, as in CAST(… AS %s)", ordinal(culprit, len(args)), to)
		}
	}
	return help
}

func ordinal(i, count int) string {
	if count == 1 {
		return "it"
	}
	if names := []string{"first", "second", "third", "fourth"}; i < len(names) {
		return "the " + names[i]
	}
	return "argument " + strconv.Itoa(i+1)
}

// fewOverloads is how many are easy to read with their types.
const fewOverloads = 3

// listing shows the calls that exist, by the parameters' types or by their names.
func listing(overloads []*signature, withTypes bool) string {
	var calls []string
	for _, s := range overloads {
		if call := s.spell(withTypes); !slices.Contains(calls, call) {
			calls = append(calls, call)
		}
	}
	return "it takes " + diag.List(calls, "or")
}

func (s *signature) spell(withTypes bool) string {
	var params []string
	for _, p := range s.params {
		word := p.name
		if withTypes {
			word = p.pattern.String()
		}
		if p.optional {
			word = "[" + word + "]"
		}
		params = append(params, word)
	}
	if s.rest != nil || s.named != nil {
		params = append(params, "…")
	}
	return "(" + strings.Join(params, ", ") + ")"
}

// ambiguity explains a call that several overloads fit equally well.
func ambiguity(name string, tied []*signature, args []types.Operand) *types.Misfit {
	// It also takes its format first, which is hardly what text in that place was meant as.
	if name == "strftime" && !args[0].Literal && is(args[0].Type, varchar) {
		return refuse(&args[0], "cast it, as in CAST(… AS TIMESTAMP)", "`strftime` needs a date or a timestamp, and this is VARCHAR")
	}
	for i := range args {
		var options []string
		for _, s := range tied {
			if pattern, _ := s.paramFor(i, &args[i]); !slices.Contains(options, pattern.String()) {
				options = append(options, pattern.String())
			}
		}
		if len(options) > 1 {
			return refuse(&args[i], "cast it to the one that you mean, as in CAST(… AS "+likeliest(args[i].Text, options)+")",
				"`%s` cannot tell whether this is %s", name, diag.List(options, "or"))
		}
	}
	return nil
}

// likeliest picks the type that a string looks like.
func likeliest(text string, options []string) string {
	looks := []string{"TIMESTAMP", "DATE"}
	switch {
	case mayBeNumber(text):
		looks = []string{"DOUBLE", "BIGINT", "INTEGER"}
	case strings.ContainsAny(text, "dhmswy"):
		looks = []string{"INTERVAL"}
	case !strings.Contains(text, ":"):
		looks = []string{"DATE", "TIMESTAMP"}
	}
	if i := slices.IndexFunc(looks, func(name string) bool { return slices.Contains(options, name) }); i >= 0 {
		return looks[i]
	}
	return options[0]
}

// distinctTypes lists the types that some operands have, apart from NULL.
func distinctTypes(args []types.Operand) string {
	var names []string
	for _, arg := range args {
		if name := spell(arg.Type); name != "" && !is(arg.Type, null) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return diag.List(names, "and")
}
