package spark

import (
	"context"
	"fmt"
	"strings"

	"rockygo/engine/internal/stepwise"
	"rockygo/engine/internal/tabular"
	"rockygo/engine/internal/warehouse"
)

var importedTypes = map[tabular.Kind]string{
	tabular.Unknown: "string", tabular.Text: "string", tabular.Boolean: "boolean", tabular.Integer: "bigint", tabular.Float: "double",
	tabular.Date: "date", tabular.Timestamp: "timestamp_ntz", tabular.Instant: "timestamp", tabular.JSON: "string",
}

func (*conn) TypeFor(t tabular.Type) string {
	if t.Kind == tabular.Decimal {
		return fmt.Sprintf("decimal(38,%d)", t.Scale)
	}
	return importedTypes[t.Kind]
}

func (c *conn) Import(ctx context.Context, load warehouse.Import) ([]int64, error) {
	return c.writer.Import(ctx, &write{c, inUTC | strict}, load)
}

// CreateTable implements stepwise.Importer.
func (w *write) CreateTable(name warehouse.Name, columns []warehouse.Column, like warehouse.Name) string {
	if columns == nil {
		return fmt.Sprintf("%s AS SELECT * FROM %s LIMIT 0", w.Create(name), w.Relation(like))
	}
	table := w.Relation(name)
	return strings.Replace(w.Create(name), table, table+" ("+stepwise.Definitions(w, columns)+")", 1)
}

// Fill implements stepwise.Importer.
func (w *write) Fill(ctx context.Context, scratch warehouse.Name, source warehouse.Source) (int64, error) {
	return stepwise.FillWithValues(ctx, w, w.send, scratch, source, func(text string, to warehouse.Column, try bool) string {
		if try {
			return "TRY_CAST(" + text + " AS " + to.Type + ")"
		}
		return "CAST(" + text + " AS " + to.Type + ")"
	})
}

// Commit implements stepwise.Importer.
func (w *write) Commit(ctx context.Context, load warehouse.Import, scratch warehouse.Name) error {
	rows := "SELECT * FROM " + w.Relation(scratch)
	statement := fmt.Sprintf("INSERT INTO %s %s", w.Relation(load.Target), rows)
	if load.Create != nil {
		statement = w.Replace(warehouse.Table, load.Target, rows)[0]
	} else if load.Empty { // INSERT OVERWRITE can keep some partitions, by the server's settings
		statement = fmt.Sprintf("INSERT INTO %s REPLACE WHERE TRUE %s", w.Relation(load.Target), rows)
	}
	_, err := w.Run(ctx, statement)
	return err
}
