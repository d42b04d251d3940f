package cli

import (
	"slices"

	"rockygo/compiler"
)

type lineageColumnJSON struct {
	Model  string `json:"model"`
	Column string `json:"column"`
}

type lineageEdgeJSON struct {
	Source    lineageColumnJSON `json:"source"`
	Target    lineageColumnJSON `json:"target"`
	Transform string            `json:"transform"`
	Guessed   bool              `json:"guessed,omitempty"`
}

// lineageUseJSON is a column that steers a model's rows, or one of its columns.
type lineageUseJSON struct {
	Source  lineageColumnJSON `json:"source"`
	Model   string            `json:"model"`
	Column  string            `json:"column,omitempty"`
	Role    compiler.Role     `json:"role"`
	Guessed bool              `json:"guessed,omitempty"`
}

func refJSON(ref compiler.ColumnRef) lineageColumnJSON {
	return lineageColumnJSON{ref.Table, ref.Column}
}

func valueEdgeJSON(e compiler.Edge) lineageEdgeJSON {
	return lineageEdgeJSON{refJSON(e.From.ColumnRef), refJSON(e.To), e.From.Transform, e.From.Guessed}
}

func useJSON(e compiler.Edge) lineageUseJSON {
	return lineageUseJSON{refJSON(e.From.ColumnRef), e.To.Table, e.To.Column, e.From.Role, e.From.Guessed}
}

func (r *lineageReport) json() any {
	if r.start.Column == "" {
		return modelLineageJSON(r)
	}
	return columnLineageJSON(r)
}

type columnLineageOutput struct {
	header
	Model      string              `json:"model"`
	Column     string              `json:"column"`
	Direction  string              `json:"direction"`
	Trace      []lineageEdgeJSON   `json:"trace"`
	Uses       []lineageUseJSON    `json:"uses"`
	Consumers  []lineageColumnJSON `json:"downstream_consumers,omitempty"`
	Incomplete []string            `json:"incomplete,omitempty"`
}

func columnLineageJSON(r *lineageReport) columnLineageOutput {
	values, uses := r.split()
	out := columnLineageOutput{headerOf("lineage"), r.start.Table, r.start.Column, "upstream", each(values, valueEdgeJSON), each(uses, useJSON), nil, r.partial}
	if r.downstream {
		out.Direction = "downstream"
	}
	seen := map[compiler.ColumnRef]bool{}
	for _, edge := range r.consumers {
		if edge.From.Role == compiler.ValueRole && !seen[edge.To] {
			seen[edge.To], out.Consumers = true, append(out.Consumers, refJSON(edge.To))
		}
	}
	return out
}

type lineageNodeJSON struct {
	Model        string `json:"model"`
	SourceID     string `json:"source_id,omitempty"`
	TargetSchema string `json:"target_schema,omitempty"`
}

type lineageFieldJSON struct {
	Name     string `json:"name"`
	DataType string `json:"data_type,omitempty"`
}

type modelLineageOutput struct {
	header
	Model      string             `json:"model"`
	Columns    []lineageFieldJSON `json:"columns"`
	Upstream   []string           `json:"upstream"`
	Downstream []string           `json:"downstream"`
	Edges      []lineageEdgeJSON  `json:"edges"`
	Uses       []lineageUseJSON   `json:"uses"`
	Nodes      []lineageNodeJSON  `json:"nodes"`
	Incomplete []string           `json:"incomplete,omitempty"`
}

func modelLineageJSON(r *lineageReport) modelLineageOutput {
	m := r.snapshot.Model(r.start.Table)
	readers := r.snapshot.Readers(m)
	nodes := each(slices.Concat([]*compiler.Model{m}, each(m.Upstream, r.snapshot.Model), readers), func(m *compiler.Model) lineageNodeJSON {
		return lineageNodeJSON{Model: m.Name, TargetSchema: m.Def.Target.Schema}
	})
	for _, table := range m.External {
		nodes = append(nodes, lineageNodeJSON{Model: table.String(), SourceID: table.String()})
	}
	values, uses := r.split()
	return modelLineageOutput{
		headerOf("lineage"), m.Name,
		each(r.own.Columns, func(c compiler.ColumnLineage) lineageFieldJSON { return lineageFieldJSON{c.Name, c.Type} }),
		append([]string{}, m.Upstream...), each(readers, func(m *compiler.Model) string { return m.Name }),
		each(values, valueEdgeJSON), each(uses, useJSON), nodes, r.partial,
	}
}
