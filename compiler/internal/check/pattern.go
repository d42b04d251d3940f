package check

import (
	"regexp"
	"slices"
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
)

// truth is the answer of a test on a column's name.
type truth uint8

const (
	no truth = iota
	undecided
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

func (t truth) unless(negated bool) truth {
	if negated {
		return yes - t
	}
	return t
}

// matches applies LIKE, ILIKE, GLOB or SIMILAR TO with a literal pattern to a name.
func matches(x *syntax.Binary, name string) truth {
	literal, ok := x.Right.(*syntax.Literal)
	if !ok || literal.Kind != syntax.String || x.Op == "glob" && strings.ContainsAny(literal.Value, `[\`) {
		return undecided
	}
	pattern := regexp.QuoteMeta(literal.Value)
	switch x.Op {
	case "like":
		pattern = strings.NewReplacer("%", ".*", "_", ".").Replace(pattern)
	case "ilike":
		pattern = "(?i)" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern)
	case "glob":
		pattern = strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(pattern)
	default:
		pattern = literal.Value
	}
	whole, err := regexp.Compile("^(?s:" + pattern + ")$")
	if err != nil {
		return undecided
	}
	return truthOf(whole.MatchString(name)).unless(x.Not)
}

// nameTest evaluates the body of COLUMNS(lambda c: …) for one name.
type nameTest struct{ param, name string }

// maxTestLength keeps the evaluation's recursion shallow.
const maxTestLength = 10_000

func (t nameTest) holds(x syntax.Expr) truth {
	if x.Pos().End-x.Pos().Start > maxTestLength {
		return undecided
	}
	switch x := x.(type) {
	case *syntax.Unary:
		if x.Op == "not" {
			return t.holds(x.X).unless(true)
		}
	case *syntax.Binary:
		return t.binary(x)
	case *syntax.Predicate:
		if texts, ok := t.texts(append([]syntax.Expr{x.X}, x.Operands...)...); ok && x.Op == "in" && len(texts) > 1 && x.End > x.Operands[0].Pos().End {
			return truthOf(slices.Contains(texts[1:], texts[0])).unless(x.Not)
		}
	case *syntax.Call:
		test := map[string]func(string, string) bool{
			"starts_with": strings.HasPrefix, "prefix": strings.HasPrefix, "contains": strings.Contains,
			"ends_with": strings.HasSuffix, "suffix": strings.HasSuffix,
		}[x.Function.Key()]
		if texts, ok := t.texts(callOperands(x)...); ok && test != nil && len(texts) == 2 {
			return truthOf(test(texts[0], texts[1]))
		}
	}
	return undecided
}

func (t nameTest) binary(x *syntax.Binary) truth {
	switch x.Op {
	case "and":
		return min(t.holds(x.Left), t.holds(x.Right))
	case "or":
		return max(t.holds(x.Left), t.holds(x.Right))
	}
	switch texts, ok := t.texts(x.Left, x.Right); {
	case ok && isMatch(x.Op):
		return matches(x, texts[0])
	case ok && isOneOf(x.Op, "=", "==", "<>", "!="):
		return truthOf(texts[0] == texts[1]).unless(x.Op[0] != '=')
	}
	return undecided
}

// texts evaluates strings, the parameter, and lower() of those.
func (t nameTest) texts(list ...syntax.Expr) (texts []string, ok bool) {
	for _, x := range list {
		literal, _ := x.(*syntax.Literal)
		call, _ := x.(*syntax.Call)
		switch id, bare := bareName(x); {
		case literal != nil && literal.Kind == syntax.String:
			texts = append(texts, literal.Value)
		case bare && id.Key() == t.param:
			texts = append(texts, t.name)
		case call != nil && call.Function.Key() == "lower":
			inner, ok := t.texts(callOperands(call)...)
			if !ok || len(inner) != 1 || !dialect.IsPlain(inner[0]) {
				return nil, false
			}
			texts = append(texts, dialect.Fold(inner[0]))
		default:
			return nil, false
		}
	}
	return texts, len(texts) > 0
}

// callOperands returns a call's arguments, after its receiver if it is written x.f().
func callOperands(call *syntax.Call) (list []syntax.Expr) {
	if len(call.Qualifier) > 0 {
		list = append(list, &syntax.Name{Parts: call.Qualifier})
	}
	for _, arg := range call.Args {
		list = append(list, arg.X)
	}
	return list
}
