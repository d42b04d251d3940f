package warehouse

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"rockygo/engine/internal/tabular"
)

// AsText streams a source's rows to a reader, a line each, with tabs between the values, backslash
// escapes and \N for NULL. It returns how many were written, and any fault in the file.
func (s Source) AsText(read func(io.Reader)) (rows int64, fault error) {
	out, in := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		rows, fault = writeText(in, s.Rows)
		in.CloseWithError(fault)
	}()
	read(out)
	out.Close()
	if <-done; errors.Is(fault, io.ErrClosedPipe) {
		return rows, nil // the reader knows why it stopped
	}
	return rows, fault
}

// MisfitAt is Misfit for the nth row, counted from 1, and a column's index. It is nil if there is no such value.
func (s Source) MisfitAt(nth, column int) error {
	for row, err := range s.Rows {
		if nth--; err == nil && nth == 0 && column >= 0 && column < len(row.Values) {
			return s.Misfit(row.Line, s.Columns[column], row.Values[column].Text)
		}
	}
	return nil
}

var textEscaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

func writeText(to io.Writer, rows tabular.Rows) (count int64, _ error) {
	out := bufio.NewWriterSize(to, 1<<16)
	for row, err := range rows {
		if err != nil {
			return count, err
		}
		count++
		// A failed write is kept by out, and returned by every later one.
		for i, value := range row.Values {
			if i > 0 {
				_ = out.WriteByte('\t')
			}
			if value.Null {
				_, _ = out.WriteString(`\N`)
			} else {
				_, _ = textEscaper.WriteString(out, value.Text)
			}
		}
		if err := out.WriteByte('\n'); err != nil {
			return count, err
		}
	}
	return count, out.Flush()
}
