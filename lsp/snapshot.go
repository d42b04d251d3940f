package lsp

import (
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rockygo/compiler"
	"rockygo/internal/text"
)

// snapshot is every open document and every project at one moment. It never
// changes, so a request reads it with no lock.
type snapshot struct {
	editorState
	client *client
	views  []*view
}

// openModel is an open document that is a model's query.
type openModel struct {
	*compiler.Model
	tree *tree
}

// modelsOf returns the model that a document is, in each project that has it.
func (s *snapshot) modelsOf(doc *document) (models []openModel) {
	for _, v := range s.views {
		for path, open := range v.open {
			if open != doc {
				continue
			}
			for _, t := range v.loaded() {
				if model := t.compiled.ModelAt(path); model != nil {
					models = append(models, openModel{model, t})
				}
			}
		}
	}
	return models
}

// documentAt returns the open document for a path as a loader spells it, or nil.
func (s *snapshot) documentAt(path string) *document {
	for _, v := range s.views {
		if doc := v.open[path]; doc != nil {
			return doc
		}
	}
	return nil
}

// uriOf names a file as the client does if it is open.
func (s *snapshot) uriOf(path string) uri.URI {
	if doc := s.documentAt(path); doc != nil {
		return doc.uri
	}
	return uri.File(path)
}

// cursor finds the model and the offset that a request is about. It is not ok
// for a file, open or not, that is no model's query.
func (s *snapshot) cursor(at protocol.TextDocumentPositionParams) (_ openModel, offset uint32, ok bool) {
	file := at.TextDocument.URI
	models := s.modelsOf(s.document(file))
	if s.document(file) == nil && !isTOML(pathOf(file)) {
		models = s.modelsUsing(file)
	}
	if len(models) == 0 {
		return openModel{}, 0, false
	}
	return models[0], s.mapper(models[0].Def.File).offset(at.Position), true
}

func (s *snapshot) mapper(file *text.File) mapper {
	return newMapper(file, s.documentAt(file.Path), s.unit)
}

// nextExpiry returns when age alone next changes a source's schema, or zero.
func (s *snapshot) nextExpiry() (first time.Time) {
	for _, v := range s.views {
		for _, t := range v.loaded() {
			if at := t.files.NextExpiry(); !at.IsZero() && (first.IsZero() || at.Before(first)) {
				first = at
			}
		}
	}
	return first
}
