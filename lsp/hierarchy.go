package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"rockygo/compiler"
	"rockygo/internal/text"
)

// In the call hierarchy a model calls the models that it reads: incoming calls
// lead downstream, and outgoing ones upstream.

// prepareHierarchy starts from the model that is named at the cursor, or else from the file's own.
func prepareHierarchy(_ context.Context, snap *snapshot, params *protocol.CallHierarchyPrepareParams) ([]protocol.CallHierarchyItem, error) {
	m, ok := snap.model(subject{TextDocument: params.TextDocument})
	if !ok {
		return nil, nil
	}
	start := m.Model
	if _, offset, inQuery := snap.cursor(params.TextDocumentPositionParams); inQuery {
		for _, upstream := range m.inputs() {
			if slices.ContainsFunc(m.ReadsOf(upstream), func(read text.Span) bool { return read.Start <= offset && offset <= read.End }) {
				start = upstream
			}
		}
	}
	return []protocol.CallHierarchyItem{snap.hierarchyItem(start)}, nil
}

func incomingCalls(_ context.Context, snap *snapshot, params *protocol.CallHierarchyIncomingCallsParams) (calls []protocol.CallHierarchyIncomingCall, _ error) {
	for _, m := range snap.modelsUsing(params.Item.URI) {
		for _, reader := range m.tree.compiled.Readers(m.Model) {
			calls = append(calls, protocol.CallHierarchyIncomingCall{From: snap.hierarchyItem(reader), FromRanges: snap.readRanges(reader, m.Model)})
		}
	}
	return calls, nil
}

func outgoingCalls(_ context.Context, snap *snapshot, params *protocol.CallHierarchyOutgoingCallsParams) (calls []protocol.CallHierarchyOutgoingCall, _ error) {
	for _, m := range snap.modelsUsing(params.Item.URI) {
		for _, upstream := range m.inputs() {
			calls = append(calls, protocol.CallHierarchyOutgoingCall{To: snap.hierarchyItem(upstream), FromRanges: snap.readRanges(m.Model, upstream)})
		}
	}
	return calls, nil
}

func (m openModel) inputs() (models []*compiler.Model) {
	for _, name := range m.Upstream {
		models = append(models, m.tree.compiled.Model(name))
	}
	return models
}

func (s *snapshot) hierarchyItem(m *compiler.Model) protocol.CallHierarchyItem {
	positions := s.mapper(m.Def.File)
	return protocol.CallHierarchyItem{
		Name: m.Name, Kind: protocol.SymbolKindClass, Detail: new(m.Def.Target.String()), URI: s.uriOf(m.Def.File.Path),
		Range:          positions.rangeOf(text.SpanOf(0, len(m.Def.File.Text))),
		SelectionRange: positions.rangeOf(queryStart(m).Span),
	}
}

// queryStart is the point that stands for a model as a whole.
func queryStart(m *compiler.Model) text.Location {
	at := m.QueryStart()
	at.End = at.Start
	return at
}

// readRanges gives the start of the reader for an edge that only depends_on
// makes, since some clients show no call that has no range.
func (s *snapshot) readRanges(reader, upstream *compiler.Model) (ranges []protocol.Range) {
	spans := reader.ReadsOf(upstream)
	if spans == nil {
		spans = []text.Span{queryStart(reader).Span}
	}
	for _, span := range spans {
		ranges = append(ranges, s.mapper(reader.Def.File).rangeOf(span))
	}
	return ranges
}
