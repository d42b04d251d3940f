package dialect

import "strings"

// portable gives, for each construct that the portability check knows, the
// targets that have it.
var portable = map[string]string{
	"nvl":         "snowflake databricks",
	"dateadd":     "snowflake databricks",
	"ifnull":      "bigquery duckdb",
	"date_add":    "bigquery databricks",
	"date_format": "databricks duckdb",
	"qualify":     "snowflake databricks bigquery",
	"ilike":       "snowflake databricks duckdb",
	"to_varchar":  "snowflake",
	"len":         "snowflake",
	"charindex":   "snowflake",
	"array_size":  "snowflake",
	"flatten":     "snowflake",
}

// PortableTo lists the warehouses that have a function or keyword, given folded.
// It is empty for one that the portability check does not know.
func PortableTo(construct string) []string { return strings.Fields(portable[construct]) }
