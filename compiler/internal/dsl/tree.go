package dsl

import "rockygo/internal/text"

// model is some named pipelines and the main one.
type model struct {
	lets []binding
	main pipeline
}

type binding struct {
	name token
	body pipeline
}

type pipeline struct {
	text.Span
	from  table
	steps []step
}

type table struct {
	parts []token
	alias token // the last part, unless one is written
}

// step is one step other than from. Which fields are set depends on its keyword.
type step struct {
	keyword token
	x       *expr   // where, take
	fields  []field // derive, group
	columns []*expr // the keys of group and sort, and the list of select and keep
	// A join has these too.
	joinKind string
	table    table
	keys     []token
}

type field struct {
	name token
	x    *expr
}

type exprKind uint8

const (
	// literal is complete SQL.
	literal exprKind = iota
	// column has a name, and perhaps a qualifier.
	column
	star
	// chain is operands with an operator of one precedence between each two.
	chain
	// prefix and postfix have one operand, and their operator as text.
	prefix
	postfix
	parenthesized
	call
	// match has the conditions and results in turn, and last any result for the rest.
	match
	// reference is a name that stands for an output's expression.
	reference
)

// precedence orders SQL's operators, from the loosest to the tightest.
type precedence uint8

const (
	precOr precedence = iota
	precAnd
	precNot
	precTest
	precSum
	precProduct
	precSign
	precAtom
)

// expr is an expression. It does not change once it is parsed or resolved.
type expr struct {
	text.Span
	kind       exprKind
	precedence precedence
	text       string
	// name is a column's, a function's or a reference's.
	qualifier, name token
	operands        []*expr
	operators       []string
	over            *window
	// descending is set on a sort key.
	descending bool
	output     *output
	// windowed is true, after resolving, if it holds a call with over.
	windowed bool
}

type window struct {
	partition, sort []*expr
	frame           string // as SQL
}
