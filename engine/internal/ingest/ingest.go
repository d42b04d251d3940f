// Package ingest loads files into a table, for seeds and load pipelines alike.
//
// Every file is read through and judged before the warehouse is written, and all the files
// of a table go in together or not at all, so a load that fails can be repeated.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"rockygo/engine/internal/tabular"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

// The formats, as a load pipeline spells them.
const (
	CSV       = "csv"
	Parquet   = "parquet"
	JSONLines = "json_lines"
)

// Mode is what becomes of the table that is there.
type Mode uint8

// Only Replace changes the columns of a table that exists.
const (
	Append Mode = iota
	Truncate
	Replace
)

// File is a file to load.
type File struct{ Path, Format string }

// Request is the files of one table.
type Request struct {
	Target  warehouse.Name
	Mode    Mode
	Files   []File
	Options tabular.Options
	// Types gives SQL types to some columns of a new table. If TypesAt names their file, each must be of a column.
	Types   map[string]string
	TypesAt string
	// Missing, unless it is nil, is the error for a table that does not exist.
	Missing       error
	Contract      *project.LoadContract
	Before, After []string
	Warn          func(string)
}

// Outcome is what a Request came to. If one file has an Err, all have.
type Outcome struct {
	Files   []FileOutcome
	Columns int // of the table
}

// FileOutcome is one file's part in an Outcome.
type FileOutcome struct {
	Rows    int64
	Verdict *Verdict // nil if no contract was checked
	Err     error
}

// load is a Request under way.
type load struct {
	Request
	conn     warehouse.Conn
	importer warehouse.Importer
	outcome  Outcome
	sources  []*source
	columns  []warehouse.Column // of the table, as it is or will be
	exists   bool               // and is kept
}

// Load carries out a Request.
func Load(ctx context.Context, conn warehouse.Conn, request Request) Outcome {
	l := &load{Request: request, conn: conn, outcome: Outcome{Files: make([]FileOutcome, len(request.Files))}}
	var err error
	for _, stage := range []func(context.Context) error{l.findTable, l.readFiles, l.checkContract, l.planTable, l.write} {
		if err = cmp.Or(ctx.Err(), l.firstFault()); err == nil {
			err = stage(ctx)
		}
		if err != nil {
			break
		}
	}
	for i := range l.outcome.Files {
		l.outcome.Files[i].Err = cmp.Or(l.outcome.Files[i].Err, err, l.firstFault())
	}
	return l.outcome
}

// firstFault is the error for the other files of a table, once one has failed.
func (l *load) firstFault() error {
	if i := slices.IndexFunc(l.outcome.Files, func(f FileOutcome) bool { return f.Err != nil && !errors.Is(f.Err, errWithOthers) }); i >= 0 {
		return fmt.Errorf("%w: %s failed, and the files of %s go in together", errWithOthers, l.Files[i].Path, l.Target)
	}
	return nil
}

var errWithOthers = errors.New("not loaded")

func (l *load) findTable(ctx context.Context) error {
	var ok bool
	if l.importer, ok = l.conn.(warehouse.Importer); !ok {
		return errors.New("loading files into this type of warehouse is not supported by this release")
	}
	if _, err := l.conn.Schemas(ctx, l.Target.Catalog); err != nil {
		return err
	}
	described, err := l.conn.Describe(ctx, []warehouse.Name{l.Target})
	if err != nil {
		return err
	}
	switch table := described[0]; {
	case table.Kind == warehouse.View:
		return fmt.Errorf("%s is a view, and only a table can be loaded; drop it, or choose another target", l.Target)
	case errors.Is(table.Err, warehouse.ErrNotFound):
		return l.Missing
	case l.Mode != Replace:
		l.exists, l.columns = true, table.Columns
		return table.Err
	}
	return nil
}

func (l *load) write(ctx context.Context) error {
	work := warehouse.Import{Target: l.Target, Empty: l.Mode == Truncate, Before: l.Before, After: l.After}
	if !l.exists {
		work.Create = l.columns
	}
	for i, s := range l.sources {
		source, err := l.fit(ctx, s)
		work.Sources, l.outcome.Files[i].Err = append(work.Sources, source), err
	}
	if err := l.firstFault(); err != nil {
		return err
	}
	rows, err := l.importer.Import(ctx, work)
	if fault, ok := errors.AsType[*warehouse.SourceError](err); ok {
		l.outcome.Files[fault.Index].Err = fault.Cause
		return l.firstFault()
	} else if err != nil {
		return err
	}
	for i := range rows {
		l.outcome.Files[i].Rows = rows[i]
	}
	l.outcome.Columns = len(l.columns)
	return nil
}
