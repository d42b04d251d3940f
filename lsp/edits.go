package lsp

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rockygo/compiler"
	"rockygo/internal/text"
)

// move gives a file a new path.
type move struct{ from, to string }

// location converts a place in a file, open or not.
func (s *snapshot) location(at text.Location) protocol.Location {
	return protocol.Location{URI: s.uriOf(at.File.Path), Range: s.mapper(at.File).rangeOf(at.Span)}
}

// workspaceEdit makes edits, which name files by their present paths, and then
// moves. An edit of a file that does not exist makes it. It fails if the client
// cannot do all of that, since a part would leave the project broken.
func (s *snapshot) workspaceEdit(edits []compiler.FileEdit, moves []move) (*protocol.WorkspaceEdit, error) {
	byPath := map[string][]compiler.FileEdit{}
	for _, edit := range edits {
		byPath[edit.File.Path] = append(byPath[edit.File.Path], edit)
	}
	plain := map[uri.URI][]protocol.TextEdit{}
	steps := []protocol.DocumentChange{}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		file := s.uriOf(path)
		if !s.exists(path) {
			if !s.can(protocol.ResourceOperationKindCreate) {
				return nil, fmt.Errorf("%s must be created, which this editor does not let a server do", path)
			}
			steps = append(steps, &protocol.CreateFile{Kind: "create", URI: file})
		}
		plain[file] = s.textEdits(byPath[path])
		steps = append(steps, s.documentEdit(file, plain[file]))
	}
	for _, m := range moves {
		if !s.can(protocol.ResourceOperationKindRename) {
			return nil, fmt.Errorf("%s must be renamed, which this editor does not let a server do", m.from)
		} else if s.exists(m.to) && !strings.EqualFold(m.from, m.to) {
			return nil, fmt.Errorf("%s cannot be renamed: %s exists", m.from, m.to)
		}
		steps = append(steps, &protocol.RenameFile{Kind: "rename", OldURI: s.uriOf(m.from), NewURI: uri.File(m.to)})
	}
	// File operations have no other form, whatever the client says of versions.
	if orZero(s.editing().DocumentChanges) || len(steps) > len(plain) {
		return &protocol.WorkspaceEdit{DocumentChanges: steps}, nil
	}
	return &protocol.WorkspaceEdit{Changes: plain}, nil
}

func (f features) editing() protocol.WorkspaceEditClientCapabilities {
	return orZero(orZero(f.offered.Workspace).WorkspaceEdit)
}

func (f features) can(operation protocol.ResourceOperationKind) bool {
	return slices.Contains(f.editing().ResourceOperations, operation)
}

func (s *snapshot) exists(path string) bool {
	if s.documentAt(path) != nil {
		return true
	}
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// textEdits converts the edits of one file. New lines end as the file's do.
func (s *snapshot) textEdits(edits []compiler.FileEdit) []protocol.TextEdit {
	slices.SortStableFunc(edits, func(a, b compiler.FileEdit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	converted := make([]protocol.TextEdit, len(edits))
	for i, edit := range edits {
		converted[i] = protocol.TextEdit{Range: s.mapper(edit.File).rangeOf(edit.Span), NewText: withLineEndings(edit.File, edit.Text)}
	}
	return converted
}

func withLineEndings(file *text.File, inserted string) string {
	if !strings.HasPrefix(file.Text[file.Line(0).End:], "\r\n") {
		return inserted
	}
	return strings.ReplaceAll(strings.ReplaceAll(inserted, "\r\n", "\n"), "\n", "\r\n")
}

func (s *snapshot) documentEdit(file uri.URI, edits []protocol.TextEdit) *protocol.TextDocumentEdit {
	change := &protocol.TextDocumentEdit{}
	change.TextDocument.URI, change.TextDocument.Version = file, s.version(file)
	for i := range edits {
		change.Edits = append(change.Edits, &edits[i])
	}
	return change
}

// version is nil for a file that is not open.
func (s *snapshot) version(file uri.URI) *int32 {
	if doc := s.document(file); doc != nil {
		return new(doc.version)
	}
	return nil
}
