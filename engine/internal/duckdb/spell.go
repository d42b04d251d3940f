package duckdb

import (
	"fmt"
	"strings"

	"rockygo/engine/internal/warehouse"
	"rockygo/internal/dialect"
	"rockygo/internal/project"
)

var keywords = map[warehouse.Kind]string{warehouse.Table: "TABLE", warehouse.View: "VIEW"}

// CheckStrategy implements warehouse.Limits.
func (Database) CheckStrategy(strategy string) error {
	if strategy == project.MaterializedView || strategy == project.DynamicTable {
		return warehouse.Lacks("DuckDB", strategy, "which has no "+strings.ReplaceAll(strategy, "_", " ")+"s; use view or full_refresh")
	}
	return nil
}

// CheckName implements warehouse.Limits. Its catalog is judged once connected, since a script may attach more.
func (Database) CheckName(warehouse.Name) error { return nil }

// CreateSchema implements warehouse.Speller.
func (Database) CreateSchema(schema warehouse.Schema) string {
	return "CREATE SCHEMA IF NOT EXISTS " + qualified(schema.Catalog, schema.Name)
}

// Replace implements warehouse.Speller.
func (d Database) Replace(kind warehouse.Kind, target warehouse.Name, query string) []string {
	return []string{fmt.Sprintf("CREATE OR REPLACE %s %s AS\n%s", keywords[kind], d.target(target), query)}
}

// Drop implements warehouse.Speller.
func (d Database) Drop(kind warehouse.Kind, target warehouse.Name) string {
	return fmt.Sprintf("DROP %s %s", keywords[kind], d.target(target))
}

// target adds the catalog where DuckDB would otherwise find x.table ambiguous,
// x being both a schema and the catalog.
func (d Database) target(name warehouse.Name) string {
	if name.Catalog == "" && dialect.Fold(name.Schema) == dialect.Fold(d.Catalog) {
		name.Catalog = d.Catalog
	}
	return relation(name)
}

func relation(name warehouse.Name) string { return qualified(name.Catalog, name.Schema, name.Table) }

func qualified(parts ...string) string { return dialect.DuckDB().Qualified(parts...) }

func literal(value string) string { return "'" + strings.ReplaceAll(value, "'", "''") + "'" }
