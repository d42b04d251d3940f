package ask

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
)

type trino string

func (t trino) Describe(ctx context.Context, query string) (columns []Column, err error) {
	rows, err := t.run(ctx, "DESCRIBE OUTPUT subject", http.Header{"X-Trino-Prepared-Statement": {"subject=" + url.QueryEscape(query)}})
	for _, row := range rows {
		columns = append(columns, Column{row[0], row[4]})
	}
	return columns, err
}

func (t trino) Rows(ctx context.Context, query string) ([][]string, error) {
	return t.run(ctx, query, http.Header{})
}

func (t trino) run(ctx context.Context, query string, header http.Header) (rows [][]string, _ error) {
	header.Set("X-Trino-User", "rocky")
	header.Set("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME")
	for method, next := http.MethodPost, string(t)+"/v1/statement"; next != ""; method, query = http.MethodGet, "" {
		response, content, err := send(ctx, http.DefaultClient, method, next, query, header) //nolint:bodyclose // send closes it
		if err != nil {
			return nil, err
		}
		var page struct {
			NextURI string
			Data    [][]any
			Error   *struct{ Message string }
		}
		if err := json.Unmarshal(content, &page); err != nil {
			return nil, fmt.Errorf("%s: %w", response.Status, err)
		} else if page.Error != nil {
			return nil, Refusal(page.Error.Message)
		}
		for _, cells := range page.Data {
			row := make([]string, len(cells))
			for i, cell := range cells {
				row[i] = fmt.Sprint(cell)
			}
			rows = append(rows, row)
		}
		next = page.NextURI
	}
	return rows, nil
}
