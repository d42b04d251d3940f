package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"rockygo/compiler"
	"rockygo/internal/text"
)

// legend has only the protocol's own types, so that every theme colours them.
var legend = protocol.SemanticTokensLegend{
	TokenTypes: []string{
		compiler.KeywordWord: "keyword", compiler.ModelWord: "class", compiler.SourceWord: "interface", compiler.CTEWord: "struct",
		compiler.AliasWord: "variable", compiler.SchemaWord: "namespace", compiler.ColumnWord: "property", compiler.FunctionWord: "function",
		compiler.ParameterWord: "parameter", compiler.TypeWord: "type", compiler.StringWord: "string", compiler.NumberWord: "number",
		compiler.CommentWord: "comment",
	},
	TokenModifiers: []string{"declaration"},
}

func semanticTokens(ctx context.Context, snap *snapshot, params *protocol.SemanticTokensParams) (*protocol.SemanticTokens, error) {
	return snap.semanticTokens(ctx, params.TextDocument, nil)
}

func semanticTokensInRange(ctx context.Context, snap *snapshot, params *protocol.SemanticTokensRangeParams) (*protocol.SemanticTokens, error) {
	return snap.semanticTokens(ctx, params.TextDocument, &params.Range)
}

func (s *snapshot) semanticTokens(ctx context.Context, doc protocol.TextDocumentIdentifier, within *protocol.Range) (*protocol.SemanticTokens, error) {
	tokens := &protocol.SemanticTokens{Data: []uint32{}}
	m, wanted, ok := s.part(doc, within)
	if !ok {
		return tokens, nil
	}
	words, err := m.tree.compiled.Words(ctx, m.Model)
	cursor := forward{mapper: s.mapper(m.Def.File)}
	var last protocol.Position
	for _, word := range words {
		if word.End <= wanted.Start || word.Start >= wanted.End {
			continue
		}
		var modifiers uint32
		if word.Declares {
			modifiers = 1
		}
		for _, piece := range linesOf(m.Def.File.Text, word.Span) {
			start := cursor.to(piece.Start)
			if start.Line != last.Line {
				last.Character = 0
			}
			tokens.Data = append(tokens.Data, start.Line-last.Line, start.Character-last.Character, cursor.to(piece.End).Character-start.Character, uint32(word.Kind), modifiers)
			last = start
		}
	}
	return tokens, err
}

// linesOf cuts a span at its line endings, since few clients take a token that has one.
func linesOf(source string, span text.Span) (pieces []text.Span) {
	for span.Start < span.End {
		length := strings.IndexAny(span.In(source), "\r\n")
		if length < 0 {
			return append(pieces, span)
		}
		if length > 0 {
			pieces = append(pieces, text.Span{Start: span.Start, End: span.Start + uint32(length)})
		}
		span.Start += uint32(length) + 1
	}
	return pieces
}
