package main

import (
	"cmp"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The catalog does not tell which parameters are optional, or may be named. The
// engine spells that out when it refuses a call, so these sources provoke it.

// tooMany is more arguments than any function with a fixed count takes.
var tooMany = strings.Repeat("1, ", 15) + "1"

// candidates returns the signatures that the engine offers for a wrong call, without the function's name.
func candidates(db *sql.DB, clause, name, suffix string) (list []string) {
	for _, args := range []string{tooMany, `"?" := 1`, "", "1"} {
		said := refusal(db, fmt.Sprintf("DESCRIBE %s %s(%s)%s", clause, quoted(name), args, suffix))
		if _, offered, ok := strings.Cut(said, "Candidate "); ok {
			for line := range strings.Lines(offered) {
				if line[0] == '\t' {
					list = append(list, strings.TrimSpace(line[strings.IndexByte(line, '('):]))
				}
			}
			break
		}
	}
	return list
}

// splitParams takes "(a T, b U) -> V" apart.
func splitParams(signature string) (params []string, result string) {
	list, result, _ := strings.Cut(signature, " -> ")
	depth, start, inString := 0, 1, false
	for i, c := range list {
		switch {
		case c == '\'':
			inString = !inString
		case inString:
		case c == '(' || c == '[':
			depth++
		case c == ',' && depth == 1, c == ')' && depth == 1 && i > start:
			params, start = append(params, strings.TrimSpace(list[start:i])), i+1
		case c == ')' || c == ']':
			depth--
		}
	}
	return params, result
}

// param is one cell of a signature's row: "flags name type". The flags are
// p for positional only, k for keyword only, ? for optional, * for any number
// of further arguments, and c for one that must be a constant.
type param struct{ flags, name, spelling string }

func readParams(written []string) (params []param) {
	keywordOnly := ""
	for _, cell := range written {
		if cell == "/" {
			for i := range params {
				params[i].flags += "p"
			}
			continue
		}
		cell, _, optional := strings.Cut(cell, " := ")
		name, spelling, _ := strings.Cut(cell, " ")
		p := param{keywordOnly, strings.ToLower(strings.Trim(name, `*"`)), spelling}
		switch {
		case strings.HasPrefix(name, "**"):
			p.flags = "k*"
		case strings.HasPrefix(name, "*"):
			p.flags, keywordOnly = "p*", "k"
		case optional:
			p.flags += "?"
		}
		if name != "*" {
			params = append(params, p)
		}
	}
	return params
}

// signatures gives a row for each overload: "function" or "table", name, result, parameters.
func signatures(db *sql.DB) (rows []string, err error) {
	functions, err := column(db, `SELECT DISTINCT function_type || ' ' || lower(function_name) FROM duckdb_functions()
		WHERE function_type IN ('scalar', 'aggregate', 'window', 'table') AND NOT starts_with(function_name, '__')
			AND (alias_of IS NULL OR function_type = 'table')`)
	for _, function := range functions {
		kind, name, _ := strings.Cut(function, " ")
		label, clause, suffix := "function", "SELECT", ""
		switch kind {
		case "table":
			label, clause = kind, "FROM"
		case "window":
			suffix = " OVER ()"
		}
		offered := candidates(db, clause, name, suffix)
		if offered == nil {
			rows = append(rows, row("elsewhere", name))
		}
		for _, signature := range offered {
			written, result := splitParams(signature)
			params := readParams(written)
			if kind != "table" {
				markConstants(db, name, suffix, params)
			}
			cells := []string{label, name, cmp.Or(result, "-")}
			for _, p := range params {
				cells = append(cells, cmp.Or(p.flags, "-")+" "+p.name+" "+p.spelling)
			}
			rows = append(rows, row(cells...))
		}
	}
	return rows, err
}

var (
	mustBeConstant = regexp.MustCompile(`The "(.*?)" argument in function .* must be a constant`)
	// anyType matches what stands in a signature for more than one type.
	anyType = regexp.MustCompile(`^(ANY|[TKV])\b`)
)

// markConstants calls an overload on columns, and replaces those that the engine objects to, one by one.
func markConstants(db *sql.DB, name, suffix string, params []param) {
	var columns, args []string
	for i, p := range params {
		if strings.ContainsAny(p.flags, "k*") {
			break
		}
		spelling := anyType.ReplaceAllString(p.spelling, "INTEGER")
		if standIn, ok := standIns[spelling]; ok {
			spelling = standIn
		}
		columns, args = append(columns, fmt.Sprintf("NULL::%s AS c%d", spelling, i)), append(args, fmt.Sprint("c", i))
	}
	for len(args) > 0 {
		said := mustBeConstant.FindStringSubmatch(refusal(db, fmt.Sprintf("DESCRIBE SELECT %s(%s)%s FROM (SELECT %s)",
			quoted(name), strings.Join(args, ", "), suffix, strings.Join(columns, ", "))))
		i := slices.IndexFunc(params[:len(args)], func(p param) bool { return said != nil && p.name == said[1] })
		if i < 0 || strings.Contains(params[i].flags, "c") {
			return
		}
		params[i].flags += "c"
		args[i] = "try_cast('1' AS " + params[i].spelling + ")"
	}
}

// macros gives a row for each overload of a macro. A parameter with a default is "name := SQL".
func macros(db *sql.DB) ([]string, error) {
	rows, err := column(db, `SELECT concat_ws(e'\t', 'macro', lower(function_name), macro_definition, '-',
		nullif(array_to_string(parameters, e'\t'), ''))
	FROM duckdb_functions()
	WHERE function_type IN ('scalar', 'aggregate', 'window', 'macro') AND NOT starts_with(function_name, '__')
	QUALIFY bool_and(function_type = 'macro') OVER (PARTITION BY function_name)`)
	for i := range rows {
		cells := strings.Split(rows[i], "\t")
		for _, signature := range candidates(db, "SELECT", cells[1], "") {
			written, _ := splitParams(signature)
			for j, cell := range written {
				if len(written) == len(cells)-4 && strings.Contains(cell, " := ") {
					cells[4+j] = cell
				}
			}
		}
		rows[i] = row(cells...)
	}
	return rows, err
}

// fixedTables gives arguments to the table functions that need some, and whose columns do not depend on them.
var fixedTables = map[string]string{
	"json_each": "'{}'", "json_tree": "'{}'", "pragma_table_info": "'probe'", "pragma_show": "'probe'",
	"pragma_storage_info": "'probe'", "sql_auto_complete": "''", "sql_tokenize": "''", "which_secret": "'', ''",
}

// tableColumns gives a row for each table function with fixed columns: name, then each column's name and type.
func tableColumns(db *sql.DB) (rows []string, err error) {
	if _, err := db.Exec("CREATE TABLE IF NOT EXISTS probe (x INTEGER)"); err != nil {
		return nil, err
	}
	names, err := column(db, `SELECT DISTINCT function_name FROM duckdb_functions()
		WHERE function_type = 'table' AND regexp_matches(function_name, '^(duckdb|pragma|pg|icu|json|sql|which|test)_')`)
	for _, name := range names {
		// Those that are refused need arguments, which their columns depend on.
		columns, refused := column(db, fmt.Sprintf(`SELECT column_name || e'\t' || column_type FROM (DESCRIBE FROM %s(%s))`, name, fixedTables[name]))
		if refused == nil {
			rows = append(rows, row("columns", name, row(columns...)))
		}
	}
	return rows, err
}
