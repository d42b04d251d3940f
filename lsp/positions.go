package lsp

import (
	"strings"

	"go.lsp.dev/protocol"

	"rockygo/internal/text"
)

// mapper converts between byte offsets in a file and the client's positions.
type mapper struct {
	file *text.File
	unit text.Unit
	lead int // columns that the client counts before the file's first byte
}

// newMapper allows for a client that keeps the byte order mark in doc, the open
// document of the file. It is nil if there is none.
func newMapper(file *text.File, doc *document, unit text.Unit) mapper {
	m := mapper{file: file, unit: unit}
	if doc != nil && strings.HasPrefix(doc.text, byteOrderMark) {
		m.lead = (&text.File{Text: byteOrderMark}).Position(uint32(len(byteOrderMark)), unit).Column
	}
	return m
}

func (m mapper) offset(at protocol.Position) uint32 {
	position := text.Position{Line: int(at.Line), Column: int(at.Character)}
	if at.Line == 0 {
		position.Column -= m.lead
	}
	return m.file.Offset(position, m.unit)
}

func (m mapper) span(r protocol.Range) text.Span {
	start, end := m.offset(r.Start), m.offset(r.End)
	return text.Span{Start: min(start, end), End: max(start, end)}
}

func (m mapper) position(offset uint32) protocol.Position {
	at := m.file.Position(offset, m.unit)
	if at.Line == 0 {
		at.Column += m.lead
	}
	return protocol.Position{Line: uint32(at.Line), Character: uint32(at.Column)}
}

func (m mapper) rangeOf(span text.Span) protocol.Range {
	return protocol.Range{Start: m.position(span.Start), End: m.position(span.End)}
}
