package ask

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

type clickHouse string

// Describe leaves out a column's own Nullable, as the adapter does.
func (c clickHouse) Describe(ctx context.Context, query string) (columns []Column, err error) {
	rows, err := c.Rows(ctx, "DESCRIBE ("+query+"\n)")
	for _, row := range rows {
		spelling := row[1]
		if inner, ok := strings.CutPrefix(spelling, "Nullable("); ok {
			spelling = strings.TrimSuffix(inner, ")")
		} else if inner, ok := strings.CutPrefix(spelling, "LowCardinality(Nullable("); ok {
			spelling = "LowCardinality(" + strings.TrimSuffix(inner, ")")
		}
		columns = append(columns, Column{row[0], spelling})
	}
	return columns, err
}

func (c clickHouse) Rows(ctx context.Context, query string) (rows [][]string, _ error) {
	response, content, err := send(ctx, http.DefaultClient, http.MethodPost, string(c), //nolint:bodyclose // send closes it
		query+"\nFORMAT JSONCompactEachRow SETTINGS print_pretty_type_names = 0",
		http.Header{"X-ClickHouse-User": {"default"}, "X-ClickHouse-Key": {"test-password"}})
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode == http.StatusForbidden:
		return nil, fmt.Errorf("%s: %s", response.Status, content)
	case response.StatusCode != http.StatusOK:
		return nil, Refusal(content)
	}
	for line := range bytes.Lines(content) {
		var row []string
		if err := json.Unmarshal(line, &row); err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}
