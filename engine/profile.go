package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"rockygo/compiler"
	"rockygo/engine/internal/warehouse"
)

// fewValues is the most values that a profile lists for a column.
const fewValues = 25

// Profile is what a model's table holds.
type Profile struct {
	Table string
	// FellBackFrom is the model's target, if that is not built and Table is one that it reads.
	FellBackFrom string
	// Unavailable says why nothing was measured.
	Unavailable string
	Columns     []ColumnProfile
}

// ColumnProfile is what one column holds. A masked one has counts alone.
type ColumnProfile struct {
	Name, Type            string
	Rows, Nulls, Distinct int64
	Min, Max              *string
	Values                []string // nil unless there are few
	Masked                bool
}

// Profile measures the table of the request's model: one column, or with "" all.
func (e *Engine) Profile(ctx context.Context, request Request, column string) (_ *Profile, err error) {
	defer e.conceal(&err)
	l, err := e.lookAt(ctx, request, nil)
	if err != nil {
		return nil, err
	}
	if kind := l.adapter().Type; kind != "duckdb" {
		return &Profile{Unavailable: fmt.Sprintf("profile reads DuckDB only, and %s is built on %s", l.name, kind)}, nil
	}
	conn, err := l.open(ctx)
	if err != nil {
		return nil, err
	}
	defer l.disconnect(conn)
	if err := l.refresh(ctx, conn, l.model()); err != nil {
		return nil, err
	}
	table, own, err := l.nearestTable(ctx, conn)
	if err != nil {
		return nil, err
	}
	profile := &Profile{Table: table.Name.String()}
	if !own {
		profile.FellBackFrom = l.model().Def.Target.String()
	}
	if column != "" {
		if table.Columns, err = only(table, column); err != nil {
			return nil, err
		}
	}
	profile.Columns, err = l.measure(ctx, conn.(warehouse.Profiler), table, own)
	return profile, err
}

// nearestTable describes the model's own table if it is built, else the first that it is made from.
func (l *look) nearestTable(ctx context.Context, conn warehouse.Conn) (_ warehouse.Description, own bool, _ error) {
	var names []warehouse.Name
	seen := map[string]bool{l.name: true}
	for pending := []*compiler.Model{l.model()}; len(pending) > 0; pending = pending[1:] {
		m := pending[0]
		names = append(append(names, warehouse.Name(m.Def.Target)), externalTables(pending[:1])...)
		for _, name := range m.Upstream {
			if !seen[name] {
				seen[name], pending = true, append(pending, l.snapshot.Model(name))
			}
		}
	}
	tables, err := conn.Describe(ctx, names)
	if err != nil {
		return warehouse.Description{}, false, err
	}
	for i, table := range tables {
		if !errors.Is(table.Err, warehouse.ErrNotFound) {
			return table, i == 0, table.Err
		}
	}
	return warehouse.Description{}, false, fmt.Errorf("%s is not built, nor is any table that it reads; run it first", l.name)
}

func only(table warehouse.Description, column string) ([]warehouse.Column, error) {
	names := make([]string, len(table.Columns))
	for i, c := range table.Columns {
		if names[i] = c.Name; strings.EqualFold(c.Name, column) {
			return table.Columns[i : i+1], nil
		}
	}
	return nil, fmt.Errorf("%s has no column named %s; it has %s", table.Name, column, someOf(names))
}

// measure profiles a table. If it is not the model's own, the masks are not
// about its columns, so any mask hides the values of them all.
func (l *look) measure(ctx context.Context, reader warehouse.Profiler, table warehouse.Description, own bool) ([]ColumnProfile, error) {
	m, masks := l.model(), l.newMasker(ctx, l.snapshot)
	lineage, err := l.snapshot.Lineage(ctx, m)
	if err != nil {
		return nil, err
	}
	if masks.namesShowValues(m, lineage) {
		return nil, fmt.Errorf("the columns of %s may be named after classified values", l.name)
	}
	measured, err := reader.Profile(ctx, table.Name, table.Columns, fewValues)
	if fault, ok := errors.AsType[*warehouse.DataError](err); ok && masks.reaches(m) {
		return nil, errors.New(withheld(fault))
	}
	var columns []ColumnProfile
	for _, p := range measured {
		column := ColumnProfile{Name: p.Name, Type: p.Type, Rows: p.Rows, Nulls: p.Nulls, Distinct: p.Distinct}
		if column.Masked = masks.reaches(m) && (!own || masks.of(m, lineage, p.Name) != ""); !column.Masked {
			column.Min, column.Max, column.Values = p.Min, p.Max, p.Values
		}
		columns = append(columns, column)
	}
	return columns, err
}
