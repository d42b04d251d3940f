package check

import (
	"rockygo/compiler/internal/types"
	"rockygo/compiler/internal/types/duckdb"
	"rockygo/compiler/internal/types/postgres"
	"rockygo/internal/dialect"
)

// Types returns a dialect's rules of typing.
func Types(d *dialect.Dialect) types.System {
	switch d.Name {
	case "duckdb":
		return duckdb.System()
	case "postgres":
		return postgres.System()
	}
	return types.Untyped{}
}
