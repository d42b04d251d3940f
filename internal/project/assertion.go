package project

import "rockygo/internal/project/internal/settings"

var assertionTypes = []string{
	"not_null", "unique", "composite", "unique_expr", "accepted_values", "relationships", "expression",
	"row_count_range", "in_range", "regex_match", "aggregate", "not_in_future", "older_than_n_days",
}

// Assertion is a test of a table's rows: a pipeline's assertion or a model's
// [[tests]] entry. The keys of other types are zero.
type Assertion struct {
	_ settings.Open

	Type     string `toml:"type"`
	Name     string `toml:"name"`
	Table    string `toml:"table"` // in a pipeline only
	Column   string `toml:"column" names:"column"`
	Severity string `toml:"severity" enum:"error warning" default:"error"`
	Filter   string `toml:"filter"`

	Values     []string `toml:"values,required" for:"accepted_values"`
	Expression string   `toml:"expression,required" for:"expression"`
	Min        string   `toml:"min" for:"in_range"`
	Max        string   `toml:"max" for:"in_range"`
	MinRows    *int64   `toml:"min" for:"row_count_range"`
	MaxRows    *int64   `toml:"max" for:"row_count_range"`
	Pattern    string   `toml:"pattern,required" for:"regex_match"`
	Days       int      `toml:"days,required" for:"older_than_n_days" min:"1"`
	KeyExpr    string   `toml:"key_expr,required" for:"unique_expr"`
	Kind       string   `toml:"kind,required" for:"composite" enum:"unique"`
	Columns    []string `toml:"columns,required" for:"composite" names:"column"`
	ToTable    string   `toml:"to_table,required" for:"relationships"`
	ToColumn   string   `toml:"to_column,required" for:"relationships"`
	Op         string   `toml:"op,required" for:"aggregate" enum:"sum count avg min max"`
	Cmp        string   `toml:"cmp,required" for:"aggregate" enum:"lt lte gt gte eq ne < <= > >= == !="`
	Value      string   `toml:"value,required" for:"aggregate"`
}

// DecodeSetting implements settings.Custom.
func (a *Assertion) DecodeSetting(d *settings.Decoder, n *settings.Node) {
	if !d.Expect(n, settings.Table) {
		return
	}
	type tagged Assertion
	if kind := n.Get("type"); kind == nil {
		d.Missing(n, "type")
	} else if d.OneOf(kind, assertionTypes) {
		d.DecodeAs(kind.Text, n, (*tagged)(a))
	}
}

// needsColumn is apart from the tags because a named test may leave its column to each use.
func (a *Assertion) needsColumn() bool {
	switch a.Type {
	case "expression", "unique_expr", "composite", "row_count_range":
		return false
	case "aggregate":
		return a.Op != "count"
	}
	return true
}
