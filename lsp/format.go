package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"rockygo/compiler"
	"rockygo/internal/text"
)

// The client's options are passed over, so that an editor and rocky fmt agree.

func formatting(_ context.Context, snap *snapshot, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	return snap.formatEdits(params.TextDocument, nil), nil
}

func rangeFormatting(_ context.Context, snap *snapshot, params *protocol.DocumentRangeFormattingParams) ([]protocol.TextEdit, error) {
	return snap.formatEdits(params.TextDocument, &params.Range), nil
}

// formatEdits returns those that lie within a range, if one is given. Text that does
// not parse gets none, and no error: it has its diagnostic, and saving should not nag.
func (s *snapshot) formatEdits(doc protocol.TextDocumentIdentifier, within *protocol.Range) []protocol.TextEdit {
	m, wanted, ok := s.part(doc, within)
	if !ok {
		return nil
	}
	edits, _ := m.tree.compiled.Format(m.Model)
	var kept []compiler.FileEdit
	for _, edit := range edits {
		if wanted.Start <= edit.Start && edit.End <= wanted.End {
			kept = append(kept, compiler.FileEdit{Location: text.Location{File: m.Def.File, Span: edit.Span}, Text: edit.Text})
		}
	}
	return s.textEdits(kept)
}
