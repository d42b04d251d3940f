package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"rockygo/engine/internal/warehouse"
)

func (c *conn) inSession(ctx context.Context, statement string, use func(context.Context, *pgx.Conn) error) error {
	session, err := c.pool.Acquire(ctx)
	if err != nil {
		return c.explain(ctx, err, "")
	}
	defer session.Release()
	ctx, cancel := warehouse.Limited(ctx, c.timeout)
	defer cancel()
	return c.explain(ctx, use(ctx, session.Conn()), statement)
}

// read gives each value as Postgres prints it.
func (c *conn) read(ctx context.Context, query string) (result *pgconn.Result, err error) {
	err = c.inSession(ctx, query, func(ctx context.Context, session *pgx.Conn) error {
		reader := session.PgConn().ExecParams(ctx, query, nil, nil, nil, nil)
		fields := append([]pgconn.FieldDescription{}, reader.FieldDescriptions()...)
		result = reader.Read()
		result.FieldDescriptions = fields // Read leaves them out if there is no row
		return result.Err
	})
	return result, err
}

func (c *conn) Query(ctx context.Context, query string) (table [][]any, _ error) {
	result, err := c.read(ctx, query)
	if err != nil {
		return nil, err
	}
	types := pgtype.NewMap()
	for _, printed := range result.Rows {
		row := make([]any, len(printed))
		for i, text := range printed {
			row[i] = plain(types, result.FieldDescriptions[i].DataTypeOID, text)
		}
		table = append(table, row)
	}
	return table, nil
}

func isNumber(oid uint32) bool {
	return oid == pgtype.Int2OID || oid == pgtype.Int4OID || oid == pgtype.Int8OID || oid == pgtype.Float4OID || oid == pgtype.Float8OID || oid == pgtype.NumericOID
}

// plain leaves as text what is not a number, a boolean or a finite time.
func plain(types *pgtype.Map, oid uint32, text []byte) any {
	switch {
	case text == nil:
		return nil
	case oid == pgtype.BoolOID:
		return text[0] == 't'
	case isNumber(oid):
		return warehouse.Number(string(text))
	case oid == pgtype.DateOID, oid == pgtype.TimestampOID, oid == pgtype.TimestamptzOID:
		var moment time.Time
		if types.Scan(oid, pgtype.TextFormatCode, text, &moment) == nil {
			return moment
		}
	}
	return string(text)
}

// Sample implements warehouse.Sampler.
func (c *conn) Sample(ctx context.Context, query string, limit int) (_ *warehouse.Sample, err error) {
	sample := &warehouse.Sample{SQL: warehouse.Limit(query, limit)}
	result, err := c.read(ctx, sample.SQL)
	if err != nil {
		return nil, err
	}
	for _, printed := range result.Rows {
		row := make([]warehouse.Cell, len(printed))
		for i, text := range printed {
			row[i] = cell(result.FieldDescriptions[i].DataTypeOID, text)
		}
		sample.Rows = append(sample.Rows, row)
	}
	sample.Columns, err = c.columnsOf(ctx, result.FieldDescriptions)
	return sample, err
}

func cell(oid uint32, printed []byte) warehouse.Cell {
	text := new(string(printed))
	switch {
	case printed == nil:
		return warehouse.NewCell(nil, false, nil)
	case oid == pgtype.BoolOID:
		return warehouse.NewCell(new(strconv.FormatBool(printed[0] == 't')), true, nil)
	case oid == pgtype.JSONOID, oid == pgtype.JSONBOID:
		return warehouse.NewCell(text, false, text)
	}
	return warehouse.NewCell(text, isNumber(oid) && oid != pgtype.NumericOID, nil)
}

// planNode is a part of EXPLAIN's JSON.
type planNode struct {
	Relation string     `json:"Relation Name"`
	Rows     float64    `json:"Plan Rows"`
	Width    float64    `json:"Plan Width"`
	Plans    []planNode `json:"Plans"`
}

// scanned is a floor: the planner gives the rows and columns that leave a scan, and not those that it passes over.
func (n planNode) scanned() (bytes float64) {
	if n.Relation != "" {
		bytes = n.Rows * n.Width
	}
	for _, child := range n.Plans {
		bytes += child.scanned()
	}
	return bytes
}

// Explain implements warehouse.Explainer.
func (c *conn) Explain(ctx context.Context, query string) (out warehouse.Explanation, _ error) {
	printed, err := c.Query(ctx, "EXPLAIN "+query)
	if err != nil {
		return out, err
	}
	lines := make([]string, len(printed))
	for i, row := range printed {
		lines[i] = fmt.Sprint(row[0])
	}
	out.Plan = strings.Join(lines, "\n")
	result, err := c.read(ctx, "EXPLAIN (FORMAT JSON) "+query)
	var plans []struct{ Plan planNode }
	if err == nil && json.Unmarshal(result.Rows[0][0], &plans) == nil && len(plans) == 1 {
		const most = 1 << 62
		out.Rows, out.Bytes = new(int64(min(plans[0].Plan.Rows, most))), new(int64(min(plans[0].Plan.scanned(), most)))
	}
	return out, err
}

// Thin implements warehouse.Thinner.
func (*conn) Thin(query string, percent float64) string {
	return fmt.Sprintf("SELECT * FROM (%s\n) AS thinned WHERE random() * 100 < %g", query, percent)
}
