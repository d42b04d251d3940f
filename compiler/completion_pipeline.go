package compiler

import (
	"context"
	"slices"

	"rockygo/compiler/internal/check"
	"rockygo/compiler/internal/dsl"
	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
)

const stepKeywords = "where, derive, group, select, join, left join, right join, full join, cross join, sort, take, distinct, replicate, from, let"

// pipeline completes in a .rocky model.
func (c *completer) pipeline(ctx context.Context) error {
	probe := dsl.ProbeName(c.expand(c.model, c.draft("", "")).Text, c.model.Def.Body.Start, c.dialect, placeholder)
	switch probe.Want {
	case dsl.WantNothing:
		c.keywords(pipelineKeywords(c.tokens, c.tokens.Before(c.word.Start)))
	case dsl.WantTable:
		c.tables(probe.Qualifier, probe.Lets)
	default:
		return c.reach(ctx, c.model, syntax.Parse(probe.SQL, 0, c.dialect), func(r *check.Reach) { c.inPipeline(r, probe) })
	}
	return nil
}

func (c *completer) inPipeline(r *check.Reach, probe dsl.Probe) {
	columns := r.Columns()
	switch named, _ := r.Outputs(); {
	case len(r.Parts) > 1:
		c.columns(r.Members())
	case probe.Want == dsl.WantKey:
		c.columns(sharedColumns(columns, probe.First, probe.Joined))
	case probe.Want == dsl.WantJoined:
		c.columns(slices.DeleteFunc(columns, func(column check.Visible) bool { return column.Relation != probe.Joined }))
	case probe.Grouped:
		c.columns(named)
	default:
		c.columns(named) // first, since a derived name hides a column
		c.columns(columns)
		c.relations(r)
	}
	if probe.Want == dsl.WantValue && len(r.Parts) == 1 {
		c.functions(false)
		c.keywords("not, match, null, true, false")
	}
}

// sharedColumns returns the columns of one relation whose names another has too.
func sharedColumns(columns []check.Visible, left, right string) (shared []check.Visible) {
	inRight := map[string]bool{}
	for _, column := range columns {
		if column.Relation == right {
			inRight[dialect.Fold(column.Name)] = true
		}
	}
	for _, column := range columns {
		if column.Qualified = false; column.Relation == left && inRight[dialect.Fold(column.Name)] {
			shared = append(shared, column)
		}
	}
	return shared
}

// pipelineKeywords returns those that may follow token i, where no name may.
func pipelineKeywords(tokens syntax.Tokens, i int) string {
	previous, open := tokens.At(i), tokens.Enclosing(i)
	switch around, word := tokens.At(open).Word, previous.Word; {
	case i < 0:
		return "from, let"
	case word == "=" && around == "let":
		return "from"
	case word == "is":
		return "null, not null"
	case word == "not":
		return "null"
	case slices.Contains([]string{"left", "right", "full", "cross"}, word):
		return "join"
	case word == "let", word == "as", word == "take", around == "let":
		return ""
	case word == "rows", word == "range", word == "..":
		return "unbounded, current"
	case around == "(" && tokens.At(open-1).Word == "over":
		return "partition, sort, rows, range"
	case word == "{" && isJoinStep(tokens.At(tokens.Enclosing(open-1))):
		return "keep"
	case word == "{", word == ",":
		return ""
	case around == "{", around == "(":
		return "and, or, is null, is not null, over"
	case around == "where":
		return stepKeywords + ", and, or, is null, is not null"
	case around == "sort":
		return "asc, desc, " + stepKeywords
	case around == "from":
		return stepKeywords + ", as"
	case isJoinStep(tokens.At(open)) && word != "}":
		return "on, as, " + stepKeywords
	}
	return stepKeywords
}

func isJoinStep(first syntax.Token) bool {
	return first.Clause && (first.Word == "join" || !dsl.IsKeyword(first.Word))
}
