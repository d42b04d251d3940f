package check

import (
	"slices"
	"strings"

	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// Equation is two columns that a join might match.
type Equation struct{ Left, Right Visible }

// JoinConditions returns the likely conditions of the join whose ON holds the word, the
// likeliest first: one table's id against a column named after that table, then keys of
// one name, then all of those at once, then any other columns of one name.
func (r *Reach) JoinConditions() [][]Equation {
	if r.scope == nil || r.scope.clause != inOn || len(r.scope.relations) < 2 {
		return nil
	}
	last := len(r.scope.relations) - 1
	right := r.scope.relations[last]
	var references, keys, others [][]Equation
	for _, left := range r.scope.relations[:last] {
		var shared []Equation
		for _, e := range r.equations(left, right) {
			switch key := e.Left.key; {
			case key != e.Right.key:
				references = append(references, []Equation{e})
			case looksLikeKey(key):
				keys, shared = append(keys, []Equation{e}), append(shared, e)
			default:
				others = append(others, []Equation{e})
			}
		}
		if len(shared) > 1 {
			keys = append(keys, shared)
		}
	}
	return slices.Concat(references, keys, others)
}

// equations pairs the columns of two relations that go together by name, and whose types can meet.
func (r *Reach) equations(left, right *relation) (list []Equation) {
	if left.name == "" || right.name == "" {
		return nil
	}
	lefts, rights := left.visible(), right.visible()
	add := func(i, j int) {
		if i < 0 || j < 0 {
			return
		}
		if _, misfit := r.checker.types.Common(types.Operand{Type: lefts[i].Type}, types.Operand{Type: rights[j].Type}); misfit == nil {
			list = append(list, Equation{lefts[i], rights[j]})
		}
	}
	for i, column := range lefts {
		if add(i, right.schema.find(column.key)); refersTo(column.key, right) {
			add(i, right.schema.find("id"))
		}
	}
	for j, column := range rights {
		if refersTo(column.key, left) {
			add(left.schema.find("id"), j)
		}
	}
	return list
}

func looksLikeKey(name string) bool {
	return slices.ContainsFunc([]string{"_id", "_key", "_code", "_sk", "_uuid"}, func(suffix string) bool { return strings.HasSuffix("_"+name, suffix) })
}

// refersTo reports whether a column is named after a table, as home_port_id is after stg_ports.
func refersTo(column string, table *relation) bool {
	stem, isID := strings.CutSuffix(column, "_id")
	if !isID {
		return false
	}
	stem = stem[strings.LastIndexByte(stem, '_')+1:]
	name := dialect.Fold(table.origin)
	name = name[strings.LastIndexByte(name, '_')+1:]
	return name == stem || name == stem+"s" || name == stem+"es" || name == strings.TrimSuffix(stem, "y")+"ies"
}
