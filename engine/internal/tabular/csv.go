package tabular

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// form is how a cell was written.
type form uint8

const (
	bare form = iota // and NULL if it is empty
	quoted
	jsonString
	jsonNested
)

type cell struct {
	text string
	form form
}

type record struct {
	line  int
	cells []cell
}

func (r *record) at(i int) cell {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return cell{}
}

func (r *record) filled() (n int) {
	for _, c := range r.cells {
		if c.text != "" {
			n++
		}
	}
	return n
}

// width counts the cells up to the last that holds anything.
func (r *record) width() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1].text == "" {
		n--
	}
	return n
}

// isBlank is false for a lone "", which is how a one-column file writes an empty string.
func (r *record) isBlank() bool { return r.width() == 0 && (len(r.cells) > 1 || r.at(0).form == bare) }

// readRecord splits the next record into r. It is ours because encoding/csv does not say
// which cells were quoted, and that is what keeps "" and " a " apart from NULL and a.
func (in *lines) readRecord(separator string, r *record) error {
	rest, err := in.next()
	if err != nil {
		return err
	}
	r.line, r.cells = in.number, r.cells[:0]
	for more := true; more; {
		var text, after string
		text, after, more = strings.Cut(rest, separator)
		c := cell{text: strings.TrimSpace(text)}
		if strings.HasPrefix(c.text, `"`) {
			if c, after, more, err = in.readQuoted(rest[strings.IndexByte(rest, '"')+1:], separator, c); err != nil {
				return err
			}
		}
		r.cells, rest = append(r.cells, c), after
	}
	return nil
}

// readQuoted starts after an opening quote. The cell as written stands for one such as "Big" Joe.
func (in *lines) readQuoted(rest, separator string, written cell) (_ cell, after string, more bool, _ error) {
	start := in.number
	text, rest, err := in.readToClosingQuote(rest)
	if err != nil {
		return cell{}, "", false, err
	}
	tail, after, more := strings.Cut(rest, separator)
	switch {
	case strings.TrimSpace(tail) == "":
		return cell{text, quoted}, after, more, nil
	case in.number == start && text != "" && !strings.Contains(text, separator) && !strings.HasSuffix(text, `\`) && !strings.HasSuffix(written.text, `"`):
		return written, after, more, nil
	}
	return cell{}, "", false, in.file.fault(start, `the quoted cell %s is followed by %s; write a quote inside quotes as ""`, shown(text), shown(tail))
}

func (in *lines) readToClosingQuote(rest string) (text, after string, err error) {
	var read strings.Builder
	for start := in.number; ; {
		part, after, closed := strings.Cut(rest, `"`)
		doubled := strings.HasPrefix(after, `"`)
		if closed && !doubled && read.Len() == 0 {
			return part, after, nil
		}
		read.WriteString(part)
		switch {
		case doubled:
			read.WriteByte('"')
			rest = after[1:]
		case closed:
			return read.String(), after, nil
		default:
			read.WriteByte('\n')
			if rest, err = in.next(); errors.Is(err, io.EOF) || read.Len() > maxRecordBytes {
				return "", "", in.file.fault(start, `the quote before %s is never closed; close it, or write it inside quotes as ""`, shown(read.String()))
			} else if err != nil {
				return "", "", err
			}
		}
	}
}

// eachDataRow visits what lies between the header and the footer.
func (f *File) eachDataRow(in *lines, visit func(*record) error) error {
	footer := 0
	if f.options.FooterRows != nil {
		footer = *f.options.FooterRows
	}
	var held []*record // may yet prove to be the footer
	for r := new(record); ; {
		if err := in.readRecord(f.layout.separator, r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if r.line < f.layout.firstLine || r.isBlank() {
			continue
		}
		if footer > 0 {
			if held = append(held, r); len(held) <= footer {
				r = new(record)
				continue
			}
			r, held = held[0], held[1:]
		}
		if err := f.checkRow(r); err != nil {
			return err
		}
		if err := visit(r); err != nil {
			return err
		}
	}
}

// checkRow refuses a row whose cells might not be under their own names.
func (f *File) checkRow(r *record) error {
	header := f.layout.header
	if !f.layout.fits(r) {
		return f.explainWidth(r)
	}
	for _, i := range f.layout.unnamed {
		if text := r.at(i).text; text != "" {
			return f.fault(header.line, "column %d has no name, though line %d has %s in it; name it, or, if this line is a title, %s",
				i+1, r.line, shown(text), f.set("skip_rows = %d", header.line))
		}
	}
	if f.options.HasHeader && f.layout.width > 1 && slices.Equal(r.cells, header.cells) {
		return f.fault(r.line, "the header is repeated here, as when files are joined; remove this line")
	}
	return nil
}

func (f *File) explainWidth(r *record) error {
	l := &f.layout
	fix := fmt.Sprintf("put a value that holds %q in quotes", l.separator)
	if len(r.cells) < l.width {
		fix = "fill it out, or, if it is a note below the table, " + f.set("footer_rows")
	} else if header := l.widerHeader(); header != nil {
		fix = fmt.Sprintf("if line %d is the header, under a title, %s; if not, %s", header.line, f.set("skip_rows = %d", header.line-1), fix)
	}
	return f.fault(r.line, "the row's count of cells is %d, but that of line %d is %d; %s", len(r.cells), l.header.line, l.width, fix)
}
