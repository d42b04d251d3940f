package compiler

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
)

// clock lists the volatile functions that only tell the time, which a test of recent rows needs.
var clock = strings.Fields(`now today ago age getdate sysdate unix_timestamp statement_timestamp transaction_timestamp localtimestamp localtime
	get_current_timestamp get_current_time current_timestamp current_date current_time current_datetime current_localtimestamp current_localtime`)

// CheckRowExpression says why some SQL of a test is not one expression that goes by a row and the clock alone.
func (s *Snapshot) CheckRowExpression(sql string) (err error) {
	// Only one whole expression parses both with and without parentheses around it.
	var tree *syntax.Tree
	for _, query := range []string{"SELECT 1 WHERE (" + sql + "\n)", "SELECT 1 WHERE " + sql} {
		if tree = syntax.Parse(query, 0, s.dialect); tree.Error != nil && (tree.Error.Certain || s.dialect.Exact) {
			return fmt.Errorf("is not one expression: %s", tree.Error.Message)
		}
	}
	syntax.Walk(tree.Query, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Subquery:
			err = errors.New("must not hold a subquery")
		case *syntax.Call:
			name, _, _ := strings.Cut(n.In(tree.Source), "(")
			if len(n.Qualifier) > 0 {
				err = fmt.Errorf("must not call the qualified function `%s`", name)
			} else if dialect.IsVolatile(n.Function.Key(), len(n.Args)) && !slices.Contains(clock, n.Function.Key()) {
				err = fmt.Errorf("must not call the impure function `%s`", name)
			}
		}
		return err == nil
	})
	return err
}

// CheckQuery says why some SQL is not one whole query.
func (s *Snapshot) CheckQuery(sql string) error {
	if fault := syntax.Parse(sql, 0, s.dialect).Error; fault != nil && (fault.Certain || s.dialect.Exact) {
		return fmt.Errorf("is not one query: %s", fault.Message)
	}
	return nil
}
