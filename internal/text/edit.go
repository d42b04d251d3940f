package text

import (
	"sort"
	"strings"
)

// Edit replaces a span with new text.
type Edit struct {
	Span
	Text string
}

// Rewrite is a text with edits applied, and the way back to the original.
type Rewrite struct {
	Text  string
	edits []placedEdit
}

type placedEdit struct{ before, after Span }

// Apply makes the edits, which must be in order and must not overlap.
func Apply(src string, edits []Edit) Rewrite {
	if len(edits) == 0 {
		return Rewrite{Text: src}
	}
	var out strings.Builder
	placed := make([]placedEdit, len(edits))
	copied := uint32(0)
	for i, edit := range edits {
		out.WriteString(src[copied:edit.Start])
		placed[i] = placedEdit{edit.Span, SpanOf(out.Len(), out.Len()+len(edit.Text))}
		out.WriteString(edit.Text)
		copied = edit.End
	}
	out.WriteString(src[copied:])
	return Rewrite{out.String(), placed}
}

// Original maps a span of the rewritten text back. An end that falls inside
// inserted text widens to the whole of what that text replaced.
func (r Rewrite) Original(s Span) Span {
	start := r.byteOrigin(s.Start).Start
	if s.End <= s.Start {
		return Span{start, start}
	}
	return Span{start, r.byteOrigin(s.End - 1).End}
}

// byteOrigin returns what the byte at offset was made from.
func (r Rewrite) byteOrigin(offset uint32) Span {
	i := sort.Search(len(r.edits), func(i int) bool { return r.edits[i].after.Start > offset })
	if i > 0 {
		last := r.edits[i-1]
		if offset < last.after.End {
			return last.before
		}
		offset = last.before.End + offset - last.after.End
	}
	return Span{offset, offset + 1}
}

// LineBreakAt returns what starts a new line like the one at an offset: the text's kind of line break, and that line's indentation.
func LineBreakAt(src string, offset uint32) string {
	line := src[strings.LastIndexByte(src[:offset], '\n')+1:]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	if strings.Contains(src, "\r\n") {
		return "\r\n" + indent
	}
	return "\n" + indent
}
