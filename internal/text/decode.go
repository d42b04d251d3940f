package text

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// EncodingError says where a file stops being readable text.
type EncodingError struct {
	At     Location
	Reason string
}

func (e *EncodingError) Error() string { return e.At.String() + ": " + e.Reason }

// Decode reads a file as editors save it: UTF-8 or UTF-16, with or without a
// byte order mark. Any other encoding would be a guess, so it is an
// *EncodingError; the File is then still usable for showing the place.
func Decode(path string, raw []byte) (*File, error) {
	if order := utf16Order(raw); order != nil {
		return decodeUTF16(path, raw, order)
	}
	raw = bytes.TrimPrefix(raw, []byte("\uFEFF"))
	if utf8.Valid(raw) {
		return &File{Path: path, Text: string(raw)}, nil
	}
	bad := firstInvalid(raw)
	file := &File{Path: path, Text: strings.ToValidUTF8(string(raw), "\uFFFD")}
	return file, &EncodingError{
		At:     Location{file, SpanOf(bad, bad+len("\uFFFD"))},
		Reason: fmt.Sprintf("byte 0x%02X is not UTF-8; save the file with the UTF-8 encoding", raw[bad]),
	}
}

// utf16Order recognises a byte order mark, or an ASCII first character paired
// with a zero byte, which no UTF-8 project file starts with.
func utf16Order(raw []byte) binary.ByteOrder {
	switch {
	case len(raw) < 2:
		return nil
	case raw[0] == 0xFF && raw[1] == 0xFE, raw[0] != 0 && raw[1] == 0:
		return binary.LittleEndian
	case raw[0] == 0xFE && raw[1] == 0xFF, raw[0] == 0 && raw[1] != 0:
		return binary.BigEndian
	}
	return nil
}

func decodeUTF16(path string, raw []byte, order binary.ByteOrder) (*File, error) {
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = order.Uint16(raw[2*i:])
	}
	file := &File{Path: path, Text: strings.TrimPrefix(string(utf16.Decode(units)), "\uFEFF")}
	if len(raw)%2 != 0 {
		end := SpanOf(len(file.Text), len(file.Text))
		return file, &EncodingError{Location{file, end}, "the UTF-16 text is cut short; save the file with the UTF-8 encoding"}
	}
	return file, nil
}

func firstInvalid(raw []byte) int {
	for offset := 0; ; {
		r, size := utf8.DecodeRune(raw[offset:])
		if r == utf8.RuneError && size <= 1 {
			return offset
		}
		offset += size
	}
}
