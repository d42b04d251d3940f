package check

import (
	"rockygo/compiler/internal/types"
	"rockygo/compiler/internal/types/duckdb"
	"rockygo/internal/dialect"
)

// Types returns a dialect's rules of typing.
func Types(d *dialect.Dialect) types.System {
	if d.Name == "duckdb" {
		return duckdb.System()
	}
	return types.Untyped{}
}
