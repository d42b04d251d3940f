package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"rockygo/engine/internal/warehouse"
)

func readParquet(path string) string {
	return "read_parquet(" + fileLiteral(path) + ", hive_partitioning = false)"
}

func (c *conn) ParquetColumns(ctx context.Context, path string) ([]warehouse.Column, error) {
	columns, err := c.Columns(ctx, "FROM "+readParquet(path))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read as Parquet: %w", path, err)
	}
	tests, answers := make([]string, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		if column.Type == "" {
			columns[i].Type = "VARCHAR"
		}
		tests[i], answers[i] = "count(*) > count("+qualified(column.Name)+")", &columns[i].Nullable
	}
	if err := c.db.QueryRowContext(ctx, "SELECT "+strings.Join(tests, ", ")+" FROM "+readParquet(path)).Scan(answers...); err != nil {
		return nil, fmt.Errorf("%s cannot be read as Parquet: %w", path, withLine(err))
	}
	return columns, nil
}

// requireLossless refuses a Parquet value that its column would round or cut short, as DuckDB's casts do.
func (im *importer) requireLossless(ctx context.Context, tx *sql.Tx, source warehouse.Source) error {
	own, err := im.Columns(ctx, "FROM "+im.reading)
	if err != nil {
		return err
	}
	for i, column := range source.Columns {
		if own[i].Type == column.Type || own[i].Type == "" {
			continue
		}
		var value string
		err := tx.QueryRowContext(ctx, fmt.Sprintf("SELECT %[1]s::VARCHAR FROM %[2]s WHERE TRY_CAST(TRY_CAST(%[1]s AS %[3]s) AS %[4]s) IS DISTINCT FROM %[1]s LIMIT 1",
			own[i].Name, im.reading, column.Type, own[i].Type)).Scan(&value)
		if err == nil {
			return fmt.Errorf("%s: column %s has %.60q, which its type %s cannot hold as it is; give the column the type %s", source.Path, column.Name, value, column.Type, own[i].Type)
		} else if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
	}
	return nil
}
