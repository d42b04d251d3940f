package lsp

import (
	"context"
	"slices"
	"strings"

	"rockygo/compiler"
)

const (
	defaultDepth = 2
	defaultNodes = 60
	maxNodes     = 2000
)

// vertex is a model or a source in a tree's graph.
type vertex struct {
	id                   string
	model                *compiler.Model // nil for a source
	source               compiler.TableName
	upstream, downstream []*vertex
}

// graphOf links a project's models and sources in both directions, by id.
func graphOf(compiled *compiler.Snapshot) map[string]*vertex {
	graph := make(map[string]*vertex, len(compiled.Models()))
	at := func(id string) *vertex {
		if graph[id] == nil {
			graph[id] = &vertex{id: id}
		}
		return graph[id]
	}
	link := func(from, to *vertex) {
		if n := len(from.downstream); n == 0 || from.downstream[n-1] != to {
			from.downstream, to.upstream = append(from.downstream, to), append(to.upstream, from)
		}
	}
	for _, m := range compiled.Models() {
		reader := at(nodeID(m.Name, false))
		if reader.model != nil {
			continue // a duplicate, which has its diagnostic
		}
		reader.model = m
		for _, name := range m.Upstream {
			link(at(nodeID(name, false)), reader)
		}
		for _, name := range m.External {
			source := at(nodeID(name.String(), true))
			source.source = name
			link(source, reader)
		}
	}
	return graph
}

// focus finds the vertex that a request is about, or nil.
func (s *snapshot) focus(about subject) (*vertex, *tree) {
	if m, ok := s.model(about); ok {
		return graphOf(m.tree.compiled)[nodeID(m.Name, false)], m.tree
	}
	if strings.HasPrefix(about.Node, sourceKind+":") {
		for _, t := range s.treesAround(about.TextDocument.URI) {
			if source := graphOf(t.compiled)[about.Node]; source != nil {
				return source, t
			}
		}
	}
	return nil, nil
}

type modelLineageParams struct {
	subject
	Upstream   *int `json:"upstream"`
	Downstream *int `json:"downstream"`
	Limit      *int `json:"limit"`
}

func orDefault(given *int, usual int) int {
	if given == nil {
		return usual
	}
	return *given
}

// neighbourhood returns the vertices nearest to a focus, with their distances:
// negative upstream. The two directions take turns, so that a thousand readers
// cannot crowd out the inputs.
func neighbourhood(focus *vertex, up, down, limit int) (nearest []*vertex, distance map[*vertex]int) {
	nearest, distance = []*vertex{focus}, map[*vertex]int{focus: 0}
	sides := [2][]*vertex{{focus}, {focus}}
	for depth := 1; len(sides[0])+len(sides[1]) > 0 && len(nearest) < limit; depth++ {
		var next [2][]*vertex
		for _, v := range sides[0] {
			if depth <= up {
				next[0] = append(next[0], v.upstream...)
			}
		}
		for _, v := range sides[1] {
			if depth <= down {
				next[1] = append(next[1], v.downstream...)
			}
		}
		sides = [2][]*vertex{}
		for i := 0; i < max(len(next[0]), len(next[1])); i++ {
			for side, sign := range [2]int{-1, 1} {
				if i >= len(next[side]) || len(nearest) == limit {
					continue
				}
				v := next[side][i]
				if _, seen := distance[v]; !seen {
					nearest, distance[v], sides[side] = append(nearest, v), sign*depth, append(sides[side], v)
				}
			}
		}
	}
	return nearest, distance
}

type modelGraph struct {
	Focus string      `json:"focus"`
	Nodes []graphNode `json:"nodes"`
	Edges []graphEdge `json:"edges"`
}

type graphNode struct {
	tableWithColumns
	Distance         int `json:"distance"`
	HiddenUpstream   int `json:"hiddenUpstream"`
	HiddenDownstream int `json:"hiddenDownstream"`
}

type graphEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func modelLineage(ctx context.Context, snap *snapshot, params *modelLineageParams) (*modelGraph, error) {
	focus, t := snap.focus(params.subject)
	if focus == nil {
		return nil, nil
	}
	nearest, distance := neighbourhood(focus, orDefault(params.Upstream, defaultDepth), orDefault(params.Downstream, defaultDepth),
		min(orDefault(params.Limit, defaultNodes), maxNodes))
	shown := func(list []*vertex) []*vertex {
		return slices.DeleteFunc(slices.Clone(list), func(v *vertex) bool { _, ok := distance[v]; return !ok })
	}
	graph := &modelGraph{Focus: focus.id}
	for _, v := range nearest {
		inputs, readers := shown(v.upstream), shown(v.downstream)
		var table *tableWithColumns
		var err error
		if v.model != nil {
			table, err = snap.modelWithColumns(ctx, openModel{v.model, t})
		} else {
			table, err = sourceWithColumns(ctx, t.compiled, v, readers)
		}
		if err != nil {
			return nil, err
		}
		graph.Nodes = append(graph.Nodes, graphNode{*table, distance[v], len(v.upstream) - len(inputs), len(v.downstream) - len(readers)})
		for _, input := range inputs {
			graph.Edges = append(graph.Edges, graphEdge{input.id, v.id})
		}
	}
	return graph, nil
}

// sourceWithColumns gives a table that has no schema the columns that some readers name.
func sourceWithColumns(ctx context.Context, compiled *compiler.Snapshot, v *vertex, readers []*vertex) (*tableWithColumns, error) {
	table := &tableWithColumns{tableInfo: tableInfo{ID: v.id, Kind: sourceKind, Name: v.source.String()}}
	if known := compiled.External(v.source); known != nil {
		for _, c := range known.Columns {
			table.Columns = append(table.Columns, columnInfo{Name: c.Name, Type: c.Type, Nullable: c.Nullable})
		}
		table.Complete = true
		return table, nil
	}
	listed := map[string]bool{compiler.AnyColumn: true}
	for _, reader := range readers {
		lineage, err := compiled.Lineage(ctx, reader.model)
		if err != nil {
			return nil, err
		}
		for _, named := range lineage.Named {
			if key := strings.ToLower(named.Column); nodeID(named.Table, named.External) == v.id && !listed[key] {
				table.Columns, listed[key] = append(table.Columns, columnInfo{Name: named.Column, Nullable: true}), true
			}
		}
	}
	return table, nil
}
