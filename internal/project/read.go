package project

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"

	"rockygo/internal/text"
)

// The largest files that are read.
const (
	maxQueryBytes    = 8 << 20
	maxSettingsBytes = 4 << 20
)

// Overlay holds unsaved text by cleaned path, spelled as the loader would spell
// it. It may name files that are not on disk.
type Overlay map[string]string

var readBuffers = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, 32<<10)) }}

// read returns a file's text. The File is never nil, so that a caller can go on
// after an error.
func (o Overlay) read(path string, limit int) (*text.File, error) {
	if unsaved, ok := o[path]; ok {
		if len(unsaved) > limit {
			return &text.File{Path: path}, tooLarge(limit)
		}
		return &text.File{Path: path, Text: strings.TrimPrefix(unsaved, "\uFEFF")}, nil
	}
	file, err := openFile(path)
	if err != nil {
		return &text.File{Path: path}, err
	}
	defer file.Close()

	buffer := readBuffers.Get().(*bytes.Buffer)
	defer readBuffers.Put(buffer)
	buffer.Reset()
	if _, err := buffer.ReadFrom(io.LimitReader(file, int64(limit)+1)); err != nil {
		return &text.File{Path: path}, err
	}
	if buffer.Len() > limit {
		return &text.File{Path: path}, tooLarge(limit)
	}
	return text.Decode(path, buffer.Bytes())
}

func tooLarge(limit int) error {
	return fmt.Errorf("it is larger than the limit of %d MB", limit>>20)
}

func whole(file *text.File) text.Span { return text.SpanOf(0, len(file.Text)) }
