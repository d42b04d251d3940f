package compiler

import (
	"fmt"
	"slices"
	"strings"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/trace"
	"rockygo/internal/project"
)

// manyCheckedColumns is the most that a snapshot compares without a warning.
const manyCheckedColumns = 20

func (r *review) snapshot(keys *project.StrategyKeys) {
	needs := func(what, help string) {
		r.report(diag.BadSnapshot, r.setting("strategy", "type"), "this snapshot needs "+what, help)
	}
	if len(keys.UniqueKey) == 0 {
		r.report(diag.BadSnapshot, r.setting("unique_key", "type"), "a snapshot needs a `unique_key`", "name the columns that tell one row from another")
	}
	switch {
	case keys.ChangeTest == "check" && len(keys.CheckColumns) == 0:
		needs("`check_cols`", "list the columns to compare, or write \"all\"")
	case keys.ChangeTest == "timestamp" && keys.UpdatedAt == "":
		needs("`updated_at`", "name the column that advances when a row changes")
	case keys.UpdatedAt == "" && len(keys.CheckColumns) == 0:
		needs("a way to tell that a row has changed", "set `strategy = \"timestamp\"` with `updated_at`, or `strategy = \"check\"` with `check_cols`")
	}
	r.uniqueKey(diag.DoubtfulSnapshot, keys)
	for i, name := range keys.UniqueKey {
		if function := r.volatileIn(name); function != "" {
			at := r.listed("strategy", "unique_key", i)
			r.report(diag.BadSnapshot, at, "the key "+written(at)+" is made with `"+function+"`, so every run would see new rows",
				"use a key that stays the same from run to run")
		}
	}
	r.updatedAt(keys.UpdatedAt)
	if keys.ChangeTest != "timestamp" {
		r.checkedColumns(keys)
	}
	for _, name := range addedBySnapshot(keys) {
		if i := r.index(name); i >= 0 {
			r.report(diag.BadSnapshot, r.place(i), "a snapshot adds a column named `"+r.found.output.Columns[i].Name+"`, and the query outputs one too",
				"rename it here, or in `snapshot_meta_column_names`")
		}
	}
}

func (r *review) updatedAt(name string) {
	switch column := r.column(name); {
	case name == "":
	case r.lacks(name):
		r.notOutput(diag.BadSnapshot, "the change time", name, r.setting("updated_at"))
	case column != nil && isNotTemporal(column.Type):
		at := r.setting("updated_at")
		r.report(diag.DoubtfulSnapshot, at, fmt.Sprintf("the change time %s is %s, not a date or a timestamp", written(at), column.Type),
			"cast it in the query, or use `strategy = \"check\"`")
	}
}

func (r *review) checkedColumns(keys *project.StrategyKeys) {
	count := len(keys.CheckColumns)
	if count == 1 && strings.EqualFold(keys.CheckColumns[0], "all") {
		count = len(r.found.output.Columns) - len(keys.UniqueKey)
	} else {
		for i, name := range keys.CheckColumns {
			if r.tableLacks(name) {
				r.notOutput(diag.BadSnapshot, "the compared column", name, r.listed("strategy", "check_cols", i))
			}
		}
	}
	if count > manyCheckedColumns {
		r.report(diag.DoubtfulSnapshot, r.setting("check_cols"), fmt.Sprintf("each run compares %d columns of every row", count),
			"list only those whose changes matter, or use `strategy = \"timestamp\"`")
	}
}

// addedBySnapshot names the columns that a snapshot puts beside the query's.
func addedBySnapshot(keys *project.StrategyKeys) (names []string) {
	usual := [][2]string{{"valid_from", "valid_from"}, {"valid_to", "valid_to"}, {"is_current", "is_current"}, {"scd_id", "snapshot_id"}, {"updated_at", ""}}
	if keys.HardDeletes == "new_record" {
		usual = append(usual, [2]string{"is_deleted", "is_deleted"})
	}
	for _, column := range usual {
		name := column[1]
		if renamed, ok := keys.MetaColumnNames[column[0]].(string); ok {
			name = renamed
		}
		if name != "" && keys.MetaColumnNames[column[0]] != false {
			names = append(names, name)
		}
	}
	return names
}

// volatile lists the functions that give another value on each run.
var volatile = []string{
	"random", "rand", "uuid", "uuidv4", "uuidv7", "gen_random_uuid", "uuid_generate_v4", "uuid_string", "generate_uuid", "newid", "nextval",
	"now", "today", "getdate", "sysdate", "clock_timestamp", "statement_timestamp", "transaction_timestamp", "get_current_timestamp",
	"current_timestamp", "current_date", "current_time", "localtimestamp", "localtime",
}

// volatileIn returns a volatile function that an output is made with, or "".
func (r *review) volatileIn(column string) (function string) {
	if !r.model.unit.understood() {
		return ""
	}
	operands := func(x syntax.Expr) (parts []syntax.Expr) {
		switch x := x.(type) {
		case nil, *syntax.Subquery:
			return nil
		case *syntax.Call:
			if slices.Contains(volatile, x.Function.Key()) {
				function = x.Function.Key()
			}
		}
		for _, part := range syntax.AppendParts(nil, x) {
			// These are called without parentheses, and are reserved words.
			if word := niladic(part); word != "" {
				function = word
			}
			parts = append(parts, part)
		}
		return parts
	}
	t := r.tracer(r.model)
	sites := t.Output(r.model.unit.tree.Query, column)
	for _, site := range sites {
		if word := niladic(site.X); word != "" {
			return word
		}
	}
	t.Leaves(sites, operands, func(trace.Site) {})
	return function
}

func niladic(n syntax.Node) string {
	if name, ok := n.(*syntax.Name); ok && len(name.Parts) == 1 {
		if word := name.Parts[0].Key(); slices.Contains(volatile, word) && (strings.HasPrefix(word, "current_") || strings.HasPrefix(word, "local")) {
			return word
		}
	}
	return ""
}
