package lsp

import (
	"go.lsp.dev/protocol"

	"rockygo/internal/text"
)

// writingFeatures help with the text of one model.
var writingFeatures = []feature{
	{protocol.MethodTextDocumentCompletion, request(completion), func(c *protocol.ServerCapabilities, _ features) {
		c.CompletionProvider = &protocol.CompletionOptions{TriggerCharacters: completionTriggers}
	}},
	{protocol.MethodTextDocumentSignatureHelp, request(signatureHelp), func(c *protocol.ServerCapabilities, _ features) {
		c.SignatureHelpProvider = &protocol.SignatureHelpOptions{TriggerCharacters: []string{"(", ","}, RetriggerCharacters: []string{")"}}
	}},
	{protocol.MethodTextDocumentFormatting, request(formatting), func(c *protocol.ServerCapabilities, _ features) {
		c.DocumentFormattingProvider = protocol.Boolean(true)
	}},
	{protocol.MethodTextDocumentRangeFormatting, request(rangeFormatting), func(c *protocol.ServerCapabilities, _ features) {
		c.DocumentRangeFormattingProvider = protocol.Boolean(true)
	}},
	{protocol.MethodTextDocumentInlayHint, request(inlayHints), func(c *protocol.ServerCapabilities, _ features) {
		c.InlayHintProvider = protocol.Boolean(true)
	}},
	{protocol.MethodTextDocumentSemanticTokensFull, request(semanticTokens), func(c *protocol.ServerCapabilities, _ features) {
		c.SemanticTokensProvider = &protocol.SemanticTokensOptions{Legend: legend, Full: protocol.Boolean(true), Range: protocol.Boolean(true)}
	}},
	{protocol.MethodTextDocumentSemanticTokensRange, request(semanticTokensInRange), nil},
	{protocol.MethodTextDocumentDocumentSymbol, request(documentSymbols), func(c *protocol.ServerCapabilities, _ features) {
		c.DocumentSymbolProvider = protocol.Boolean(true)
	}},
	{protocol.MethodTextDocumentFoldingRange, request(foldingRanges), func(c *protocol.ServerCapabilities, _ features) {
		c.FoldingRangeProvider = protocol.Boolean(true)
	}},
	{protocol.MethodTextDocumentSelectionRange, request(selectionRanges), func(c *protocol.ServerCapabilities, _ features) {
		c.SelectionRangeProvider = protocol.Boolean(true)
	}},
}

// part finds the model that a document is, and the span of a range of it, or of all if that is nil.
func (s *snapshot) part(doc protocol.TextDocumentIdentifier, within *protocol.Range) (m openModel, _ text.Span, ok bool) {
	if m, _, ok = s.cursor(protocol.TextDocumentPositionParams{TextDocument: doc}); !ok {
		return m, text.Span{}, false
	}
	if within == nil {
		return m, text.SpanOf(0, len(m.Def.File.Text)), true
	}
	return m, s.mapper(m.Def.File).span(*within), true
}
