package lsp

import "go.lsp.dev/protocol"

// writingFeatures help with the text of one model.
var writingFeatures = []feature{
	{protocol.MethodTextDocumentCompletion, request(completion), func(c *protocol.ServerCapabilities, _ features) {
		c.CompletionProvider = &protocol.CompletionOptions{TriggerCharacters: completionTriggers}
	}},
	{protocol.MethodTextDocumentSignatureHelp, request(signatureHelp), func(c *protocol.ServerCapabilities, _ features) {
		c.SignatureHelpProvider = &protocol.SignatureHelpOptions{TriggerCharacters: []string{"(", ","}, RetriggerCharacters: []string{")"}}
	}},
}
