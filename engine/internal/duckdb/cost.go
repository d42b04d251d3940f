package duckdb

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"rockygo/engine/internal/warehouse"
)

// USD is 0, for DuckDB runs in this process.
func (Database) USD(time.Duration) float64 { return 0 }

// Explain gives no bytes, since DuckDB forecasts none.
func (c *conn) Explain(ctx context.Context, query string) (found warehouse.Explanation, err error) {
	if found.Plan, err = c.explain(ctx, "TEXT", query); err != nil {
		return found, err
	}
	tree, err := c.explain(ctx, "JSON", query)
	if err != nil {
		return found, err
	}
	var roots []operator
	if json.Unmarshal([]byte(tree), &roots) == nil && len(roots) == 1 {
		if rows, known := roots[0].rows(); known {
			found.Rows = &rows
		}
	}
	return found, nil
}

// explain brackets the query, so that none of it can be read as an option such as ANALYZE.
func (c *conn) explain(ctx context.Context, format, query string) (plan string, err error) {
	ctx, cancel := c.limited(ctx)
	defer cancel()
	statement := fmt.Sprintf("EXPLAIN (FORMAT %s) SELECT * FROM (%s\n)", format, query)
	if err := c.db.QueryRowContext(ctx, statement).Scan(new(string), &plan); err != nil {
		return "", explainRead(ctx, err)
	}
	return plan, nil
}

// operator is a node of a physical plan.
type operator struct {
	Name     string         `json:"name"`
	Children []operator     `json:"children"`
	Info     map[string]any `json:"extra_info"`
}

func (o operator) number(key string) (int64, bool) {
	text, _ := o.Info[key].(string)
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil
}

// rows is how many the operator is expected to give. Where DuckDB has worked
// out no figure, as above a LIMIT or a UNION, it leaves that out or prints 0.
func (o operator) rows() (n int64, known bool) {
	switch n, known = o.number("Estimated Cardinality"); {
	case o.Name == "UNGROUPED_AGGREGATE":
		return 1, true
	case o.Name == "EMPTY_RESULT":
		return 0, true
	case n == 0 && len(o.Children) > 0:
		n, known = o.rowsOfChildren()
	}
	for _, key := range []string{"Limit", "Top"} {
		if limit, limited := o.number(key); limited {
			n = min(n, limit)
		}
	}
	return n, known
}

func (o operator) rowsOfChildren() (sum int64, known bool) {
	switch {
	case len(o.Children) == 1, o.Name == "CTE": // whose last child is the query that reads it
		return o.Children[len(o.Children)-1].rows()
	case o.Name != "UNION":
		return 0, false
	}
	for _, child := range o.Children {
		n, known := child.rows()
		if sum += n; !known || sum < 0 {
			return 0, false
		}
	}
	return sum, true
}
