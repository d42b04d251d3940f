package lsp

import (
	"strings"

	"go.lsp.dev/protocol"

	"rockygo/internal/text"
)

// forward is a mapper that counts on from the last offset, so that ascending
// ones cost linear time even where all are on one line.
type forward struct {
	mapper
	offset uint32
	at     protocol.Position
}

func (f *forward) to(offset uint32) protocol.Position {
	if passed := f.file.Text[min(f.offset, offset):offset]; f.offset == 0 || offset < f.offset || strings.ContainsAny(passed, "\r\n") {
		f.at = f.position(offset)
	} else {
		f.at.Character += uint32((&text.File{Text: passed}).Position(uint32(len(passed)), f.unit).Column)
	}
	f.offset = offset
	return f.at
}

func (f *forward) over(span text.Span) protocol.Range {
	return protocol.Range{Start: f.to(span.Start), End: f.to(span.End)}
}
