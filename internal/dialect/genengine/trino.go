package main

import (
	"context"
	"slices"
	"strings"

	"rockygo/internal/dialect/ask"
)

// SHOW FUNCTIONS does not say which functions repeat their last parameter.
var trinoVariadic = []string{"concat", "concat_ws", "greatest", "least", "map_concat"}

// trinoText lists the types that a query can give only as text.
var trinoText = strings.NewReplacer("joniregexp", "varchar", "jsonpath", "varchar", "codepoints", "varchar")

func trinoRows(ctx context.Context, engine ask.Engine, _ selection) (credit string, rows []string, err error) {
	version, err := one(ctx, engine, "SELECT version()")
	if err != nil {
		return "", nil, err
	}
	functions, err := engine.Rows(ctx, "SHOW FUNCTIONS")
	for _, function := range functions {
		name, result, kind, variadic := function[0], strings.ToLower(function[1]), function[3], "-"
		params := strings.Split(trinoText.Replace(strings.ToLower(function[2])), ", ")
		if function[2] == "" {
			params = nil
		}
		if slices.Contains(trinoVariadic, name) && (len(params) == 1 || name == "concat_ws") {
			variadic = params[len(params)-1]
		}
		rows = append(rows, row(kind, name, result, variadic, params...))
	}
	return "the catalog of Trino " + version + " (Apache License 2.0, Trino Software Foundation)", rows, err
}
