package compiler

import (
	"slices"
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
)

// spot is the placeholder among the tokens of a draft.
type spot struct {
	tokens  syntax.Tokens
	index   int
	dialect *dialect.Dialect
}

func (s spot) token(ahead int) syntax.Token { return s.tokens.At(s.index + ahead) }

// followsOperand reports whether a whole expression or relation stands just before.
func (s spot) followsOperand() bool {
	switch t := s.token(-1); t.Kind {
	case syntax.KeywordToken:
		return slices.Contains([]string{"end", "null", "true", "false", "asc", "desc", "first", "last", "day", "month", "year"}, t.Word)
	case syntax.PunctuationToken:
		return t.Closes() && s.tokens.At(t.Partner-2).Keyword() != "distinct"
	case syntax.OperatorToken:
		before := s.token(-2)
		return t.Word == "*" && (before.Word == "," || before.Word == "." || before.Keyword() == "select" || before.Keyword() == "distinct")
	}
	return true
}

// clause returns the first word of the clause, "join" in any join, or else the bracket around the spot.
func (s spot) clause() string {
	switch t := s.tokens.At(s.tokens.Enclosing(s.index - 1)); t.Word {
	case "inner", "left", "right", "full", "cross", "natural", "asof", "positional", "semi", "anti":
		return "join"
	default:
		return t.Word
	}
}

// successors holds the only words that can follow some keywords.
var successors = map[string]string{
	"group": "by", "order": "by", "partition": "by", "nulls": "first, last",
	"left": "join, outer join", "right": "join, outer join", "full": "join, outer join",
	"inner": "join", "cross": "join", "outer": "join", "natural": "join, left join", "asof": "join, left join", "semi": "join", "anti": "join",
	"is":    "null, not null, true, false, distinct from, not distinct from",
	"union": "all, select", "except": "all, select", "intersect": "all, select",
	"with": "recursive", "recursive": "", "as": "", "limit": "", "offset": "",
	"rows": frameStart, "range": frameStart, "groups": frameStart, "unbounded": "preceding, following",
}

const (
	frameStart       = "between, between unbounded preceding and current row, unbounded preceding, current row"
	operatorKeywords = "and, or, is null, is not null, in, not in, between, like, ilike, not like, is distinct from"
	joinKeywords     = "join, left join, inner join, full join, right join, cross join"
)

// clauseOrder lists the clauses after the select list, by their first word.
var clauseOrder = [][2]string{
	{"from", "from"}, {"where", "where"}, {"group", "group by"}, {"having", "having"}, {"window", "window"},
	{"qualify", "qualify"}, {"order", "order by"}, {"limit", "limit"}, {"offset", "offset"},
}

// keywords returns the phrases that may stand at the spot other than those that start
// an expression. only is true if no name may.
func (s spot) keywords() (phrases string, only bool) {
	previous, clause := s.token(-1), s.clause()
	next, fixed := successors[previous.Keyword()]
	switch opener := s.tokens.At(s.tokens.Enclosing(s.index-1) - 1).Keyword(); {
	case previous.Keyword() == "as" && s.inStarList():
		return "", false
	case fixed:
		return next, true
	case previous.Keyword() == "not" && s.token(-2).Keyword() == "is":
		return "null, true, false, distinct from", true
	case previous.Keyword() == "not" && spot{s.tokens, s.index - 1, s.dialect}.followsOperand():
		return "in, between, like, ilike", true
	case clause == "(" && opener == "filter":
		if previous.Word == "(" {
			return "where", true
		}
	case previous.Word == "(" && opener == "over":
		return "partition by, order by, rows between", true
	case previous.Word == "(" && opener == "extract":
		return "year, quarter, month, week, day, hour, minute, second, dow, doy, epoch", true
	case clause == "", clause == "union", clause == "except", clause == "intersect",
		previous.Word == "(" && slices.Contains([]string{"as", "materialized", "exists"}, opener):
		return "select, with, values" + s.duckDB(", from"), true
	case previous.Word == "(" && (opener == "from" || opener == "join"):
		return "select", false
	case clause == "with" && previous.Word == ")":
		return "select" + s.duckDB(", from"), true
	case clause == "with" && previous.Word != ",":
		return "as", true
	}
	if !s.followsOperand() {
		return "", false
	}
	return s.continuations(clause), clause != "select" && clause != "group" && clause != "order"
}

// inStarList reports whether the spot is in the parentheses of a star's REPLACE.
func (s spot) inStarList() bool {
	return s.tokens.At(s.tokens.Enclosing(s.index-1)-1).Keyword() == "replace"
}

// duckDB returns words that Postgres lacks, unless that is the warehouse.
func (s spot) duckDB(words string) string {
	if s.dialect.Has(dialect.PostgresGrammar) {
		return ""
	}
	return words
}

// continuations returns what may follow a whole expression or relation in a clause.
func (s spot) continuations(clause string) string {
	open := s.tokens.Enclosing(s.index - 1)
	own := operatorKeywords
	switch owner := s.tokens.At(open - 1).Keyword(); {
	case s.inCase(open):
		return "then, when, else, end, " + operatorKeywords
	case clause == "(" && (owner == "cast" || owner == "try_cast"):
		return "as"
	case clause == "partition":
		return "order by, rows between"
	case clause == "order" && s.inWindow(open):
		return "asc, desc, nulls first, nulls last, rows between, range between"
	case clause == "rows", clause == "range", clause == "groups":
		return "preceding, following, and"
	case s.tokens.At(open).Opens():
		return operatorKeywords + ", order by"
	case clause == "select" && s.token(-1).Word == "*":
		own = s.duckDB("exclude, replace, rename")
	case clause == "select" && s.token(-1).Word == ")":
		own = "as, over, filter, within group"
	case clause == "select":
		own = "as"
	case clause == "from":
		own = "as, " + joinKeywords + s.duckDB(", asof join, semi join, anti join")
	case clause == "join" && !s.since(open, "on") && !s.since(open, "using"):
		own, clause = "on, using, as, "+joinKeywords, "from"
	case clause == "join":
		own, clause = joinKeywords+", "+operatorKeywords, "from"
	case clause == "order":
		own = "asc, desc, nulls first, nulls last"
	case clause == "group", clause == "limit", clause == "window":
		own = ""
	}
	for _, later := range clauseOrder[1+slices.IndexFunc(clauseOrder, func(c [2]string) bool { return c[0] == clause }):] {
		if later[0] != "qualify" || s.duckDB("qualify") != "" {
			own += ", " + later[1]
		}
	}
	return own + ", union all, union, except, intersect"
}

// outermost returns the keywords between the token at open and the spot that are in no further brackets.
func (s spot) outermost(open int) (words []string) {
	for i := open + 1; i < s.index; i = max(i, s.tokens[i].Partner) + 1 {
		words = append(words, s.tokens[i].Keyword())
	}
	return words
}

func (s spot) since(open int, word string) bool { return slices.Contains(s.outermost(open), word) }

func (s spot) inCase(open int) bool {
	words := " " + strings.Join(s.outermost(open), "  ") + " "
	return strings.Count(words, " case ") > strings.Count(words, " end ")
}

// inWindow reports whether the clause that starts at token i is a window's.
func (s spot) inWindow(i int) bool {
	before := s.tokens.Enclosing(i - 1)
	return s.tokens.At(before).Word == "partition" || before == i-1 && s.tokens.At(before).Word == "("
}

// operandKeywords returns those that can start an expression at the spot.
func (s spot) operandKeywords() string {
	phrases := "case, cast, not, exists, null, true, false, interval, extract, current_date, current_timestamp" + s.duckDB(", try_cast")
	switch previous := s.token(-1); {
	case previous.Keyword() == "select":
		return "distinct, " + phrases
	case previous.Keyword() == "case":
		return "when, " + phrases
	case previous.Word == "(":
		return "select, distinct, " + phrases
	case previous.Keyword() == "by" && s.token(-2).Word == "group":
		return s.duckDB("all, ") + "rollup, cube, grouping sets, " + phrases
	case previous.Word == "," && s.clause() == "select":
		return phrases + s.duckDB(", from")
	}
	return phrases
}
