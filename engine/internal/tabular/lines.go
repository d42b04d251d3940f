package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRecordBytes keeps a quote that is never closed from pulling a whole file into memory.
const maxRecordBytes = 16 << 20

// lines reads a file as UTF-8, a line at a time.
type lines struct {
	file    *File
	handle  *os.File
	scanner *bufio.Scanner
	number  int // of the last line read
}

// openLines starts after the rows that the options skip.
func (f *File) openLines() (*lines, error) {
	var decoder transform.Transformer = transform.Nop
	if name := f.options.Encoding; name != "" {
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, fmt.Errorf("there is no encoding %q; %s", name, f.set(`one such as encoding = "windows-1252"`))
		}
		if encoding != unicode.UTF8 { // whose decoder would hide bad bytes
			decoder = encoding.NewDecoder()
		}
	}
	handle, err := os.Open(f.Path)
	if err != nil {
		return nil, err
	}
	scanner := bufio.NewScanner(transform.NewReader(bufio.NewReaderSize(handle, 1<<16), unicode.BOMOverride(decoder)))
	scanner.Buffer(make([]byte, 1<<16), maxRecordBytes)
	scanner.Split(splitLines())
	in := &lines{file: f, handle: handle, scanner: scanner}
	for in.number < f.options.SkipRows && scanner.Scan() {
		in.number++
	}
	return in, nil
}

func (in *lines) close() { in.handle.Close() }

// splitLines ends a line at LF, CRLF or a lone CR, and searches no byte twice.
func splitLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		end := searched
		for end < len(data) && data[end] != '\n' && data[end] != '\r' {
			end++
		}
		if searched = end; len(data) == 0 || !atEOF && end >= len(data)-1 {
			return 0, nil, nil
		}
		if searched = 0; bytes.HasPrefix(data[end:], []byte("\r\n")) {
			return end + 2, data[:end], nil
		}
		return min(end+1, len(data)), data[:end], nil
	}
}

// next returns io.EOF after the last line.
func (in *lines) next() (string, error) {
	if !in.scanner.Scan() {
		switch err := in.scanner.Err(); {
		case err == nil:
			return "", io.EOF
		case errors.Is(err, bufio.ErrTooLong):
			return "", in.file.fault(in.number+1, "the line is longer than the limit of %d MB", maxRecordBytes>>20)
		default:
			return "", fmt.Errorf("%s: %w", in.file.Path, err)
		}
	}
	in.number++
	line := in.scanner.Text()
	switch f := in.file; {
	case in.number == 1 && strings.HasPrefix(line, "PK\x03\x04"):
		return "", f.fault(1, "this is a workbook or a zip archive, and not text; save it as CSV")
	case in.number == 1 && strings.Contains(line[:min(2, len(line))], "\x00"):
		return "", f.fault(1, "the text has zero bytes, as UTF-16 does; save the file as UTF-8, or %s", f.set(`encoding = "utf-16le" or "utf-16be"`))
	case !utf8.ValidString(line):
		return "", f.fault(in.number, "%s is not UTF-8; save the file as UTF-8, or %s", shown(line), f.set(`its encoding, such as encoding = "windows-1252",`))
	}
	return line, nil
}
