package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rockygo/compiler"
)

// The types of the custom requests are a public format: see docs/requests.md.

// subject says which model a request is about.
type subject struct {
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	// Node, if given, is meant instead; the document then only picks the project.
	Node string `json:"node"`
}

const (
	modelKind  = "model"
	sourceKind = "source"
)

// nodeID identifies a model or an external table within a project.
func nodeID(table string, external bool) string {
	if external {
		return sourceKind + ":" + strings.ToLower(table)
	}
	return modelKind + ":" + table
}

// model finds the model that is meant, open or not.
func (s *snapshot) model(about subject) (_ openModel, ok bool) {
	if about.Node == "" {
		models := s.modelsUsing(about.TextDocument.URI)
		if len(models) == 0 {
			return openModel{}, false
		}
		return models[0], true
	}
	if name, isModel := strings.CutPrefix(about.Node, modelKind+":"); isModel {
		for _, t := range s.treesAround(about.TextDocument.URI) {
			if m := t.compiled.Model(name); m != nil {
				return openModel{m, t}, true
			}
		}
	}
	return openModel{}, false
}

type compiledSQL struct {
	Model string `json:"model"`
	SQL   string `json:"sql"`
}

func compileModel(_ context.Context, snap *snapshot, about *subject) (*compiledSQL, error) {
	m, ok := snap.model(*about)
	if !ok {
		return nil, nil
	}
	sql, err := m.tree.compiled.Query(m.Model)
	if err != nil {
		return nil, requestFailed(err.Error())
	}
	return &compiledSQL{m.Name, sql}, nil
}

type cteInfo struct {
	Name           string         `json:"name"`
	Range          protocol.Range `json:"range"`
	SelectionRange protocol.Range `json:"selectionRange"`
	Nested         bool           `json:"nested"`
}

func listCTEs(_ context.Context, snap *snapshot, about *subject) (list []cteInfo, _ error) {
	if m, ok := snap.model(*about); ok {
		positions := snap.mapper(m.Def.File)
		for _, cte := range m.CTEs() {
			list = append(list, cteInfo{cte.Name, positions.rangeOf(cte.Extent), positions.rangeOf(cte.At), cte.Nested})
		}
	}
	return list, nil
}

// tableInfo is a model or a source.
type tableInfo struct {
	ID       string  `json:"id"`
	Kind     string  `json:"kind"`
	Name     string  `json:"name"`
	URI      uri.URI `json:"uri,omitzero"`
	Target   string  `json:"target,omitzero"`
	Strategy string  `json:"strategy,omitzero"`
	Intent   string  `json:"intent,omitzero"`
	faultCounts
}

type faultCounts struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
}

func (c *faultCounts) add(found ...compiler.Diagnostic) {
	for _, d := range found {
		switch d.Severity {
		case compiler.Error:
			c.Errors++
		case compiler.Warning:
			c.Warnings++
		}
	}
}

type tableWithColumns struct {
	tableInfo
	Columns  []columnInfo `json:"columns"`
	Complete bool         `json:"complete"`
}

type columnInfo struct {
	Name     string             `json:"name"`
	Type     string             `json:"type,omitzero"`
	Nullable bool               `json:"nullable"`
	Location *protocol.Location `json:"location,omitzero"`
}

func listColumns(ctx context.Context, snap *snapshot, about *subject) (*tableWithColumns, error) {
	m, ok := snap.model(*about)
	if !ok {
		return nil, nil
	}
	return snap.modelWithColumns(ctx, m)
}

func (s *snapshot) modelInfo(m *compiler.Model) tableInfo {
	return tableInfo{
		ID: nodeID(m.Name, false), Kind: modelKind, Name: m.Name, URI: s.uriOf(m.Def.File.Path),
		Target: m.Def.Target.String(), Strategy: m.Def.Strategy.Type, Intent: m.Def.Intent,
	}
}

func (s *snapshot) modelWithColumns(ctx context.Context, m openModel) (*tableWithColumns, error) {
	found, err := m.tree.compiled.DiagnosticsOf(ctx, m.Model)
	if err != nil {
		return nil, err
	}
	columns, complete, err := m.tree.compiled.TableColumns(ctx, m.Model)
	if err != nil {
		return nil, err
	}
	table := &tableWithColumns{tableInfo: s.modelInfo(m.Model), Complete: complete}
	table.add(found...)
	for _, c := range columns {
		table.Columns = append(table.Columns, columnInfo{c.Name, c.Type, c.Nullable, new(s.location(c.At))})
	}
	return table, nil
}
