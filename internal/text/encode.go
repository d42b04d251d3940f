package text

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// EncodeLike is the reverse of Decode: it gives a text the encoding, and any byte order mark, of a file as it was read.
func EncodeLike(raw []byte, content string) (encoded []byte) {
	const mark = "\uFEFF"
	order, wide := utf16Order(raw).(binary.AppendByteOrder)
	if bytes.HasPrefix(raw, []byte(mark)) || wide && utf16Order(raw).Uint16(raw) == 0xFEFF {
		content = mark + content
	}
	if !wide {
		return []byte(content)
	}
	for _, unit := range utf16.Encode([]rune(content)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return encoded
}
