package warehouse

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"rockygo/engine/internal/tabular"
)

// Importer is a Conn that takes rows from this machine.
type Importer interface {
	// TypeFor spells the type of a new column. An unknown one is text.
	TypeFor(t tabular.Type) string
	// Import changes the target wholly or not at all, and returns how many rows each source had.
	// A fault in one source is a *SourceError.
	Import(ctx context.Context, load Import) (rows []int64, err error)
}

// Namer is an Importer whose queries fold a name that is not quoted, and then tell case apart.
type Namer interface {
	// NameFor gives the name that a file's column is to have.
	NameFor(header string) string
}

// ParquetImporter is an Importer whose sources may be Parquet files.
type ParquetImporter interface {
	// ParquetColumns describes a file. A column is Nullable only if it holds a NULL.
	ParquetColumns(ctx context.Context, path string) ([]Column, error)
}

// Import is some files that go into one table.
type Import struct {
	Target Name
	// Create, unless it is nil, makes the table with these columns in place of any other, and its schema if that is missing.
	Create []Column
	// Empty deletes the table's rows first.
	Empty   bool
	Sources []Source
	// Before and After are the user's own statements.
	Before, After []string
}

// Source is one file.
type Source struct {
	Path string
	// Columns are the target's columns that the file's go into, in the file's order.
	Columns []Column
	// Rows is nil for a Parquet file.
	Rows tabular.Rows
}

// SourceError is a fault in one of an Import's sources.
type SourceError struct {
	Index int
	Cause error
}

func (e *SourceError) Error() string { return e.Cause.Error() }
func (e *SourceError) Unwrap() error { return e.Cause }

// Misfit words the fault of a value that the warehouse will not take as its column's type.
func (s Source) Misfit(line int, column Column, value string) error {
	return &tabular.Fault{Path: s.Path, Line: line, Message: fmt.Sprintf(
		"column %s has %.60q, which its type %s cannot hold; correct the value, or give the column another type", column.Name, value, column.Type)}
}

// WriteCSV writes rows as bulk loaders take them: UTF-8, no header, each value in quotes and
// NULL as nothing. The first field is the row's line in its file. It returns the longest row's size.
func WriteCSV(to io.Writer, rows tabular.Rows) (longest int, _ error) {
	out := bufio.NewWriterSize(to, 1<<16)
	var line []byte
	for row, err := range rows {
		if err != nil {
			return 0, err
		}
		line = strconv.AppendInt(line[:0], int64(row.Line), 10)
		for _, value := range row.Values {
			if line = append(line, ','); !value.Null {
				line = append(append(append(line, '"'), strings.ReplaceAll(value.Text, `"`, `""`)...), '"')
			}
		}
		line = append(line, '\n')
		if _, err := out.Write(line); err != nil {
			return 0, err
		}
		longest = max(longest, len(line))
	}
	return longest, out.Flush()
}
