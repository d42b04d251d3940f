package duckdb

import (
	"context"
	"fmt"

	"rockygo/engine/internal/warehouse"
)

// Schemas nested in another have no three-part name, so they are left out.
const (
	schemasQuery = `
		SELECT oid, schema_name FROM duckdb_schemas()
		WHERE database_name = current_database() AND parent_schema IS NULL`
	relationsQuery = `
		SELECT oid, schema_name, name, kind FROM (
			SELECT table_oid AS oid, schema_oid, schema_name, table_name AS name, 'table' AS kind FROM duckdb_tables()
			UNION ALL
			SELECT view_oid, schema_oid, schema_name, view_name, 'view' FROM duckdb_views() WHERE NOT internal
		)
		WHERE schema_oid IN (SELECT oid FROM (` + schemasQuery + `))
		ORDER BY schema_name, name`
	columnsQuery = `
		SELECT table_oid, column_name, data_type, is_nullable FROM duckdb_columns()
		WHERE table_oid IN (SELECT unnest($1::BIGINT[]))
		ORDER BY table_oid, column_index`
)

// eachRow scans every row of a query into fields and calls visit for it.
func (c *conn) eachRow(ctx context.Context, query string, args, fields []any, visit func()) error {
	rows, err := c.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

func (c *conn) isOwn(catalog string) bool {
	return catalog == "" || c.Fold(catalog) == c.Fold(c.Catalog)
}

func (c *conn) Schemas(ctx context.Context, catalog string) ([]string, error) {
	if !c.isOwn(catalog) {
		return nil, warehouse.NotFound(fmt.Errorf(
			"there is no catalog %s: DuckDB names its one catalog after the database file, so here it is %s", catalog, c.Catalog))
	}
	var names []string
	var name string
	err := c.eachRow(ctx, schemasQuery+" ORDER BY schema_name", nil, []any{new(int64), &name}, func() {
		names = append(names, name)
	})
	return names, err
}

// entry is a relation and the number that DuckDB's catalog knows it by.
type entry struct {
	warehouse.Relation
	oid int64
}

func (c *conn) entries(ctx context.Context) ([]entry, error) {
	var all []entry
	e := entry{Relation: warehouse.Relation{Name: warehouse.Name{Catalog: c.Catalog}}}
	err := c.eachRow(ctx, relationsQuery, nil, []any{&e.oid, &e.Name.Schema, &e.Name.Table, &e.Kind}, func() {
		all = append(all, e)
	})
	return all, err
}

func (c *conn) Relations(ctx context.Context, schema warehouse.Schema) ([]warehouse.Relation, error) {
	all, err := c.entries(ctx)
	var found []warehouse.Relation
	for _, e := range all {
		if c.isOwn(schema.Catalog) && (schema.Name == "" || c.Fold(e.Name.Schema) == c.Fold(schema.Name)) {
			found = append(found, e.Relation)
		}
	}
	return found, err
}

func (c *conn) Describe(ctx context.Context, names []warehouse.Name) ([]warehouse.Description, error) {
	found, err := c.resolve(ctx, names)
	if err != nil {
		return nil, err
	}
	columns, err := c.tableColumns(ctx, found)
	if err != nil {
		return nil, err
	}
	descriptions := make([]warehouse.Description, len(names))
	for i, e := range found {
		d := &descriptions[i]
		switch d.Name, d.Kind = e.Name, e.Kind; e.Kind {
		case warehouse.Table:
			d.Columns = columns[e.oid]
		case warehouse.View:
			d.Columns, d.Err = c.viewColumns(ctx, names[i])
		default:
			d.Err = warehouse.NotFound(fmt.Errorf("%s does not exist", names[i]))
		}
	}
	return descriptions, ctx.Err()
}

// resolve finds what a query would read by each name. An absent one has no Kind.
func (c *conn) resolve(ctx context.Context, names []warehouse.Name) ([]entry, error) {
	all, err := c.entries(ctx)
	if err != nil {
		return nil, err
	}
	byName := make(map[[2]string]entry, len(all))
	for _, e := range all {
		byName[[2]string{c.Fold(e.Name.Schema), c.Fold(e.Name.Table)}] = e
	}
	found := make([]entry, len(names))
	for i, name := range names {
		schema, table := c.Fold(name.Schema), c.Fold(name.Table)
		e, exists := byName[[2]string{schema, table}]
		if !exists && name.Catalog == "" && c.isOwn(schema) {
			// A two-part name may also be catalog.table.
			e, exists = byName[[2]string{"main", table}]
			e.Name.Schema = name.Schema
		}
		if !exists || !c.isOwn(name.Catalog) {
			e = entry{Relation: warehouse.Relation{Name: name}}
			if schema == "information_schema" || schema == "pg_catalog" {
				e.Kind = warehouse.View // built in, so no catalog lists it as its own
			}
		}
		if e.Name.Catalog == "" {
			e.Name.Catalog = c.Catalog
		}
		found[i] = e
	}
	return found, nil
}

func (c *conn) tableColumns(ctx context.Context, entries []entry) (map[int64][]warehouse.Column, error) {
	var oids []int64
	for _, e := range entries {
		if e.Kind == warehouse.Table {
			oids = append(oids, e.oid)
		}
	}
	columns := make(map[int64][]warehouse.Column, len(oids))
	if len(oids) == 0 {
		return columns, nil
	}
	var oid int64
	var column warehouse.Column
	err := c.eachRow(ctx, columnsQuery, []any{oids}, []any{&oid, &column.Name, &column.Type, &column.Nullable}, func() {
		columns[oid] = append(columns[oid], column)
	})
	return columns, err
}

// viewColumns binds the view afresh: the catalog keeps the columns that it had
// when it was created. A view enforces nothing, so every column may be NULL.
func (c *conn) viewColumns(ctx context.Context, name warehouse.Name) ([]warehouse.Column, error) {
	columns, err := c.described(ctx, relation(name))
	if err != nil {
		return nil, withLine(err) // the line that DuckDB quotes is ours, and the fault is in the view
	}
	return columns, nil
}

func (c *conn) Columns(ctx context.Context, query string) ([]warehouse.Column, error) {
	columns, err := c.described(ctx, "SELECT * FROM ("+query+"\n)")
	if err != nil {
		return nil, withLine(explainWrite(ctx, err))
	}
	for i := range columns {
		if columns[i].Type == `"NULL"` {
			columns[i].Type = ""
		}
	}
	return columns, nil
}

func (c *conn) described(ctx context.Context, what string) (columns []warehouse.Column, err error) {
	column := warehouse.Column{Nullable: true}
	err = c.eachRow(ctx, "SELECT column_name, column_type FROM (DESCRIBE "+what+")", nil, []any{&column.Name, &column.Type}, func() {
		columns = append(columns, column)
	})
	return columns, err
}
