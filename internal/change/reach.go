package change

import (
	"cmp"
	"context"
	"slices"

	"rockygo/compiler"
)

// Reach follows the effects of a report downstream.
type Reach struct {
	// next holds, for each graph of the head, the effects that each one reaches directly.
	next map[*compiler.Snapshot]map[compiler.ColumnRef][]compiler.ColumnRef
}

// Reach indexes the report's effects.
func (r *Report) Reach() *Reach {
	x := &Reach{map[*compiler.Snapshot]map[compiler.ColumnRef][]compiler.ColumnRef{}}
	for _, m := range r.Models {
		if x.next[m.head] == nil {
			x.next[m.head] = map[compiler.ColumnRef][]compiler.ColumnRef{}
		}
		for _, e := range m.Effects {
			for _, from := range e.From {
				x.next[m.head][from] = append(x.next[m.head][from], e.ColumnRef)
			}
		}
	}
	return x
}

// From returns what a model's column reaches in other models, sorted: the columns
// that take its values, and the models whose rows it decides. No column means the model's rows.
func (x *Reach) From(ctx context.Context, m *Model, column string) (columns []compiler.ColumnRef, rows []string, err error) {
	start := compiler.ColumnRef{Table: m.Name, Column: column}
	found := []compiler.ColumnRef{start}
	// What is new at both ends has no effect between them.
	isNew := func(e compiler.Effect) bool { return e.Column == column && slices.Contains(e.Causes, compiler.Added) }
	if column != "" && slices.ContainsFunc(m.Effects, isNew) {
		edges, err := m.head.TraceDownstream(ctx, start)
		if err != nil {
			return nil, nil, err
		}
		for _, edge := range edges {
			found = append(found, edge.To)
		}
	}
	seen := map[compiler.ColumnRef]bool{}
	for i := 0; i < len(found); i++ {
		at := found[i]
		if seen[at] {
			continue
		}
		seen[at], found = true, append(found, x.next[m.head][at]...)
		if at.Table != m.Name && at.Column == "" {
			rows = append(rows, at.Table)
		} else if at.Table != m.Name {
			columns = append(columns, at)
		}
	}
	slices.SortFunc(columns, func(a, b compiler.ColumnRef) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Column, b.Column))
	})
	slices.Sort(rows)
	return columns, rows, nil
}
