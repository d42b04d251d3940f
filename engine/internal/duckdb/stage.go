package duckdb

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"rockygo/engine/internal/warehouse"
)

// Rehearses implements warehouse.Rehearser.
func (Database) Rehearses() {}

// Stage builds temporary tables, which a read-only connection may.
func (c *conn) Stage(ctx context.Context, work func(warehouse.Stage) error) error {
	tx, err := c.db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // what it holds is temporary
	return work(&stage{c, ctx, tx})
}

type stage struct {
	conn *conn
	ctx  context.Context
	tx   *sql.Tx
}

// stageTable gives a name that hides no table of the user's.
func stageTable(name string) string { return qualified("rocky stage: " + name) }

func (s *stage) count(statement string) (n int64, err error) {
	ctx, cancel := s.conn.limited(s.ctx)
	defer cancel()
	if err := s.tx.QueryRowContext(ctx, statement).Scan(&n); err != nil {
		return 0, explainRead(ctx, err)
	}
	return n, nil
}

func (s *stage) Build(name, query string) (columns []warehouse.Column, count int64, err error) {
	if _, err = s.count("CREATE OR REPLACE TEMP TABLE " + stageTable(name) + " AS " + query); err != nil {
		return nil, 0, err
	}
	if count, err = s.count("SELECT count(*) FROM " + stageTable(name)); err != nil {
		return nil, 0, err
	}
	rows, err := s.tx.QueryContext(s.ctx, "SELECT column_name, column_type FROM (DESCRIBE "+stageTable(name)+")")
	if err != nil {
		return nil, 0, err
	}
	defer rows.Close()
	for rows.Next() {
		var column warehouse.Column
		if err := rows.Scan(&column.Name, &column.Type); err != nil {
			return nil, 0, err
		}
		columns = append(columns, column)
	}
	return columns, count, rows.Err()
}

// Surplus compares each value's text too, since = holds between a month and 30 days, and under NOCASE.
func (s *stage) Surplus(name, other string, columns int) (int64, error) {
	items := make([]string, columns)
	for i := range items {
		items[i] = fmt.Sprintf("#%d, encode(#%[1]d::VARCHAR)", i+1)
	}
	list := strings.Join(items, ", ")
	return s.count(fmt.Sprintf("SELECT count(*) FROM (SELECT %s FROM %s EXCEPT ALL SELECT %[1]s FROM %[3]s)", list, stageTable(name), stageTable(other)))
}
