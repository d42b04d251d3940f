// Package duckdb holds DuckDB's rules of typing.
package duckdb

import "rockygo/compiler/internal/types"

// System returns the rules.
func System() types.System { return types.DuckDB() }
