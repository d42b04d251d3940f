package duckdb

import "time"

// USD is 0, for DuckDB runs in this process.
func (Database) USD(time.Duration) float64 { return 0 }
