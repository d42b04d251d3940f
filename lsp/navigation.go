package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"rockygo/compiler"
	"rockygo/internal/text"
)

// navigationFeatures tell what a name means and where it is used.
var navigationFeatures = []feature{
	{protocol.MethodTextDocumentHover, request(hover), func(c *protocol.ServerCapabilities, _ features) {
		c.HoverProvider = protocol.Boolean(true)
	}},
	{protocol.MethodTextDocumentDefinition, request(definition), func(c *protocol.ServerCapabilities, _ features) {
		c.DefinitionProvider = protocol.Boolean(true)
	}},
	{protocol.MethodTextDocumentReferences, request(references), func(c *protocol.ServerCapabilities, _ features) {
		c.ReferencesProvider = protocol.Boolean(true)
	}},
	{protocol.MethodTextDocumentDocumentHighlight, request(highlights), func(c *protocol.ServerCapabilities, _ features) {
		c.DocumentHighlightProvider = protocol.Boolean(true)
	}},
	{protocol.MethodTextDocumentRename, request(rename), announceRename},
	{method: protocol.MethodTextDocumentPrepareRename, handle: request(prepareRename)},
	{protocol.MethodWorkspaceWillRenameFiles, request(willRenameFiles), announceFileRenames},
}

// spot is an offset in a model's query, sidecar or contract.
type spot struct {
	view   *view
	tree   *tree
	path   string
	offset uint32
}

// spotAt finds the place that a request is about. It is not ok for a file that belongs to no model,
// or for settings that are not open.
func (s *snapshot) spotAt(at protocol.TextDocumentPositionParams) (_ spot, ok bool) {
	doc := s.document(at.TextDocument.URI)
	if doc == nil {
		m, offset, ok := s.cursor(at)
		if !ok {
			return spot{}, false
		}
		return spot{s.viewAround(at.TextDocument.URI), m.tree, m.Def.File.Path, offset}, true
	}
	for _, v := range s.views {
		for path, open := range v.open {
			if open != doc {
				continue
			}
			for _, t := range v.loaded() {
				if t.compiled.OwnerOf(path) != nil {
					return spot{v, t, path, s.mapper(&text.File{Path: path, Text: doc.content()}).offset(at.Position)}, true
				}
			}
		}
	}
	return spot{}, false
}

func definition(ctx context.Context, snap *snapshot, params *protocol.DefinitionParams) ([]protocol.Location, error) {
	at, ok := snap.spotAt(params.TextDocumentPositionParams)
	if !ok {
		return nil, nil
	}
	found, err := at.tree.compiled.DefinitionAt(ctx, at.path, at.offset)
	if found == nil {
		return nil, err
	}
	place := found.At
	if place.File == nil {
		place = at.tree.files.SourcePlace(at.view.overlay(), found.Source, found.Column)
	}
	if place.File == nil {
		return nil, nil
	}
	return []protocol.Location{snap.location(place)}, nil
}

func (s *snapshot) referencesAt(ctx context.Context, position protocol.TextDocumentPositionParams, local bool) ([]compiler.Reference, error) {
	at, ok := s.spotAt(position)
	if !ok {
		return nil, nil
	}
	return at.tree.compiled.ReferencesAt(ctx, at.path, at.offset, local)
}

func references(ctx context.Context, snap *snapshot, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	found, err := snap.referencesAt(ctx, params.TextDocumentPositionParams, false)
	locations := []protocol.Location{}
	for _, reference := range found {
		if params.Context.IncludeDeclaration || !reference.Declares {
			locations = append(locations, snap.location(reference.Location))
		}
	}
	return locations, err
}

func highlights(ctx context.Context, snap *snapshot, params *protocol.DocumentHighlightParams) ([]protocol.DocumentHighlight, error) {
	found, err := snap.referencesAt(ctx, params.TextDocumentPositionParams, true)
	list := make([]protocol.DocumentHighlight, len(found))
	for i, reference := range found {
		list[i] = protocol.DocumentHighlight{Range: snap.location(reference.Location).Range, Kind: protocol.DocumentHighlightKindRead}
		if reference.Declares {
			list[i].Kind = protocol.DocumentHighlightKindWrite
		}
	}
	return list, err
}
