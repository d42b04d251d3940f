package duckdb

import (
	"context"

	"rockygo/engine/internal/warehouse"
)

const contentsQuery = `
	SELECT database_name, schema_name, table_name, column_name, data_type, is_nullable FROM duckdb_columns()
	WHERE NOT internal
	ORDER BY database_name <> current_database(), database_name, schema_name, table_name, column_index`

func (c *conn) Contents(ctx context.Context) (all []warehouse.Description, err error) {
	var name warehouse.Name
	var column warehouse.Column
	fields := []any{&name.Catalog, &name.Schema, &name.Table, &column.Name, &column.Type, &column.Nullable}
	err = c.eachRow(ctx, contentsQuery, nil, fields, func() {
		if len(all) == 0 || all[len(all)-1].Name != name {
			all = append(all, warehouse.Description{Name: name})
		}
		all[len(all)-1].Columns = append(all[len(all)-1].Columns, column)
	})
	return all, err
}

func (c *conn) Functions(ctx context.Context) (names []string, err error) {
	var name string
	err = c.eachRow(ctx, "SELECT DISTINCT function_name FROM duckdb_functions() WHERE NOT internal", nil, []any{&name}, func() {
		names = append(names, name)
	})
	return names, err
}
