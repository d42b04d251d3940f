package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rockygo/internal/text"
	"rockygo/internal/workspace"
)

// editorState is all that the client has told us. A copy is immutable: its
// slices are replaced, never changed.
type editorState struct {
	features
	folders   []string
	documents []*document // the most recently edited first
	pullsAll  bool        // it has pulled the diagnostics of the whole workspace
}

// document is one version of an open file.
type document struct {
	uri     uri.URI
	path    string // as the client spells it; "" if it is not a file
	real    string // path with symbolic links resolved, which identifies the file
	version int32
	text    string
	pulled  bool // the client pulls its diagnostics
}

const byteOrderMark = "\uFEFF"

// content is the text as the loader would read it from disk.
func (d *document) content() string { return strings.TrimPrefix(d.text, byteOrderMark) }

func (e *editorState) document(u uri.URI) *document {
	for _, doc := range e.documents {
		if doc.uri == u {
			return doc
		}
	}
	return nil
}

func (e *editorState) without(u uri.URI) []*document {
	return slices.DeleteFunc(slices.Clone(e.documents), func(doc *document) bool { return doc.uri == u })
}

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) {
	item := params.TextDocument
	path := pathOf(item.URI)
	s.edited(&document{uri: item.URI, path: path, real: workspace.RealPath(path), version: item.Version, text: item.Text})
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) {
	old := s.editor.document(params.TextDocument.URI)
	if old == nil {
		return
	}
	doc := *old
	doc.version = params.TextDocument.Version
	for _, event := range params.ContentChanges {
		switch event := event.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			doc.text = event.Text
		case *protocol.TextDocumentContentChangePartial:
			span := mapper{file: &text.File{Text: doc.text}, unit: s.editor.unit}.span(event.Range)
			doc.text = doc.text[:span.Start] + event.Text + doc.text[span.End:]
		}
	}
	s.edited(&doc)
}

func (s *server) edited(doc *document) {
	s.editor.documents = slices.Insert(s.editor.without(doc.uri), 0, doc)
	s.queue.push(change{editor: new(s.editor), edited: []*document{doc}})
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	if doc := s.editor.document(params.TextDocument.URI); doc != nil {
		s.editor.documents = s.editor.without(doc.uri)
		s.queue.push(change{editor: new(s.editor), edited: []*document{doc}})
	}
}

// didSave and didChangeWatchedFiles cover for file systems that send no events.
func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) {
	if doc := s.editor.document(params.TextDocument.URI); doc != nil && doc.real != "" {
		s.queue.push(change{onDisk: []string{doc.real}})
	}
}

func (s *server) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) {
	var paths []string
	for _, event := range params.Changes {
		if path := pathOf(event.URI); path != "" {
			paths = append(paths, realPlace(path))
		}
	}
	s.queue.push(change{onDisk: paths})
}
