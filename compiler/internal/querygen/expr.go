package querygen

import "strings"

// term is an expression that is ready for use, such as a column.
type term struct {
	sql   string
	class class
}

// scope is what an expression may be made of.
type scope struct {
	terms []term
	// nesting is how many more levels of subquery it may hold.
	nesting int
}

// In a form, $w, $n, $t, $b, $d and $i each become an expression of a class,
// $x one of the class being made, and $y one of a class chosen for the whole form.
const holes = "wntbdi"

var (
	anyForms = []string{
		"coalesce($x, $x)", "nullif($x, $x)", "CASE WHEN $b THEN $x END", "CASE WHEN $b THEN $x ELSE $x END",
		"CASE $y WHEN $y THEN $x ELSE $x END", "greatest($x, $x)", "least($x, $x)",
	}
	forms = [classes][]string{
		whole:  {"($w + $w)", "($w - $w)", "($w * $w)", "(- $w)", "abs($w)", "length($t)", "($w % nullif($w, 0))", "CAST($w AS BIGINT)", "CAST($n AS INTEGER)"},
		number: {"($n + $n)", "($n - $w)", "($n * $w)", "($n / nullif($n, 0))", "floor($n)", "abs($n)", "round(CAST($n AS DECIMAL(12,3)), 1)", "extract(year FROM $d)", "CAST($w AS DOUBLE PRECISION)"},
		text:   {"($t || $t)", "upper($t)", "trim($t)", "substring($t, 1, 1)", "concat($t, $w)", "replace($t, 'a', $t)", "CAST($w AS TEXT)", "concat_ws('-', $t, $t)"},
		truth: {
			"($y = $y)", "($y < $y)", "($y <> $y)", "($y IS NULL)", "($y IS NOT NULL)", "($y IS DISTINCT FROM $y)", "($y IN ($y, $y))", "($y NOT IN ($y, $y))",
			"($y BETWEEN $y AND $y)", "($y NOT BETWEEN $y AND $y)", "($b AND $b)", "($b OR $b)", "(NOT $b)", "($b IS NOT TRUE)", "($t LIKE 'a%')",
		},
		day:     {"($d + 1)", "CAST($i AS DATE)"},
		instant: {"($i + INTERVAL '1 day')", "date_trunc('month', $i)", "CAST($d AS TIMESTAMP)"},
	}
	duckDBForms = [classes][]string{
		whole:  {"($w // $w)", "[$w, $w][2]", "{'a': $w}.a", "len([$y, $y])", "TRY_CAST($t AS INTEGER)", "year($d)"},
		number: {"($w / $w)", "list_sum([$w, $w])"},
		text:   {"if($b, $t, $t)", "split_part($t, 'a', 1)", "strftime($d, '%Y')", "list_transform([$t], lambda e: e || 'x')[1]"},
		truth:  {"($t ILIKE $t)", "list_contains([$w], $w)"},
	}
	aggregates = [classes][]string{
		whole: {"count(*)", "count($y)", "min($w)", "max($w)"}, number: {"sum($w)", "sum(CAST($n AS DECIMAL(12,2)))", "avg($w)", "min($n)"},
		text: {"min($t)", "max($t)"}, truth: {"bool_and($b)", "bool_or($b)"}, day: {"max($d)"}, instant: {"min($i)"},
	}
	frames = []string{"", "", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", " RANGE UNBOUNDED PRECEDING EXCLUDE GROUP", " GROUPS BETWEEN 2 PRECEDING AND 1 PRECEDING"}
)

// expr makes an expression of a class, no deeper than depth.
func (g *Generator) expr(s scope, c class, depth int) string {
	switch n := g.random.IntN(12); {
	case depth == 0 || n < 4:
		return g.leaf(s, c)
	case n == 4 && s.nesting > 0:
		return g.subquery(s, c)
	case n < 7 && c != truth:
		return g.fill(s, pick(g, anyForms), c, depth-1)
	case n == 7 && g.DuckDB && duckDBForms[c] != nil:
		return g.fill(s, pick(g, duckDBForms[c]), c, depth-1)
	}
	return g.fill(s, pick(g, forms[c]), c, depth-1)
}

func (g *Generator) leaf(s scope, c class) string {
	var fitting []string
	for _, t := range s.terms {
		if t.class == c || t.class == whole && c == number {
			fitting = append(fitting, t.sql)
		}
	}
	switch {
	case g.oneIn(30):
		return "CAST(NULL AS " + pick(g, typesOf[c]) + ")"
	case fitting != nil && !g.oneIn(6):
		return pick(g, fitting)
	case c == text:
		return "CAST(" + pick(g, valuesOf[c]) + " AS TEXT)" // Postgres gives a bare string no type
	}
	return pick(g, valuesOf[c])
}

func (g *Generator) fill(s scope, form string, made class, depth int) string {
	var sql strings.Builder
	chosen := g.classIn(s)
	for {
		before, after, found := strings.Cut(form, "$")
		if sql.WriteString(before); !found {
			return sql.String()
		}
		c := chosen
		if i := strings.IndexByte(holes, after[0]); i >= 0 {
			c = class(i)
		} else if after[0] == 'x' {
			c = made
		}
		sql.WriteString(g.expr(s, c, depth))
		form = after[1:]
	}
}

// classIn picks a class that the scope has a term of.
func (g *Generator) classIn(s scope) class {
	if len(s.terms) == 0 {
		return g.anyClass()
	}
	return pick(g, s.terms).class
}

// subquery makes a value of a query, which may refer to the scope around it.
func (g *Generator) subquery(outer scope, c class) string {
	table := g.table()
	own := scope{terms: table.terms()}
	both := scope{terms: append(table.terms(), outer.terms...), nesting: outer.nesting - 1}
	rest := " FROM " + table.sql + " WHERE " + g.expr(both, truth, 1) + ")"
	compared := pick(g, own.terms)
	switch {
	case c != truth:
		return "(SELECT " + g.fill(own, pick(g, aggregates[c]), c, 0) + rest
	case g.oneIn(2):
		return "(" + pick(g, []string{"", "NOT "}) + "EXISTS (SELECT 1" + rest + ")"
	}
	return "(" + g.leaf(outer, compared.class) + pick(g, []string{" IN", " NOT IN", " > ALL", " = ANY"}) + " (SELECT " + compared.sql + rest + ")"
}

func (g *Generator) aggregate(s scope) term {
	c, plain := g.classIn(s), scope{terms: s.terms}
	sql := g.fill(plain, pick(g, aggregates[c]), c, 1)
	if g.oneIn(5) {
		sql += " FILTER (WHERE " + g.expr(plain, truth, 1) + ")"
	}
	return term{sql, c}
}

// window makes a window call whose value does not depend on the order of ties.
func (g *Generator) window(s scope) term {
	call, over := g.aggregate(s), ""
	ranks := g.oneIn(3)
	if ranks {
		call = term{pick(g, []string{"rank()", "dense_rank()"}), whole}
	}
	if g.oneIn(2) {
		over = "PARTITION BY " + pick(g, s.terms).sql + " "
	}
	// A rank is always ordered: DuckDB 2.0.0 can crash on dense_rank() OVER ().
	if ranks || !g.oneIn(3) {
		over += "ORDER BY " + pick(g, s.terms).sql + pick(g, frames)
	}
	call.sql += " OVER (" + over + ")"
	return call
}
