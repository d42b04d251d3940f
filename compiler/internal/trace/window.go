package trace

import (
	"slices"
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
)

// Marker returns the first use of a marker below a node, bare or in a string, or nil.
func Marker(root syntax.Node, name string) (found syntax.Node) {
	syntax.Walk(root, func(n syntax.Node) bool {
		if found == nil && isMarker(n, name) {
			found = n
		}
		return found == nil
	})
	return found
}

func isMarker(n syntax.Node, name string) bool {
	switch n := n.(type) {
	case *syntax.Marker:
		return n.Name == "@"+name
	case *syntax.Literal:
		return n.Kind == syntax.String && strings.Contains(n.Value, "@"+name)
	}
	return false
}

// Unbounded returns the part of a query whose rows are certain not to be limited
// by a marker, or nil. column is the output that holds each row's time.
func Unbounded(query *syntax.Query, marker, column string) syntax.Node {
	w := window{marker: marker, bounded: map[*syntax.CTE]bool{}}
	return w.loose(query, dialect.Fold(column))
}

type window struct {
	marker  string
	bounded map[*syntax.CTE]bool
}

// loose is Unbounded. With no column, any output that holds the marker may be
// what a reader filters by, and so counts as a bound.
func (w window) loose(body syntax.Body, column string) syntax.Node {
	switch body := body.(type) {
	case *syntax.Query:
		return w.loose(body.Body, column)
	case *syntax.SetOperation:
		loose := w.loose(body.First, column)
		for _, branch := range body.Rest {
			// Later branches name their columns as they like.
			other := w.loose(branch.Body, "")
			if branch.Op == "union" && loose == nil || branch.Op == "intersect" && other == nil {
				loose = other
			}
		}
		return loose
	case *syntax.Select:
		makesTime := func(item syntax.Item) bool { return (column == "" || nameOf(item) == column) && w.mentions(item.X) }
		if slices.ContainsFunc(filters(body), w.limits) || w.from(body.From, body) || slices.ContainsFunc(body.Items, makesTime) {
			return nil
		}
	default:
		if w.mentions(body) {
			return nil
		}
	}
	return body
}

// filters lists the conditions that every row of a SELECT meets.
func filters(s *syntax.Select) []syntax.Expr {
	conditions := []syntax.Expr{s.Where, s.Having, s.Qualify}
	if join, ok := s.From.(*syntax.Join); ok {
		for _, step := range slices.Backward(join.Steps) {
			if step.Kind == syntax.Right || step.Kind == syntax.Full {
				break
			}
			if step.Kind == syntax.Inner || step.Kind == syntax.Semi {
				conditions = append(conditions, step.On)
			}
		}
	}
	return slices.DeleteFunc(conditions, func(x syntax.Expr) bool { return x == nil })
}

// terms splits a chain of one operator. It loops, as a chain may be very long.
func terms(x syntax.Expr, op string) (list []syntax.Expr) {
	for {
		chain, ok := x.(*syntax.Binary)
		if !ok || chain.Op != op {
			return append(list, x)
		}
		list, x = append(list, terms(chain.Right, op)...), chain.Left
	}
}

// limits reports whether a condition may keep out every row that the marker excludes.
func (w window) limits(condition syntax.Expr) bool {
	if chain, ok := condition.(*syntax.Binary); ok && chain.Op == "and" {
		return slices.ContainsFunc(terms(chain, "and"), w.limits)
	} else if ok && chain.Op == "or" {
		return !slices.ContainsFunc(terms(chain, "or"), func(x syntax.Expr) bool { return !w.limits(x) && admitsRows(x) })
	}
	return w.mentions(condition)
}

// admitsRows is false for a switch such as `'@var(full)' = 'yes'`, which tests no column and may be off.
func admitsRows(x syntax.Expr) (tests bool) {
	syntax.Walk(x, func(n syntax.Node) bool {
		_, isName := n.(*syntax.Name)
		tests = tests || isName
		return !tests
	})
	return tests
}

// mentions reports whether a node holds the marker, or reads a CTE that it bounds.
func (w window) mentions(root syntax.Node) (found bool) {
	syntax.Walk(root, func(n syntax.Node) bool {
		table, ok := n.(*syntax.Table)
		found = found || isMarker(n, w.marker) || ok && w.cte(table.CTE)
		return !found
	})
	return found
}

func (w window) cte(cte *syntax.CTE) bool {
	bounded, seen := w.bounded[cte]
	if !seen && cte != nil {
		w.bounded[cte] = false
		// A recursive series starts at one marker and stops at the other.
		bounded = w.loose(cte.Query, "") == nil || cte.Recursive && Marker(cte.Query, w.marker) != nil
		w.bounded[cte] = bounded
	}
	return bounded
}

func (w window) from(from syntax.From, in *syntax.Select) bool {
	switch from := from.(type) {
	case *syntax.Derived:
		return w.loose(from.Query, "") == nil
	case *syntax.Nested:
		return w.from(from.From, in)
	case *syntax.Join:
		bounded := w.from(from.First, in)
		for _, step := range from.Steps {
			left, right := bounded, w.from(step.Right, in)
			switch step.Kind {
			case syntax.Right:
				bounded = right
			case syntax.Full:
				bounded = left && right
			case syntax.Inner, syntax.Semi:
				bounded = left || right || w.limits(step.On)
			}
			// A later filter may drop the rows that an outer join adds.
			bounded = bounded || (left || right || w.limits(step.On)) && mayFilter(in, step)
		}
		return bounded
	}
	return w.mentions(from)
}

// mayFilter reports whether a SELECT's conditions could concern the optional side of an outer join.
func mayFilter(s *syntax.Select, step syntax.JoinStep) (may bool) {
	label := Label(step.Right)
	for _, condition := range filters(s) {
		syntax.Walk(condition, func(n syntax.Node) bool {
			if name, ok := n.(*syntax.Name); ok {
				may = may || len(name.Parts) != 2 || name.Parts[0].Key() == label || label == "" || step.Kind != syntax.Left
			}
			return !may
		})
	}
	return may
}

// Compared reports whether every value at the sites may have passed a comparison,
// or be a cast or truncation of one that has, or of a marker. It is then not NULL.
func (t *Tracer) Compared(sites []Site) bool {
	return sites != nil && !slices.ContainsFunc(sites, func(site Site) bool {
		if site.Unknown() || t.exhausted() {
			return site.Optional
		}
		if site.Optional || site.X == nil || site.In.GroupBy != nil && site.In.GroupBy.Sets {
			return true
		}
		switch x := instant(site.X).(type) {
		case *syntax.Marker:
			return false
		case *syntax.Literal:
			return x.Kind != syntax.String
		case *syntax.Name:
			return !compares(site, x) && !t.Compared(t.Resolve(x, site.In))
		}
		return true
	})
}

// instant strips the casts and truncations around a point in time.
func instant(x syntax.Expr) syntax.Expr {
	switch x := x.(type) {
	case *syntax.Cast:
		if !x.Try {
			return instant(x.X)
		}
	case *syntax.Call:
		switch function := x.Function.Key(); {
		case len(x.Args) == 1 && (function == "date" || function == "to_date"):
			return instant(x.Args[0].X)
		case len(x.Args) < 2:
		case function == "time_bucket", function == "date_bin", function == "timezone":
			return instant(x.Args[1].X)
		case strings.HasSuffix(function, "trunc"):
			if unit, ok := x.Args[0].X.(*syntax.Literal); ok && unit.Kind == syntax.String {
				return instant(x.Args[1].X)
			}
			return instant(x.Args[0].X) // BigQuery and Spark put the unit last
		}
	}
	return x
}

// compares reports whether a condition of the site's SELECT compares the name, or the site's own alias.
func compares(site Site, name *syntax.Name) bool {
	isIt := func(x syntax.Expr) bool {
		other, ok := instant(x).(*syntax.Name)
		if !ok {
			return false
		}
		n, m := len(name.Parts), len(other.Parts)
		return last(other) == last(name) && (n == 1 || m == 1 || name.Parts[n-2].Key() == other.Parts[m-2].Key()) ||
			m == 1 && slices.ContainsFunc(site.In.Items, func(item syntax.Item) bool { return item.X == site.X && item.Alias.Key() == last(other) })
	}
	for _, condition := range filters(site.In) {
		for _, term := range terms(condition, "and") {
			switch term := term.(type) {
			case *syntax.Binary:
				if slices.Contains([]string{"=", "<", "<=", ">", ">="}, term.Op) && (isIt(term.Left) || isIt(term.Right)) {
					return true
				}
			case *syntax.Predicate:
				if term.Op == "between" && isIt(term.X) {
					return true
				}
			}
		}
	}
	return false
}
