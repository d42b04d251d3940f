package replicate

import (
	"context"
	"fmt"
	"strings"
	"time"

	"rockygo/engine/internal/warehouse"
)

// Watermarks reads the newest timestamp of each table's target, in one query. A
// time is in RFC 3339 and UTC, and a target with none gives "".
func (c *Copier) Watermarks(ctx context.Context, tables ...*Table) ([]string, error) {
	maxima := make([]string, len(tables))
	for i, t := range tables {
		maxima[i] = fmt.Sprintf("(SELECT max(%s) FROM %s)", c.Spell.Identifier(t.Timestamp), c.Spell.Relation(t.Target))
	}
	rows, err := c.Conn.Query(ctx, "SELECT "+strings.Join(maxima, ", "))
	if err != nil {
		return nil, err
	}
	marks := make([]string, len(tables))
	for i, value := range rows[0] {
		if instant, ok := value.(time.Time); ok {
			marks[i] = instant.UTC().Format(time.RFC3339Nano)
		} else if value != nil {
			marks[i] = fmt.Sprint(value)
		}
	}
	return marks, nil
}

// NewerQuery selects the rows above a watermark, for people to read. A copy takes its own from the target.
func (c *Copier) NewerQuery(t *Table, source []warehouse.Column, watermark string) string {
	if watermark == "" {
		watermark = time.Unix(0, 0).UTC().Format(time.RFC3339)
	}
	bound := c.Spell.Literal(watermark)
	if instant, err := time.Parse(time.RFC3339Nano, watermark); err == nil {
		column, _ := find(source, t.Timestamp)
		bound = warehouse.Instant(instant, column.Type)
	}
	return c.Query(t) + " WHERE " + c.Spell.Identifier(t.Timestamp) + " > " + bound
}
