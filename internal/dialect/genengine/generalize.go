package main

import (
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// unexplained is the result of a signature that no template accounts for.
const unexplained = "?"

type signature struct {
	result string
	params []string
}

// generalize turns observations into signatures. A place that does not decide the result takes anything.
func generalize(seen []observation) (found []signature) {
	deciding := decidingPlaces(seen)
	groups := grouped(seen, deciding)
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		found = append(found, signature{template(groups[key]), strings.Fields(key)})
	}
	for _, place := range slices.Backward(deciding) {
		found = merged(found, place)
	}
	return found
}

// decidingPlaces returns the fewest places whose kinds account for the most results.
func decidingPlaces(seen []observation) (best []int) {
	if seen == nil {
		return nil
	}
	count, fewest := len(seen[0].args), len(seen)+1
	for size := 0; size <= count; size++ {
		for set := range uint(1) << count {
			if bits.OnesCount(set) != size {
				continue
			}
			var places []int
			for place := range count {
				if set>>place&1 == 1 {
					places = append(places, place)
				}
			}
			left := 0
			for _, group := range grouped(seen, places) {
				if template(group) == unexplained {
					left += len(group)
				}
			}
			if left < fewest {
				best, fewest = places, left
			}
		}
	}
	return best
}

// grouped sorts observations by their parameters: the kind at each of some places, and * at the others.
func grouped(seen []observation, places []int) map[string][]observation {
	groups := map[string][]observation{}
	for _, o := range seen {
		params := slices.Repeat([]string{"*"}, len(o.args))
		for _, place := range places {
			params[place] = o.args[place].kind
		}
		key := strings.Join(params, " ")
		groups[key] = append(groups[key], o)
	}
	return groups
}

// template returns the plainest spelling that gives every result of a group.
func template(group []observation) string {
	candidates := templates(group[0])
	// The samples' constants are no engine's defaults, so a result that holds one has it from the call.
	slices.SortStableFunc(candidates, func(a, b string) int { return strings.Count(b, "text") - strings.Count(a, "text") })
	for _, candidate := range candidates {
		// One call cannot show that a result's parameters do not come from its arguments.
		unproven := len(group) == 1 && len(group[0].args) > 0 && strings.ContainsAny(group[0].result, "(<")
		if !unproven && !slices.ContainsFunc(group, func(o observation) bool { return filled(candidate, o) != o.result }) {
			return candidate
		}
	}
	return unexplained
}

// variables returns the name and value of all that a template may take from a call's arguments.
func variables(o observation) (pairs [][2]string) {
	for i, arg := range o.args {
		pairs = append(pairs, [2]string{"arg" + strconv.Itoa(i+1), arg.spelling})
	}
	for i, arg := range o.args {
		for _, name := range slices.Sorted(maps.Keys(arg.parts)) {
			pairs = append(pairs, [2]string{name + strconv.Itoa(i+1), arg.parts[name]})
		}
	}
	return pairs
}

// templates lists the spellings of one result with none, one or two of its parts as variables.
func templates(o observation) []string {
	list := []string{o.result}
	for start, round := 0, 0; round < 2; round++ {
		end := len(list)
		for _, spelling := range list[start:end] {
			for _, pair := range variables(o) {
				if replaced := replacePart(spelling, pair[1], pair[0]); !slices.Contains(list, replaced) {
					list = append(list, replaced)
				}
			}
		}
		start = end
	}
	return list
}

// replacePart replaces a text where it is a whole type or parameter.
func replacePart(spelling, part, name string) string {
	var out strings.Builder
	for at := 0; at < len(spelling); at++ {
		end := at + len(part)
		if strings.HasPrefix(spelling[at:], part) && (at == 0 || strings.IndexByte("(<,: ", spelling[at-1]) >= 0) &&
			(end == len(spelling) || strings.IndexByte(")>,", spelling[end]) >= 0) {
			out.WriteString(name)
			at = end - 1
		} else {
			out.WriteByte(spelling[at])
		}
	}
	return out.String()
}

var variable = regexp.MustCompile(`\b(arg|element|key|value|width|scale|zone|text)\d\b`)

func filled(template string, o observation) string {
	return variable.ReplaceAllStringFunc(template, func(name string) string {
		arg := o.args[name[len(name)-1]-'1']
		if name = name[:len(name)-1]; name == "arg" {
			return arg.spelling
		}
		return arg.parts[name]
	})
}

// merged joins the signatures that differ in one place alone, as "a|b".
func merged(list []signature, place int) (joined []signature) {
	for _, s := range list {
		i := slices.IndexFunc(joined, func(other signature) bool {
			return other.result == s.result && slices.Equal(other.params[:place], s.params[:place]) && slices.Equal(other.params[place+1:], s.params[place+1:])
		})
		if i < 0 {
			joined = append(joined, s)
		} else {
			joined[i].params[place] += "|" + s.params[place]
		}
	}
	return joined
}
