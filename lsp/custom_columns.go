package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/jsonrpc2"

	"rockygo/compiler"
)

// maxColumnEdges bounds each direction of a column's lineage.
const maxColumnEdges = 5000

type columnLineageParams struct {
	subject
	Column    string   `json:"column"`
	Direction string   `json:"direction"`
	Within    []string `json:"within"`
}

type columnGraph struct {
	Upstream   []columnEdge `json:"upstream"`
	Downstream []columnEdge `json:"downstream"`
	Hidden     int          `json:"hidden"`
}

type columnEdge struct {
	From      columnEnd     `json:"from"`
	To        columnEnd     `json:"to"`
	Role      compiler.Role `json:"role"`
	Transform string        `json:"transform,omitzero"`
	Guessed   bool          `json:"guessed,omitzero"`
}

type columnEnd struct {
	Node   string `json:"node"`
	Column string `json:"column,omitzero"`
}

func endOf(c compiler.ColumnRef) columnEnd { return columnEnd{nodeID(c.Table, c.External), c.Column} }

func columnLineage(ctx context.Context, snap *snapshot, params *columnLineageParams) (*columnGraph, error) {
	if !slices.Contains([]string{"", "both", "upstream", "downstream"}, params.Direction) {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "direction is %q; it must be upstream, downstream or both", params.Direction)
	}
	focus, t := snap.focus(params.subject)
	if focus == nil {
		return nil, nil
	}
	start := compiler.ColumnRef{Table: focus.source.String(), External: true, Column: params.Column}
	if focus.model != nil {
		lineage, err := t.compiled.Lineage(ctx, focus.model)
		if err != nil {
			return nil, err
		}
		column, ok := lineage.Column(params.Column)
		if !ok {
			return nil, nil
		}
		start = compiler.ColumnRef{Table: focus.model.Name, Column: column.Name}
	}
	graph, within := &columnGraph{}, setOf(params.Within)
	if params.Direction != "downstream" {
		edges, err := t.compiled.TraceUpstream(ctx, start)
		if err != nil {
			return nil, err
		}
		graph.Upstream = graph.admit(edges, within)
	}
	if params.Direction != "upstream" {
		edges, err := t.compiled.TraceDownstream(ctx, start)
		if err != nil {
			return nil, err
		}
		graph.Downstream = graph.admit(edges, within)
	}
	return graph, nil
}

// admit converts the edges between some nodes, or between any if there are none, and counts the rest.
func (g *columnGraph) admit(edges []compiler.Edge, within map[string]bool) (admitted []columnEdge) {
	for _, e := range edges {
		from, to := endOf(e.From.ColumnRef), endOf(e.To)
		if len(admitted) == maxColumnEdges || len(within) > 0 && (!within[from.Node] || !within[to.Node]) {
			g.Hidden++
			continue
		}
		admitted = append(admitted, columnEdge{from, to, e.From.Role, e.From.Transform, e.From.Guessed})
	}
	return admitted
}
