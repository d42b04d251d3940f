// Package tabular reads CSV, TSV and JSON Lines files as typed rows, for any warehouse.
//
// A file is streamed twice and never held: Open learns its columns from every row, and Rows
// gives each value in one plain spelling. Nothing is guessed and nothing is rounded. A value
// with two readings, or one that its column's type cannot hold, is a *Fault that names its line.
package tabular

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"rockygo/internal/project"
)

// Options says how to read a file. What they leave open is decided by the file's own evidence.
type Options struct {
	project.FileOptions
	JSON bool
	// Settings and Types say where a user would write an option or a column's type, for messages.
	Settings, Types string
}

// File is a file that has been read through once.
type File struct {
	Path    string
	Columns []*Column
	Count   int64    // of rows
	Notes   []string // what its author might not expect of the reading

	options Options
	layout  layout
	keys    map[string]int // the column of each JSON key
	// quotesAll is true if even numbers are in quotes, so that "" is the only way to write NULL.
	quotesAll bool
}

// Row is one record, whose values are good until the next one is read.
type Row struct {
	Line   int
	Values []Value
}

// Value is NULL, or text. A number has a decimal point and no groups, a date is YYYY-MM-DD,
// a timestamp is in UTC, and a boolean is true or false.
type Value struct {
	Text string
	Null bool
}

// Rows is a stream that ends at its first error.
type Rows = iter.Seq2[Row, error]

// Fault is what is wrong at one line of a file.
type Fault struct {
	Path    string
	Line    int
	Message string
}

func (f *Fault) Error() string { return fmt.Sprintf("%s:%d: %s", f.Path, f.Line, f.Message) }

func (f *File) fault(line int, format string, args ...any) error {
	return &Fault{f.Path, line, fmt.Sprintf(format, args...)}
}

func (f *File) note(line int, format string, args ...any) {
	f.Notes = append(f.Notes, f.fault(line, format, args...).Error())
}

// set words a fix that is an option.
func (f *File) set(format string, args ...any) string {
	return "set " + fmt.Sprintf(format, args...) + " " + f.options.Settings
}

// shown quotes a value, and cuts a long one short.
func shown(value string) string {
	if utf8.RuneCountInString(value) > 60 {
		return fmt.Sprintf("%.60q…", value)
	}
	return fmt.Sprintf("%q", value)
}

// Open reads a file through, to learn its columns and their types.
func Open(ctx context.Context, path string, options Options) (*File, error) {
	f := &File{Path: path, options: options, keys: map[string]int{}}
	if !options.JSON {
		if err := f.findLayout(); err != nil {
			return nil, err
		}
	}
	if err := f.survey(ctx); err != nil {
		return nil, err
	}
	if len(f.Columns) == 0 {
		return nil, f.errEmpty()
	}
	return f, nil
}

func (f *File) errEmpty() error { return fmt.Errorf("%s is empty: it names no column", f.Path) }

func (f *File) isTSV() bool { return strings.EqualFold(filepath.Ext(f.Path), ".tsv") }

// eachRecord visits the rows of data. A record may have fewer cells than the file has columns.
func (f *File) eachRecord(ctx context.Context, visit func(*record) error) error {
	in, err := f.openLines()
	if err != nil {
		return err
	}
	defer in.close()
	seen := 0
	watched := func(r *record) error {
		if seen++; seen%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		return visit(r)
	}
	if f.options.JSON {
		return f.eachObject(in, watched)
	}
	return f.eachDataRow(in, watched)
}

var errStopped = errors.New("stopped")

// Rows reads the file again, with a type for each of its columns.
func (f *File) Rows(ctx context.Context, types []Type) (Rows, error) {
	spellers := make([]speller, len(types))
	for i, t := range types {
		var err error
		if spellers[i], err = f.speller(f.Columns[i], t); err != nil {
			return nil, err
		}
	}
	return func(yield func(Row, error) bool) {
		values, left := make([]Value, len(types)), f.Count
		err := f.eachRecord(ctx, func(r *record) error {
			if err := f.spellRow(r, spellers, values); err != nil {
				return err
			}
			if left--; !yield(Row{r.line, values}, nil) {
				return errStopped
			}
			return nil
		})
		if err == nil && (left != 0 || len(f.Columns) != len(types)) {
			err = fmt.Errorf("%s changed while it was being loaded", f.Path)
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(Row{}, err)
		}
	}, nil
}

func (f *File) spellRow(r *record, spellers []speller, values []Value) error {
	for i, s := range spellers {
		c := r.at(s.column.index)
		if values[i] = (Value{Null: true}); c.text == "" && (c.form == bare || f.quotesAll || !s.keepsEmpty) {
			continue
		}
		text, ok := s.spell(c)
		if !ok {
			return f.fault(r.line, "column %s has %s, which is not %s; correct the value, or give the column another type",
				s.column.Name, shown(c.text), s.expects)
		}
		values[i] = Value{Text: text}
	}
	return nil
}

// IsJSON reports whether the file is JSON Lines.
func (f *File) IsJSON() bool { return f.options.JSON }
