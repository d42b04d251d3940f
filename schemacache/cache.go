// Package schemacache keeps the columns of source tables, so that models can be
// checked with no connection to the warehouse.
//
// There are two stores: the cache, which is private to a checkout and ages, and
// rocky.schemas.json, which is committed and does not. Every later release
// reads what this one writes. Which of them wins is not decided here.
package schemacache

import (
	"fmt"
	"strings"
	"time"

	"rockygo/internal/store"
)

// Column is one column of a source table.
type Column struct {
	Name     string
	Type     string // in the warehouse's spelling; "" if unknown
	Nullable bool
}

// Table is a source table with its columns in order.
type Table struct {
	Catalog, Schema, Name string // Catalog may be ""
	Columns               []Column
	CachedAt              time.Time // when it was described; zero in the schema file
}

// Expired reports whether the entry has outlived ttl. A ttl of zero expires
// everything, whatever the clocks say.
func (t Table) Expired(now time.Time, ttl time.Duration) bool {
	return ttl <= 0 || now.Sub(t.CachedAt) >= ttl
}

// Cache is the part of a state file that describes one warehouse connection.
type Cache struct {
	Path       string // the state file
	Connection string // a stable key that holds no secret
}

// Bucket is the part of a state file that holds the cache.
const Bucket = "schemas"

// Put records tables and forgets the gone ones, in one transaction. Names match
// whatever their case. A table with no CachedAt gets the present time.
func (c Cache) Put(tables []Table, gone ...Table) error {
	if len(tables)+len(gone) == 0 {
		return nil
	}
	now := time.Now()
	return store.Update(c.Path, func(tx *store.Tx) error {
		for _, table := range gone {
			if err := tx.Delete(Bucket, c.key(table)); err != nil {
				return err
			}
		}
		for _, table := range tables {
			if table.CachedAt.IsZero() {
				table.CachedAt = now
			}
			if err := tx.Put(Bucket, c.key(table), encodeRecord(table)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Tables returns every entry, expired ones too, sorted by name. A state file
// that does not exist has none.
func (c Cache) Tables() ([]Table, error) {
	var tables []Table
	err := store.View(c.Path, func(tx *store.Tx) error {
		return tx.ForEach(Bucket, c.prefix(), store.Forwards, func(_ string, record []byte) error {
			table, ok := decodeRecord(record)
			if !ok {
				return fmt.Errorf("reading the schema cache: %w", &store.Error{Path: c.Path, Cause: store.ErrDamaged})
			}
			tables = append(tables, table)
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return tables, nil
}

// Clear forgets the tables of every connection, and returns how many there were.
func Clear(path string, dryRun bool) (int, error) {
	var keys []string
	err := store.View(path, func(tx *store.Tx) error {
		return tx.ForEach(Bucket, "", store.Forwards, func(key string, _ []byte) error {
			keys = append(keys, key)
			return nil
		})
	})
	if err != nil || dryRun || keys == nil {
		return len(keys), err
	}
	return len(keys), store.Update(path, func(tx *store.Tx) (err error) {
		for i := 0; i < len(keys) && err == nil; i++ {
			err = tx.Delete(Bucket, keys[i])
		}
		return err
	})
}

func (c Cache) prefix() string { return c.Connection + "\x00" }

func (c Cache) key(t Table) string {
	return c.prefix() + strings.ToLower(t.Catalog+"\x00"+t.Schema+"\x00"+t.Name)
}
