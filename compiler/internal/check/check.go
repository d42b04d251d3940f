// Package check resolves the names in one query and infers its columns.
//
// It reports an error only when certain. What it does not understand gets an
// unknown type or an open column list, and says nothing more. A mistake is
// reported once: the value it leaves is unknown, and if it puts an output's
// name in doubt the column list is open, so no reader complains in turn. A
// column is called not null only if it cannot hold NULL.
package check

import (
	"slices"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// Input is a model or an external table, as one query reads it.
type Input struct {
	// Name is the table's name in messages.
	Name   string
	Schema *Schema
	// Source is nil for a model, and for a table that nothing is known of.
	Source Source
}

// Source tells how far an external table's schema can be believed.
type Source interface {
	// Trusted reports whether the schema lists every column of the real table.
	Trusted() bool
	// Lacks reports whether the real table is certain not to have an unlisted
	// column, and which account of the table says so.
	Lacks(column string) (certain bool, account string)
}

// Environment is everything outside a query that its meaning depends on.
type Environment struct {
	Dialect *dialect.Dialect
	// Inputs holds what each of the tree's Reads means.
	Inputs []*Input
	// Observe, if set, is told what each name means.
	Observe func(Use)
}

// Use is a place that names a column or a relation.
type Use struct {
	text.Span
	Name string
	// Column is set for a column, and Schema for a relation or a star.
	Column *Column
	Schema *Schema
	// Input is the table that is named, or that the column comes from.
	Input *Input
	// Read and Path are set where a column is qualified by more than its
	// table's name: Path is the span of "schema." in schema.table.column.
	Read *syntax.Table
	Path text.Span
}

type checker struct {
	Environment
	types    types.System
	tree     *syntax.Tree
	findings []finding
	ctes     map[*syntax.CTE]*cte
	// within is the CTE being checked; root stands for the main query.
	within, root *cte
	// muted counts the enclosing constructs in which a name need not be a column.
	muted int
	// expands is set when the current select item may stand for several columns.
	expands bool
	// macros counts the built-in macros being expanded.
	macros int
	// budget is how many more columns may be copied.
	budget int
}

// copyBudget bounds the columns that stars and set operations copy. Neither is
// bounded by the query's length: a star can double them at each step.
const copyBudget = 2_000_000

// mayCopy charges a schema to the budget, and reports whether that was enough.
func (c *checker) mayCopy(schema *Schema) bool {
	c.budget -= len(schema.Columns)
	return c.budget >= 0
}

// Report is what checking a query found.
type Report struct {
	// Output is the query's columns, in which names may repeat.
	Output *Schema
	// Places holds, for each column of Output, where its name or expression is written.
	Places []text.Span
	// Findings are in source order.
	Findings []diag.Finding
}

// Query checks a tree.
func Query(tree *syntax.Tree, env Environment) *Report {
	c := &checker{Environment: env, types: Types(env.Dialect), tree: tree, root: &cte{}, budget: copyBudget}
	c.within = c.root
	output := c.query(tree.Query, nil)
	report := &Report{Places: make([]text.Span, len(output.Columns))}
	report.Output = output.mapped(func(i int, column Column) Column {
		report.Places[i], column.place, column.From = column.place, text.Span{}, nil
		return column
	})
	report.Output.doubt = nil
	report.Findings = c.verdicts()
	return report
}

// input returns what a read means. Reads is sorted, and a macro's body has none of its own.
func (c *checker) input(table *syntax.Table) *Input {
	i, found := slices.BinarySearchFunc(c.tree.Reads, table.Start, func(read *syntax.Table, start uint32) int {
		return int(read.Start) - int(start)
	})
	if !found || c.tree.Reads[i] != table {
		return &Input{Name: table.Name().Name, Schema: Unknown}
	}
	return c.Inputs[i]
}

func (c *checker) observe(use Use) {
	if c.Observe != nil && c.macros == 0 && use.Start < use.End {
		c.Observe(use)
	}
}

func (c *checker) observeColumn(id syntax.Ident, column Column) {
	if c.Observe != nil {
		observed := column // only an observed column escapes to the heap
		c.observe(Use{Span: id.Span, Name: column.Name, Column: &observed, Input: column.From})
	}
}

// quietly checks expressions whose names may be labels as well as columns.
func (c *checker) quietly(s *scope, list ...syntax.Expr) {
	c.muted++
	c.exprs(s, list...)
	c.muted--
}

func names(idents []syntax.Ident) []string {
	list := make([]string, len(idents))
	for i, id := range idents {
		list[i] = id.Name
	}
	return list
}
