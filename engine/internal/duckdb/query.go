package duckdb

import (
	"context"
	"math/big"

	duck "github.com/duckdb/duckdb-go/v2"
)

func (c *conn) Query(ctx context.Context, query string) ([][]any, error) {
	ctx, cancel := c.limited(ctx)
	defer cancel()
	table, err := c.query(ctx, query)
	if err != nil {
		return nil, explainRead(ctx, err)
	}
	return table, nil
}

func (c *conn) query(ctx context.Context, query string) (table [][]any, _ error) {
	rows, err := c.db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		row, fields := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			fields[i] = &row[i]
		}
		err = rows.Scan(fields...)
		for i, value := range row {
			row[i] = plain(value)
		}
		table = append(table, row)
	}
	if err != nil {
		return nil, err
	}
	return table, rows.Err()
}

// plain turns the driver's numbers into the two kinds that Query gives.
func plain(value any) any {
	switch v := value.(type) {
	case int8:
		return int64(v)
	case int16:
		return int64(v)
	case int32:
		return int64(v)
	case uint8:
		return int64(v)
	case uint16:
		return int64(v)
	case uint32:
		return int64(v)
	case uint64:
		return plain(new(big.Int).SetUint64(v))
	case float32:
		return float64(v)
	case duck.Decimal:
		return v.Float64()
	case *big.Int:
		if v.IsInt64() {
			return v.Int64()
		}
		approximate, _ := v.Float64()
		return approximate
	}
	return value
}
