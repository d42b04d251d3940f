package syntax

import (
	"fmt"
	"slices"

	"rockygo/internal/text"
)

// breaks records that well-formed text breaks a rule which both engines check
// before they look at any table. What other warehouses check is not known.
func (p *parser) breaks(at text.Span, message, help string) {
	if p.dialect.Exact && p.err == nil {
		p.err = &Error{Span: at, Message: message, Help: help, Rule: true}
	}
}

func (p *parser) distinctCTEs(ctes []*CTE) {
	if len(ctes) < 2 {
		return
	}
	seen := make(map[string]bool, len(ctes))
	for _, cte := range ctes {
		if seen[p.key(cte.Name)] {
			p.breaks(cte.Name.Span, "the CTE `"+cte.Name.Name+"` is defined twice", "rename one of them")
		}
		seen[p.key(cte.Name)] = true
	}
}

func (p *parser) sameWidth(at text.Span, row, first []Expr) {
	if len(row) != len(first) {
		p.breaks(at, fmt.Sprintf("the rows of VALUES differ in width: this one has %d, and the first %d", len(row), len(first)),
			"give every row as many values, with NULL for a missing one")
	}
}

// distinctModifiers refuses a column that a star treats in two ways. Only RENAME may repeat itself.
func (p *parser) distinctModifiers(star *Star) {
	type mention struct {
		qualifier []Ident
		modifier  string
	}
	seen := map[string][]mention{}
	note := func(modifier string, parts []Ident) {
		column, qualifier := parts[len(parts)-1], parts[:len(parts)-1]
		for _, earlier := range seen[column.Key()] {
			sameTable := len(qualifier) == 0 || len(earlier.qualifier) == 0 ||
				slices.EqualFunc(qualifier, earlier.qualifier, func(a, b Ident) bool { return a.Key() == b.Key() })
			if sameTable {
				p.breaks(column.Span, "`"+column.Name+"` is already listed in "+earlier.modifier, "list a column once")
			}
		}
		if modifier != "RENAME" && len(seen[column.Key()]) < MaxDepth {
			seen[column.Key()] = append(seen[column.Key()], mention{qualifier, modifier})
		}
	}
	for _, name := range star.Exclude {
		note("EXCLUDE", name.Parts)
	}
	for _, item := range star.Replace {
		note("REPLACE", []Ident{item.Alias})
	}
	for _, item := range star.Rename {
		note("RENAME", item.X.(*Name).Parts)
	}
}

// resolveWindows checks the uses of named windows since a mark against a SELECT's WINDOW clause.
func (p *parser) resolveWindows(mark int, defined []*Window) {
	uses := p.windowUses[mark:]
	if p.windowUses = p.windowUses[:mark]; len(uses) == 0 && len(defined) < 2 {
		return
	}
	byName := make(map[string]*Window, len(defined))
	for _, window := range defined {
		if byName[p.key(window.Name)] != nil {
			p.breaks(window.Name.Span, "the window `"+window.Name.Name+"` is defined twice", "rename one of them")
		}
		byName[p.key(window.Name)] = window
	}
	for _, use := range uses {
		switch base, name := byName[p.key(use.Base)], "the window `"+use.Base.Name+"`"; {
		case base == nil:
			p.breaks(use.Base.Span, name+" is not defined", "define it in this SELECT: `WINDOW "+use.Base.In(p.src)+" AS (…)`")
		case use.Name.Name != "" && base.Name.Start >= use.Name.Start:
			p.breaks(use.Base.Span, name+" is not defined yet", "define it earlier in the WINDOW clause")
		case !use.extends:
			use.Framed = base.Framed
		case base.Framed:
			p.breaks(use.Base.Span, name+" has a frame, so it cannot be extended", "write `OVER "+use.Base.In(p.src)+"` without parentheses, or move its frame here")
		case use.OrderBy != nil && base.OrderBy != nil:
			p.breaks(use.Base.Span, name+" already has an ORDER BY", "order it in one place")
		case use.PartitionBy != nil && (base.PartitionBy != nil || p.postgres):
			p.breaks(use.Base.Span, name+" cannot be given another PARTITION BY", "partition it where it is defined")
		}
	}
}

// orderedSetRules holds WITHIN GROUP to the three aggregates that DuckDB has for it.
func (p *parser) orderedSetRules(call *Call) {
	direct, known := map[string]int{"percentile_cont": 1, "percentile_disc": 1, "mode": 0}[call.Function.Key()]
	switch name := "`" + call.Function.Name + "`"; {
	case !p.duckDB || call.Over != nil:
	case !known:
		p.breaks(call.Function.Span, name+" does not take WITHIN GROUP", "put ORDER BY after its last argument")
	case len(call.OrderBy) > 1:
		p.breaks(call.OrderBy[1].Pos(), "WITHIN GROUP takes one sort key", "remove the others")
	case len(call.Args) != direct:
		p.breaks(call.Function.Span, name+" has the wrong number of arguments before WITHIN GROUP", "a percentile takes its fraction, and `mode` nothing")
	}
}

func (p *parser) postgresCallRules(call *Call) {
	switch at := call.Function.Span; {
	case call.Over == nil:
	case call.Distinct:
		p.breaks(at, "Postgres has no DISTINCT in a window function", "aggregate in a subquery with GROUP BY, and join to it")
	case call.OrderBy != nil:
		p.breaks(at, "Postgres cannot order the arguments of a window function", "put ORDER BY inside OVER (…), or aggregate in a subquery")
	}
	if call.Function.Name == "count" && call.Args == nil && len(call.Qualifier) == 0 {
		p.breaks(call.Span, "`count` needs an argument on Postgres", "write `count(*)`")
	}
}
