package warehouse

import "context"

// Rehearser is a Warehouse whose connections are Stagers.
type Rehearser interface {
	Rehearses()
}

// Stager is a Conn that can build queries side by side and keep nothing.
type Stager interface {
	// Stage runs work in one transaction, which sees one state of the data, and rolls it back.
	Stage(ctx context.Context, work func(Stage) error) error
}

// Stage holds the results of queries, under names of the caller's choosing.
type Stage interface {
	// Build runs one query, and stores its result in place of any of that name.
	Build(name, query string) (columns []Column, rows int64, err error)
	// Surplus counts the rows that one result has more often than another with the
	// same columns. Values are equal only if they are identical, whatever their collation.
	Surplus(name, other string, columns int) (int64, error)
}
