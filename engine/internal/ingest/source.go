package ingest

import (
	"context"
	"fmt"
	"slices"

	"rockygo/engine/internal/duckdb"
	"rockygo/engine/internal/tabular"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/parallel"
)

// source is a file that has been read through.
type source struct {
	path string
	text *tabular.File // nil for Parquet
	// converted is the rows of a Parquet file that the warehouse cannot read itself.
	converted tabular.Rows
	fields    []field
}

// field is a column of a file.
type field struct {
	name     string
	holds    tabular.Type
	declared string // its SQL type, where the file states one
	nullable bool
	nullLine int // of the first NULL, if that is known
	note     string
}

func (l *load) readFiles(ctx context.Context) error {
	l.sources = make([]*source, len(l.Files))
	parallel.For(len(l.Files), func(i int) {
		if l.Files[i].Format == Parquet {
			l.sources[i], l.outcome.Files[i].Err = l.readParquet(ctx, l.Files[i].Path)
		} else {
			l.sources[i], l.outcome.Files[i].Err = l.readText(ctx, l.Files[i])
		}
	})
	for _, s := range l.sources {
		l.rename(s)
		if s != nil && s.text != nil {
			for _, note := range s.text.Notes {
				l.Warn(note)
			}
		}
	}
	return nil
}

func (l *load) readText(ctx context.Context, file File) (*source, error) {
	options := l.Options
	options.JSON = file.Format == JSONLines
	text, err := tabular.Open(ctx, file.Path, options)
	if err != nil {
		return nil, err
	}
	s := &source{path: file.Path, text: text}
	for i, c := range text.Columns {
		f := field{name: c.Name, holds: c.Type, nullable: c.NullLine > 0, nullLine: c.NullLine, note: c.Note}
		if l.isPositional(s) && i < len(l.columns) {
			f.name = l.columns[i].Name
		}
		s.fields = append(s.fields, f)
	}
	return s, nil
}

// isPositional reports whether a file's columns have no names, and so take those of the table.
func (l *load) isPositional(s *source) bool {
	return s.text != nil && !l.Options.HasHeader && !s.text.IsJSON()
}

func (l *load) readParquet(ctx context.Context, path string) (*source, error) {
	reader, ok := l.conn.(warehouse.ParquetImporter)
	if !ok {
		return convertParquet(ctx, path)
	}
	columns, err := reader.ParquetColumns(ctx, path)
	if err != nil {
		return nil, err
	}
	s := &source{path: path}
	for _, c := range columns {
		s.fields = append(s.fields, field{name: c.Name, holds: tabular.TypeNamed(c.Type), declared: c.Type, nullable: c.Nullable})
	}
	return s, nil
}

func convertParquet(ctx context.Context, path string) (*source, error) {
	columns, rows, err := duckdb.ReadParquet(ctx, path)
	s := &source{path: path, converted: rows}
	for _, c := range columns {
		if c.Type == "BLOB" {
			return nil, fmt.Errorf("%s: column %s is binary, which can be loaded only into DuckDB", path, c.Name)
		}
		s.fields = append(s.fields, field{name: c.Name, holds: tabular.TypeNamed(c.Type), nullable: c.Nullable})
	}
	return s, err
}

// requireRoom refuses a converted column whose values the table's would round or cut short.
func (s *source) requireRoom(columns []warehouse.Column, types []tabular.Type) error {
	for i, f := range s.fields {
		from, to := f.holds, types[i]
		if from.Kind.IsTime() && to.Kind == tabular.Date && from.Kind != tabular.Date ||
			(to.Kind == tabular.Integer || to.Kind == tabular.Decimal) && (from.Kind == tabular.Float || from.Scale > to.Scale) {
			return fmt.Errorf("%s: column %s has values that its type %s may not hold as they are; give the column a wider type", s.path, f.name, columns[i].Type)
		}
	}
	return nil
}

// rename gives a file's columns the names that a query would read them by, unless the table has them as they are.
func (l *load) rename(s *source) {
	namer, folds := l.conn.(warehouse.Namer)
	for i := 0; folds && s != nil && i < len(s.fields); i++ {
		if f := &s.fields[i]; !slices.ContainsFunc(l.columns, func(c warehouse.Column) bool { return c.Name == f.name }) {
			f.name = namer.NameFor(f.name)
		}
	}
}
