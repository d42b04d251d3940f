package main

import (
	"cmp"
	"database/sql"
	"fmt"
	"strings"
)

// manual gives a row for each overload as a reader wants it: the kind, the name,
// the result, one line of description, and each parameter as "name:type".
// A name ends in ? if it is optional, ... if it repeats, and = if it must be written.
func manual(db *sql.DB) (rows []string, err error) {
	functions, err := column(db, `SELECT DISTINCT function_type || ' ' || lower(function_name) FROM duckdb_functions()
		WHERE function_type <> 'pragma' AND regexp_matches(function_name, '^[A-Za-z]\w*$') AND NOT starts_with(function_name, 'icu_collate_')`)
	if err != nil {
		return nil, err
	}
	described, err := descriptions(db)
	for _, function := range functions {
		kind, name, _ := strings.Cut(function, " ")
		clause, suffix := "SELECT", ""
		switch kind {
		case "table", "table_macro":
			kind, clause = "table", "FROM"
		case "window":
			suffix = " OVER ()"
		case "macro":
			kind = "scalar"
		}
		for _, signature := range candidates(db, clause, name, suffix) {
			written, result := splitParams(signature)
			var cells, spellings []string
			for _, p := range readParams(written) {
				cells, spellings = append(cells, p.name+p.mark()+":"+p.spelling), append(spellings, p.spelling)
			}
			description := cmp.Or(described[function+" "+strings.Join(spellings, ",")], described[fmt.Sprint(function, " ", len(cells))], described[function])
			rows = append(rows, row(append([]string{kind, name, cmp.Or(result, "-"), cmp.Or(description, "-")}, cells...)...))
		}
	}
	return rows, err
}

func (p param) mark() (mark string) {
	if strings.Contains(p.flags, "*") {
		mark = "..."
	} else if strings.Contains(p.flags, "?") {
		mark = "?"
	}
	if strings.Contains(p.flags, "k") {
		mark += "="
	}
	return mark
}

// descriptions holds each one's first sentence by "kind name", and by that with the parameters' types or count.
func descriptions(db *sql.DB) (map[string]string, error) {
	rows, err := column(db, `SELECT concat_ws(e'\t', function_type || ' ' || lower(function_name),
		coalesce(array_to_string(parameter_types, ','), ''), len(parameters),
		regexp_replace(trim(regexp_replace(description, '\s+', ' ', 'g')), '([^.]{2}[^. ]) ?\.( [A-Z].*)?$', '\1.'))
	FROM duckdb_functions() WHERE description <> '' ORDER BY 1`)
	described := map[string]string{}
	for _, cells := range rows {
		cell := strings.Split(cells, "\t")
		for _, key := range []string{cell[0], cell[0] + " " + cell[1], cell[0] + " " + cell[2]} {
			described[key] = cmp.Or(described[key], cell[3])
		}
	}
	// The catalog gives lag the description of lead.
	for key, description := range described {
		if key == "window lag" || strings.HasPrefix(key, "window lag ") {
			described[key] = strings.Replace(description, "rows after", "rows before", 1)
		}
	}
	return described, err
}
