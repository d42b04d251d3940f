package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"rockygo/compiler"
	"rockygo/internal/text"
)

var outlineKinds = map[compiler.WordKind]protocol.SymbolKind{
	compiler.ModelWord: protocol.SymbolKindClass, compiler.CTEWord: protocol.SymbolKindStruct, compiler.ColumnWord: protocol.SymbolKindField,
}

func documentSymbols(ctx context.Context, snap *snapshot, params *protocol.DocumentSymbolParams) (any, error) {
	m, _, ok := snap.part(params.TextDocument, nil)
	if !ok {
		return nil, nil
	}
	outline, err := m.tree.compiled.Outline(ctx, m.Model)
	if err != nil {
		return nil, err
	}
	in := &forward{mapper: snap.mapper(m.Def.File)}
	if orZero(orZero(orZero(snap.offered.TextDocument).DocumentSymbol).HierarchicalDocumentSymbolSupport) {
		return []protocol.DocumentSymbol{nestedSymbol(outline, in)}, nil
	}
	return snap.flatSymbols(nil, outline, nil, in), nil
}

func nestedSymbol(entry compiler.Entry, in *forward) protocol.DocumentSymbol {
	symbol := protocol.DocumentSymbol{Name: entry.Name, Kind: outlineKinds[entry.Kind], SelectionRange: in.over(entry.At)}
	if symbol.Range = symbol.SelectionRange; entry.Extent != entry.At {
		symbol.Range = in.over(entry.Extent)
	}
	if entry.Detail != "" {
		symbol.Detail = &entry.Detail
	}
	for _, part := range entry.Parts {
		symbol.Children = append(symbol.Children, nestedSymbol(part, in))
	}
	return symbol
}

func (s *snapshot) flatSymbols(list []protocol.SymbolInformation, entry compiler.Entry, container *string, in *forward) []protocol.SymbolInformation {
	symbol := protocol.SymbolInformation{Location: protocol.Location{URI: s.uriOf(in.file.Path), Range: in.over(entry.Extent)}}
	symbol.Name, symbol.Kind, symbol.ContainerName = entry.Name, outlineKinds[entry.Kind], container
	list = append(list, symbol)
	for _, part := range entry.Parts {
		list = s.flatSymbols(list, part, &entry.Name, in)
	}
	return list
}

// foldingRanges gives whole lines, and one fold for each first line: the outermost.
func foldingRanges(_ context.Context, snap *snapshot, params *protocol.FoldingRangeParams) ([]protocol.FoldingRange, error) {
	m, _, ok := snap.part(params.TextDocument, nil)
	if !ok {
		return nil, nil
	}
	file, folds := m.Def.File, []protocol.FoldingRange{}
	for _, region := range m.tree.compiled.Folds(m.Model) {
		if !strings.ContainsAny(region.In(file.Text), "\r\n") {
			continue
		}
		fold := protocol.FoldingRange{StartLine: uint32(file.Position(region.Start, text.Bytes).Line), EndLine: uint32(file.Position(region.End, text.Bytes).Line)}
		if region.Comment {
			fold.Kind = protocol.FoldingRangeKindComment
		}
		if len(folds) == 0 || folds[len(folds)-1].StartLine != fold.StartLine {
			folds = append(folds, fold)
		}
	}
	if limit := orZero(orZero(snap.offered.TextDocument).FoldingRange).RangeLimit; limit != nil {
		folds = folds[:min(len(folds), int(*limit))]
	}
	return folds, nil
}

func selectionRanges(_ context.Context, snap *snapshot, params *protocol.SelectionRangeParams) ([]*protocol.SelectionRange, error) {
	m, _, ok := snap.part(params.TextDocument, nil)
	if !ok {
		return nil, nil
	}
	mapper, chains := snap.mapper(m.Def.File), make([]*protocol.SelectionRange, len(params.Positions))
	for i, at := range params.Positions {
		for _, span := range slices.Backward(m.tree.compiled.Enclosing(m.Model, mapper.offset(at))) {
			chains[i] = &protocol.SelectionRange{Range: mapper.rangeOf(span), Parent: chains[i]}
		}
	}
	return chains, nil
}
