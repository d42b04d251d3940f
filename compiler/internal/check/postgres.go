package check

import (
	"fmt"
	"slices"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// This file holds the rules that Postgres has and DuckDB lacks.

func (c *checker) onPostgres() bool { return c.Dialect.Has(dialect.PostgresGrammar) }

// checkAliases reports the relations that take a name which one to their left has. seen holds those.
func (c *checker) checkAliases(seen map[string]*relation, relations []*relation, at text.Span) {
	for _, r := range relations {
		if earlier := seen[r.name]; earlier != nil && r.name != "" && !areNamesakeTables(earlier, r) {
			c.report(diag.BadJoin, at, "two items of this `FROM` are named `"+r.name+"`", "give one of them an alias")
			c.misnamed++
		}
		seen[r.name] = r
	}
}

// areNamesakeTables reports whether two relations may be tables of one name in different schemas, which may stand together.
func areNamesakeTables(a, b *relation) bool {
	return a.read != nil && b.read != nil && a.read.Alias.Name.Name == "" && b.read.Alias.Name.Name == "" &&
		!slices.Equal(names(a.read.Parts), names(b.read.Parts))
}

// checkComparable reports a column whose values have to be compared and cannot be, as json's cannot.
func (c *checker) checkComparable(what string, columns ...Column) {
	if !c.onPostgres() {
		return
	}
	for _, column := range columns {
		if operand := (types.Operand{Type: column.Type}); c.types.Compare("=", operand, operand) != nil {
			help := "cast it to text"
			if column.Type.Kind() == "json" {
				help = "cast it to jsonb"
			}
			c.report(diag.Misfit, column.place, fmt.Sprintf("%s cannot compare `%s`, since %s has no `=`", what, column.Name, column.Type), help)
		}
	}
}

// checkDistinct holds ORDER BY to what DISTINCT leaves of the rows.
func (c *checker) checkDistinct(s *scope, orderBy []syntax.Expr) {
	on := s.body.DistinctOn
	if on == nil {
		c.checkComparable("`DISTINCT`", s.outputs.Columns...)
	}
	if orderBy == nil || s.outputs.Open || s.windows != nil {
		return
	}
	g := &grouper{checker: c, s: s}
	kept := map[shape]bool{}
	for _, key := range on {
		kept[g.sortKey(key)] = true
	}
	for i := 0; on == nil && i < len(s.items); i++ {
		kept[g.item(s.items[i], text.Span{})] = true
	}
	sorted := map[shape]bool{}
	for _, key := range orderBy {
		switch shape := g.sortKey(key); {
		case g.unsure:
		case kept[shape]:
			sorted[shape] = true
			continue
		case on == nil:
			c.report(diag.SortAgainstDistinct, key.Pos(), "`SELECT DISTINCT` can be ordered only by what it selects", "select this too, or use `GROUP BY`")
		case len(sorted) < len(kept):
			c.report(diag.SortAgainstDistinct, key.Pos(), "`ORDER BY` must start with the expressions of `DISTINCT ON`", "list those first")
		}
		return
	}
}

// sortKey returns the shape of a key of ORDER BY or DISTINCT ON, which may be an output's name or number.
func (g *grouper) sortKey(key syntax.Expr) shape {
	n, numbered := ordinal(key)
	if id, bare := bareName(key); bare {
		n = g.s.outputs.lookup(g.ref(id.Name)) + 1
	}
	if n >= 1 && n <= len(g.s.items) {
		return g.item(g.s.items[n-1], text.Span{})
	}
	g.unsure = g.unsure || numbered
	return g.shape(key)
}

// checkRecursion reports a recursive CTE that Postgres cannot iterate. output has the types that its two sides meet in.
func (c *checker) checkRecursion(entry *syntax.CTE, anchor, output *Schema) {
	var reads []*syntax.Table
	syntax.Walk(entry.Query, func(n syntax.Node) bool {
		if table, ok := n.(*syntax.Table); ok && table.CTE == entry {
			reads = append(reads, table)
		}
		return true
	})
	if len(reads) > 1 {
		c.report(diag.BadRecursion, reads[1].Span, "`"+entry.Name.Name+"` can read itself only once",
			"read it once in a `WITH` inside the recursive side, and use that")
		return
	}
	for i, first := range anchor.Columns {
		if overall := output.Columns[i]; first.Type.IsKnown() && overall.Type.IsKnown() && !first.Type.Equal(overall.Type) {
			c.report(diag.BadRecursion, first.place,
				fmt.Sprintf("column `%s` of `%s` starts as %s, and the recursion makes it %s", first.Name, entry.Name.Name, first.Type, overall.Type),
				"cast it here: `…::"+overall.Type.String()+"`")
		}
	}
}
