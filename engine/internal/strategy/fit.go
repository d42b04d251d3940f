package strategy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

// fit returns what makes the target's columns hold a query's without loss, or says why they cannot. It also names the query's.
func (l load) fit(ctx context.Context, spell warehouse.Speller, work Work, query string) (statements, names []string, _ error) {
	if work.Conn == nil {
		return nil, l.first.inferred(work), nil
	}
	columns, err := columnsOf(ctx, work, query)
	if err != nil {
		return nil, nil, err
	}
	held, err := targetColumns(ctx, work)
	if err != nil {
		return nil, nil, err
	}
	statements, err = l.reconcile(spell, work, columns, held)
	return statements, warehouse.Names(columns), err
}

func columnsOf(ctx context.Context, work Work, query string) ([]warehouse.Column, error) {
	columns, err := work.Conn.Columns(ctx, query)
	if err != nil {
		return nil, &QueryError{query, err}
	}
	return columns, nil
}

func targetColumns(ctx context.Context, work Work) ([]warehouse.Column, error) {
	described, err := work.Conn.Describe(ctx, []warehouse.Name{work.Target})
	if err == nil {
		err = described[0].Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot describe the target %s: %w", work.Target, err)
	}
	return described[0].Columns, nil
}

// reconcile is fit, given the columns of the query and those that the target holds.
func (l load) reconcile(spell warehouse.Speller, work Work, columns, held []warehouse.Column) (statements []string, _ error) {
	kept := map[string]warehouse.Column{}
	for _, column := range held {
		kept[work.Conn.Fold(column.Name)] = column
	}
	var faults []string
	for _, now := range columns {
		now.Type = warehouse.Stored(spell, now.Type)
		was, had := kept[work.Conn.Fold(now.Name)]
		delete(kept, work.Conn.Fold(now.Name))
		switch {
		case !had && now.Type == "":
			faults = append(faults, "column "+now.Name+" is new and has no type, so cast its NULL")
		case !had && l.mayAlter(now.Name):
			statements = append(statements, spell.AddColumn(work.Target, now))
		case !had:
			faults = append(faults, "column "+now.Name+" is new")
		case was.Type == now.Type || now.Type == "" || spell.Widens(now.Type, was.Type) && !l.placesRows(now.Name):
		case spell.Widens(was.Type, now.Type) && l.mayAlter(now.Name):
			statements = append(statements, spell.AlterType(work.Target, now))
		default:
			faults = append(faults, fmt.Sprintf("column %s changed from %s to %s", now.Name, was.Type, now.Type))
		}
	}
	for _, column := range held {
		if _, lost := kept[work.Conn.Fold(column.Name)]; lost {
			faults = append(faults, "column "+column.Name+" is gone")
		}
	}
	if faults != nil {
		return nil, fmt.Errorf("the query no longer fits %s: %s; %s", work.Target, strings.Join(faults, ", "), l.remedy())
	}
	return statements, nil
}

// placesRows reports whether a column tells which rows the target holds. In another type its values might not.
func (l load) placesRows(column string) bool {
	return slices.ContainsFunc(slices.Concat(l.UniqueKey, l.PartitionBy, []string{l.TimestampColumn, l.TimeColumn, l.UpdatedAt}),
		func(name string) bool { return strings.EqualFold(name, column) })
}

func (l load) mayAlter(column string) bool {
	return (l.method != project.Incremental || l.OnSchemaChange == "append_new_columns") && !l.placesRows(column)
}

func (l load) remedy() string {
	switch {
	case l.method != project.Incremental:
		return "alter the table to match, or drop it to start again"
	case l.OnSchemaChange == "fail":
		return `rebuild it with --full-refresh, or let it gain columns with on_schema_change = "append_new_columns"`
	}
	return "rebuild it with --full-refresh"
}
