package lsp

import "go.lsp.dev/protocol"

// navigationFeatures tell what a name means and where it is used.
var navigationFeatures = []feature{
	{protocol.MethodTextDocumentHover, request(hover), func(c *protocol.ServerCapabilities, _ features) {
		c.HoverProvider = protocol.Boolean(true)
	}},
}
