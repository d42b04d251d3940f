package check

import (
	"rockygo/compiler/internal/types"
	"rockygo/compiler/internal/types/duckdb"
	"rockygo/compiler/internal/types/postgres"
	"rockygo/compiler/internal/types/tabled"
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
	if d.Has(dialect.Tabled) {
		return tabled.System(d)
	}
	return types.Untyped{}
}
