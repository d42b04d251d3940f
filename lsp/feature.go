package lsp

import (
	"slices"

	"go.lsp.dev/protocol"

	"rockygo/internal/text"
)

// feature is a question that a snapshot can answer.
type feature struct {
	method   string
	handle   requestHandler
	announce func(*protocol.ServerCapabilities, features) // nil if another feature does, or none needs to
}

var allFeatures = slices.Concat(navigationFeatures, writingFeatures, projectFeatures)

// projectFeatures look beyond one model's text.
var projectFeatures = []feature{
	{protocol.MethodTextDocumentDiagnostic, request(documentDiagnostics), announcePull},
	{method: protocol.MethodWorkspaceDiagnostic, handle: request(workspaceDiagnostics)},
	{protocol.MethodTextDocumentCodeAction, request(codeActions), announceCodeActions},
	{protocol.MethodWorkspaceExecuteCommand, request(executeCommand), announceCommands},
	{protocol.MethodWorkspaceSymbol, request(workspaceSymbols), func(c *protocol.ServerCapabilities, _ features) {
		c.WorkspaceSymbolProvider = protocol.Boolean(true)
	}},
	{protocol.MethodTextDocumentPrepareCallHierarchy, request(prepareHierarchy), func(c *protocol.ServerCapabilities, _ features) {
		c.CallHierarchyProvider = protocol.Boolean(true)
	}},
	{method: protocol.MethodCallHierarchyIncomingCalls, handle: request(incomingCalls)},
	{method: protocol.MethodCallHierarchyOutgoingCalls, handle: request(outgoingCalls)},

	{"rocky/projects", listProjects, announceCustomRequests},
	{method: "rocky/models", handle: request(listModels)},
	{method: "rocky/compiledSql", handle: request(compileModel)},
	{method: "rocky/columns", handle: request(listColumns)},
	{method: "rocky/ctes", handle: request(listCTEs)},
	{method: "rocky/modelLineage", handle: request(modelLineage)},
	{method: "rocky/columnLineage", handle: request(columnLineage)},
}

var requests = func() map[string]requestHandler {
	handlers := map[string]requestHandler{}
	for _, f := range allFeatures {
		handlers[f.method] = f.handle
	}
	return handlers
}()

// features is what the client said that it can do.
type features struct {
	offered  protocol.ClientCapabilities
	name     string // the editor's
	extras   extras
	unit     text.Unit // what its columns count
	markdown bool      // in hovers
}

func negotiate(offered protocol.ClientCapabilities) features {
	f := features{offered: offered, extras: extrasOf(offered), unit: text.UTF16}
	if slices.Contains(orZero(offered.General).PositionEncodings, protocol.PositionEncodingKindUTF8) {
		f.unit = text.Bytes
	}
	formats := orZero(orZero(offered.TextDocument).Hover).ContentFormat // best first
	f.markdown = len(formats) > 0 && formats[0] == protocol.MarkupKindMarkdown
	return f
}

// orZero reads an optional part of a message, such as a capability.
func orZero[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}

func capabilities(f features) protocol.ServerCapabilities {
	announced := protocol.ServerCapabilities{
		PositionEncoding: protocol.PositionEncodingKindUTF16,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true),
			Change:    new(protocol.TextDocumentSyncKindIncremental),
			Save:      protocol.Boolean(true),
		},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
				Supported:           new(true),
				ChangeNotifications: protocol.Boolean(true),
			},
		},
	}
	if f.unit == text.Bytes {
		announced.PositionEncoding = protocol.PositionEncodingKindUTF8
	}
	for _, feature := range allFeatures {
		if feature.announce != nil {
			feature.announce(&announced, f)
		}
	}
	return announced
}
