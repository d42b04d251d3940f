package duckdb

import (
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/ansi"
	"rockygo/engine/internal/warehouse"
)

// batch holds a query's rows while they are loaded. It is private to the connection.
const batch = "temp.main.__rocky_batch"

func staged(query string, statements ...string) []string {
	return slices.Concat([]string{"CREATE OR REPLACE TEMP TABLE __rocky_batch AS\n" + query}, statements, []string{"DROP TABLE " + batch})
}

func sameKeys(keys []string) string {
	return joined(keys, "__old.# IS NOT DISTINCT FROM __new.#", " AND ")
}

// Insert implements warehouse.Loader.
func (d Database) Insert(target warehouse.Name, rows warehouse.Rows) []string {
	return []string{fmt.Sprintf("INSERT INTO %s BY NAME (\n%s\n)", d.target(target), rows.Query)}
}

// Upsert implements warehouse.Loader.
func (d Database) Upsert(target warehouse.Name, rows warehouse.Rows, keys, update []string) []string {
	change := "BY NAME"
	if len(update) > 0 {
		change = "SET " + joined(update, "# = __new.#", ", ")
	}
	return staged(rows.Query, failOnRepeats("the query", batch, keys, ""),
		fmt.Sprintf("MERGE INTO %s AS __old\nUSING %s AS __new\nON %s\nWHEN MATCHED THEN UPDATE %s\nWHEN NOT MATCHED THEN INSERT BY NAME",
			d.target(target), batch, sameKeys(keys), change))
}

// Overwrite implements warehouse.Loader.
func (d Database) Overwrite(target warehouse.Name, rows warehouse.Rows, keys []string) []string {
	return staged(rows.Query,
		fmt.Sprintf("DELETE FROM %s AS __old WHERE EXISTS (SELECT 1 FROM %s AS __new WHERE %s)", d.target(target), batch, sameKeys(keys)),
		fmt.Sprintf("INSERT INTO %s BY NAME SELECT * FROM %s", d.target(target), batch))
}

// inUTC lasts until the write ends, as Postgres's SET LOCAL would: see conn.session.
const inUTC = "SET SESSION TimeZone = 'UTC'"

// ReplaceWhere implements warehouse.Loader.
func (d Database) ReplaceWhere(target warehouse.Name, rows warehouse.Rows, test, complaint string) []string {
	return append([]string{inUTC}, staged(rows.Query,
		fmt.Sprintf("SELECT error(%s) FROM %s WHERE (%s) IS NOT TRUE LIMIT 1", literal(complaint), batch, test),
		fmt.Sprintf("DELETE FROM %s WHERE %s", d.target(target), test),
		fmt.Sprintf("INSERT INTO %s BY NAME SELECT * FROM %s", d.target(target), batch))...)
}

// Staged implements warehouse.Loader.
func (Database) Staged(_ warehouse.Name, query string, keys []string, use func(rows string) []string) []string {
	if len(keys) == 0 {
		return staged(query, use(batch)...)
	}
	return staged(query, append([]string{failOnRepeats("the query", batch, keys, "")}, use(batch)...)...)
}

// CreateEmpty implements warehouse.Loader.
func (d Database) CreateEmpty(target warehouse.Name, query string) string {
	return ansi.CreateEmpty(d, target, query)
}

// ReplaceKeyed implements warehouse.Loader.
func (d Database) ReplaceKeyed(target warehouse.Name, query string, keys []string) []string {
	return append(d.Replace(warehouse.Table, target, query), failOnRepeats("the query", d.target(target), keys, ""))
}

// Earlier implements warehouse.Loader.
func (Database) Earlier(value, interval string) string {
	return value + " - INTERVAL " + literal(interval)
}

// MD5 implements warehouse.Loader.
func (Database) MD5(parts []string, separator string) string {
	return "md5(" + strings.Join(parts, " || "+literal(separator)+" || ") + ")"
}
