package compiler

import (
	"context"
	"slices"
	"strings"
)

// Edge says that a model's column depends on another column. To.Column is "" if
// it is the model's rows that depend on it.
type Edge struct {
	From Dependency
	To   ColumnRef
}

// Edges lists everything that a model's columns and rows depend on.
func (l *Lineage) Edges(model string) (edges []Edge) {
	for _, column := range l.Columns {
		edges = appendEdges(edges, column.From, ColumnRef{Table: model, Column: column.Name})
	}
	return appendEdges(edges, l.Rows, ColumnRef{Table: model})
}

func appendEdges(edges []Edge, from []Dependency, to ColumnRef) []Edge {
	for _, d := range from {
		edges = append(edges, Edge{d, to})
	}
	return edges
}

// TraceUpstream follows a model's column back to the columns of the sources,
// nearest first. Only values are followed: an edge in another role is listed, and ends there.
func (s *Snapshot) TraceUpstream(ctx context.Context, start ColumnRef) ([]Edge, error) {
	rowsListed := map[string]bool{}
	return follow(start, func(at ColumnRef) (edges []Edge, err error) {
		if at.External {
			return nil, nil
		}
		lineage, err := s.Lineage(ctx, s.Model(at.Table))
		if err != nil {
			return nil, err
		}
		column, _ := lineage.Column(at.Column)
		if edges = appendEdges(nil, column.From, at); !rowsListed[at.Table] {
			edges, rowsListed[at.Table] = appendEdges(edges, lineage.Rows, ColumnRef{Table: at.Table}), true
		}
		return edges, nil
	}, func(e Edge) ColumnRef { return e.From.ColumnRef })
}

// TraceDownstream follows a column of a model or a source to all that is made
// from it, nearest first. As in TraceUpstream, only values are followed.
func (s *Snapshot) TraceDownstream(ctx context.Context, start ColumnRef) ([]Edge, error) {
	readers := s.readerIndex()
	return follow(start, func(at ColumnRef) (edges []Edge, err error) {
		for _, reader := range readers[at.table()] {
			lineage, err := s.Lineage(ctx, reader)
			if err != nil {
				return nil, err
			}
			edges = append(edges, lineage.edgesFrom(at, reader.Name)...)
		}
		return edges, nil
	}, func(e Edge) ColumnRef { return e.To })
}

// follow walks breadth first along the edges that carry values.
func follow(start ColumnRef, edgesAt func(ColumnRef) ([]Edge, error), next func(Edge) ColumnRef) (all []Edge, _ error) {
	seen := map[ColumnRef]bool{start: true}
	for pending := []ColumnRef{start}; len(pending) > 0; pending = pending[1:] {
		edges, err := edgesAt(pending[0])
		if err != nil {
			return nil, err
		}
		for _, edge := range edges {
			if to := next(edge); edge.From.Role == ValueRole && !seen[to] {
				seen[to], pending = true, append(pending, to)
			}
		}
		all = append(all, edges...)
	}
	return all, nil
}

// edgesFrom returns the edges that one input column is part of.
func (l *Lineage) edgesFrom(source ColumnRef, model string) (edges []Edge) {
	for _, edge := range l.Edges(model) {
		if !edge.From.covers(source) {
			continue
		}
		if edge.To.Column == AnyColumn && edge.From.passesOn() {
			edge.To.Column = source.Column
		}
		edge.From.ColumnRef = source
		edges = append(edges, edge)
	}
	return edges
}

// table identifies the column's table, whatever the case of an external one.
func (c ColumnRef) table() ColumnRef {
	if c.Column = ""; c.External {
		c.Table = strings.ToLower(c.Table)
	}
	return c
}

// covers reports whether the reference is, or may stand for, a column.
func (c ColumnRef) covers(column ColumnRef) bool {
	return c.table() == column.table() && (c.Column == AnyColumn || strings.EqualFold(c.Column, column.Column))
}

// readerIndex lists the readers of each model and external table.
func (s *Snapshot) readerIndex() map[ColumnRef][]*Model {
	readers := map[ColumnRef][]*Model{}
	for _, m := range s.models {
		for _, name := range m.Upstream {
			key := ColumnRef{Table: name}
			readers[key] = append(readers[key], m)
		}
		for _, name := range m.External {
			if key := (ColumnRef{Table: name.String(), External: true}).table(); !slices.Contains(readers[key], m) {
				readers[key] = append(readers[key], m)
			}
		}
	}
	return readers
}
