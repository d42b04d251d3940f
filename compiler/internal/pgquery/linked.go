//go:build cgo

package pgquery

import (
	"errors"

	"github.com/pganalyze/pg_query_go/v6/parser"
)

const linked = true

// objection returns the grammar's error and its place, or "".
func objection(sql string) (message string, character int) {
	// This call parses and no more. The others walk the tree on the C stack, which a long chain could exhaust.
	_, err := parser.IsUtilityStmt(sql)
	if err == nil {
		return "", 0
	}
	if refusal, ok := errors.AsType[*parser.Error](err); ok {
		character = refusal.Cursorpos
	}
	return err.Error(), character
}
