package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	duck "github.com/duckdb/duckdb-go/v2"

	"rockygo/engine/internal/tabular"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/boundary"
)

var importedTypes = map[tabular.Kind]string{
	tabular.Unknown: "VARCHAR", tabular.Text: "VARCHAR", tabular.Boolean: "BOOLEAN", tabular.Integer: "BIGINT", tabular.Float: "DOUBLE",
	tabular.Date: "DATE", tabular.Timestamp: "TIMESTAMP", tabular.Instant: "TIMESTAMP WITH TIME ZONE", tabular.JSON: "JSON",
}

func (*conn) TypeFor(t tabular.Type) string {
	if t.Kind == tabular.Decimal {
		return fmt.Sprintf("DECIMAL(38,%d)", t.Scale)
	}
	return importedTypes[t.Kind]
}

// importer is one Import under way.
type importer struct {
	*conn
	warehouse.Import
	spool string // a file for one source's rows at a time
	// reading is the table function over the source in hand.
	reading string
}

func (c *conn) Import(ctx context.Context, load warehouse.Import) (rows []int64, err error) {
	ctx, cancel := c.limited(ctx)
	defer cancel()
	dir, err := os.MkdirTemp("", "rocky-load-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	im := &importer{conn: c, Import: load, spool: filepath.Join(dir, "rows.csv")}
	err = inTransaction(ctx, c.db, func(tx *sql.Tx) error {
		rows, err = im.run(ctx, tx)
		return err
	})
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if fault, ok := errors.AsType[*warehouse.SourceError](err); ok {
		fault.Cause = im.explain(ctx, load.Sources[fault.Index], fault.Cause)
	}
	return rows, err
}

func (im *importer) run(ctx context.Context, tx *sql.Tx) ([]int64, error) {
	if err := execAll(ctx, tx, "pre_hook", im.Before); err != nil {
		return nil, err
	}
	if err := execAll(ctx, tx, "preparing "+im.Target.String(), im.preparation()); err != nil {
		return nil, err
	}
	rows := make([]int64, len(im.Sources))
	for i, source := range im.Sources {
		var err error
		if rows[i], err = im.insert(ctx, tx, source); err != nil {
			return nil, &warehouse.SourceError{Index: i, Cause: err}
		}
		boundary.Pass("file inserted")
	}
	return rows, execAll(ctx, tx, "post_hook", im.After)
}

func execAll(ctx context.Context, tx *sql.Tx, what string, statements []string) error {
	for _, statement := range statements {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%s failed: %w", what, explainWrite(ctx, err))
		}
	}
	return nil
}

func (im *importer) preparation() []string {
	switch {
	case im.Create != nil:
		columns := make([]string, len(im.Create))
		for i, column := range im.Create {
			columns[i] = qualified(column.Name) + " " + column.Type
		}
		return []string{im.CreateSchema(im.Target.Parent()), fmt.Sprintf("CREATE OR REPLACE TABLE %s (%s)", im.target(im.Target), strings.Join(columns, ", "))}
	case im.Empty:
		return []string{"DELETE FROM " + im.target(im.Target)}
	}
	return nil
}

// insert reads a source's columns by position, as c0, c1 and so on, and lets the table's types convert them.
func (im *importer) insert(ctx context.Context, tx *sql.Tx, source warehouse.Source) (rows int64, err error) {
	names, fields := make([]string, len(source.Columns)), make([]string, len(source.Columns))
	for i, column := range source.Columns {
		names[i], fields[i] = qualified(column.Name), fmt.Sprintf("c%d", i)
	}
	if source.Rows == nil {
		im.reading = fmt.Sprintf("%s AS file(%s)", readParquet(source.Path), strings.Join(fields, ", "))
		err = im.requireLossless(ctx, tx, source)
	} else {
		im.reading, err = im.spoolRows(source.Rows, fields)
	}
	if err != nil {
		return 0, err
	}
	err = tx.QueryRowContext(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s",
		im.target(im.Target), strings.Join(names, ", "), strings.Join(fields, ", "), im.reading)).Scan(&rows)
	return rows, err
}

// spoolRows goes through a file, which DuckDB reads and converts on every core.
func (im *importer) spoolRows(rows tabular.Rows, fields []string) (reading string, _ error) {
	file, err := os.Create(im.spool)
	if err != nil {
		return "", err
	}
	longest, err := warehouse.WriteCSV(file, rows)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	return fmt.Sprintf(`read_csv(%s, auto_detect = false, header = false, delim = ',', quote = '"', escape = '"', new_line = '\n', `+
		`allow_quoted_nulls = false, hive_partitioning = false, max_line_size = %d, columns = {line: 'BIGINT', %s})`,
		fileLiteral(im.spool), max(longest+1024, 1<<18), joined(fields, "#: 'VARCHAR'", ", ")), nil
}

var globEscaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// fileLiteral names one local file, where DuckDB would take a pattern, a URL or a home directory.
func fileLiteral(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return literal(globEscaper.Replace(path))
}

// explain finds the line of a value that did not convert, since DuckDB names only the value.
func (im *importer) explain(ctx context.Context, source warehouse.Source, err error) error {
	if _, isOurs := errors.AsType[*duck.Error](err); !isOurs {
		return err
	}
	if source.Rows != nil && isType(err, duck.ErrorTypeConversion) {
		for i, column := range source.Columns {
			var line int
			var value string
			query := fmt.Sprintf("SELECT line, c%d AS value FROM %s WHERE value IS NOT NULL AND TRY_CAST(value AS %s) IS NULL LIMIT 1", i, im.reading, column.Type)
			if im.db.QueryRowContext(ctx, query).Scan(&line, &value) == nil {
				return source.Misfit(line, column, value)
			}
		}
	}
	return fmt.Errorf("%s: %w", source.Path, withLine(explainWrite(ctx, err)))
}
