// Package sandbox is the in-memory DuckDB in which models are tested.
//
// It opens no database file for writing, whatever a seed script attaches. It
// has no catalogs to match a warehouse's: callers ask where a table is, and
// route each read there.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"rockygo/engine/internal/duckdb"
	"rockygo/engine/internal/warehouse"
)

// DB is one in-memory database. Only the methods of its Conn are safe for concurrent use.
type DB struct {
	warehouse.Conn
	Spell warehouse.Speller

	catalog string
	spill   string
	// seeded holds the tables that seeding has made, by schema and table; the own catalog's come first.
	seeded  map[[2]string][]warehouse.Description
	taken   map[[2]string]bool
	schemas map[string]bool
	private int
}

// privateSchema holds the tables that cannot have the names that they stand for.
const privateSchema = "__rocky_test"

// Open makes an empty database that SQL knows by a catalog's name.
func Open(ctx context.Context, catalog string) (*DB, error) {
	database := duckdb.Database{Path: ":memory:", Catalog: catalog, StorageVersion: "latest"}
	conn, err := database.Connect(ctx, warehouse.ReadWrite)
	if err != nil {
		return nil, err
	}
	db := &DB{Conn: conn, Spell: database, catalog: catalog, taken: map[[2]string]bool{}, schemas: map[string]bool{}}
	if db.spill, err = os.MkdirTemp("", "rocky-test-"); err == nil {
		_, err = conn.Query(ctx, "SET temp_directory = "+database.Literal(db.spill))
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Close throws the database away.
func (db *DB) Close() error { return errors.Join(db.Conn.Close(), os.RemoveAll(db.spill)) }

func (db *DB) key(schema, table string) [2]string { return [2]string{db.Fold(schema), db.Fold(table)} }

// Survey notes the tables that are there once seeding is over.
func (db *DB) Survey(ctx context.Context) error {
	tables, err := db.Conn.(warehouse.Scripter).Contents(ctx)
	db.seeded = map[[2]string][]warehouse.Description{}
	for _, table := range tables {
		key := db.key(table.Name.Schema, table.Name.Table)
		db.seeded[key], db.taken[key] = append(db.seeded[key], table), true
	}
	return err
}

// Seeded finds the surveyed table that stands for a name: the one in that catalog, else in any.
func (db *DB) Seeded(name warehouse.Name) (warehouse.Description, bool) {
	in := func(catalog string) func(warehouse.Description) bool {
		return func(table warehouse.Description) bool { return db.Fold(table.Name.Catalog) == db.Fold(catalog) }
	}
	if found := db.seeded[db.key(name.Schema, name.Table)]; found != nil {
		return found[max(slices.IndexFunc(found, in(name.Catalog)), 0)], true
	}
	// Two parts may also be catalog.table.
	found := db.seeded[db.key("main", name.Table)]
	if i := slices.IndexFunc(found, in(name.Schema)); i >= 0 && name.Catalog == "" {
		return found[i], true
	}
	return warehouse.Description{}, false
}

// Reserve gives a place to a table that is yet to be made. It keeps its schema and name if they are free.
func (db *DB) Reserve(ctx context.Context, name warehouse.Name) (warehouse.Name, error) {
	key := db.key(name.Schema, name.Table)
	if db.taken[key] {
		return db.ReservePrivate(ctx, name.Table)
	}
	db.taken[key], name.Catalog = true, db.catalog
	if db.schemas[key[0]] {
		return name, nil
	}
	db.schemas[key[0]] = true
	_, err := db.Write(ctx, db.Spell.CreateSchema(name.Parent()))
	return name, err
}

// ReservePrivate gives a place that no other table has, and that no query reads by chance.
func (db *DB) ReservePrivate(ctx context.Context, label string) (warehouse.Name, error) {
	db.private++
	return db.Reserve(ctx, warehouse.Name{Schema: privateSchema, Table: fmt.Sprintf("%s_%d", label, db.private)})
}

// Store keeps a query's rows at a reserved place. An error that names a line names one of query.
func (db *DB) Store(ctx context.Context, at warehouse.Name, query string) error {
	statement := db.Spell.Replace(warehouse.Table, at, query)[0]
	_, err := db.Write(ctx, statement)
	if fault, ok := errors.AsType[*warehouse.LineError](err); ok {
		fault.Line -= strings.Count(strings.TrimSuffix(statement, query), "\n")
	}
	return err
}

// Type returns DuckDB's name for a type, or "" if it has no such type.
func (db *DB) Type(ctx context.Context, written string) string {
	if columns, err := db.Columns(ctx, "SELECT CAST(NULL AS "+written+")"); err == nil && len(columns) == 1 {
		return columns[0].Type
	}
	return ""
}
