package ansi

import (
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/warehouse"
)

// Insert adds the rows of a relation, or of a named subquery. With no columns, which is only ever shown, they go by position.
func Insert(w warehouse.Words, target warehouse.Name, rows string, columns []string) string {
	if columns == nil {
		return fmt.Sprintf("INSERT INTO %s SELECT * FROM %s", w.Relation(target), rows)
	}
	return fmt.Sprintf("INSERT INTO %s (%s)\nSELECT %[2]s FROM %s", w.Relation(target), List(w, "", columns), rows)
}

// Subquery gives a query a name, and its text lines of its own.
func Subquery(query, name string) string { return "(\n" + query + "\n) AS " + name }

// Updated lists the columns that an upsert sets: the chosen ones, or else all but the keys.
func Updated(columns, keys, chosen []string) []string {
	if len(chosen) > 0 {
		return chosen
	}
	return slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return slices.Contains(keys, column) })
}

// Assignments sets each column to that of a row.
func Assignments(w warehouse.Words, row string, columns []string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = fmt.Sprintf("%s = %s.%[1]s", w.Identifier(column), row)
	}
	return strings.Join(parts, ", ")
}

// Merge upserts the rows of a relation, or of a subquery in parentheses.
func Merge(w warehouse.Words, target warehouse.Name, rows string, columns, keys, update []string) string {
	statement := fmt.Sprintf("MERGE INTO %s AS __old\nUSING %s AS __new\nON %s", w.Relation(target), rows, SameKeys(w, keys))
	if update = Updated(columns, keys, update); len(update) > 0 {
		statement += "\nWHEN MATCHED THEN UPDATE SET " + Assignments(w, "__new", update)
	}
	return fmt.Sprintf("%s\nWHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)", statement, List(w, "", columns), List(w, "__new", columns))
}

// Written returns the names of the columns that a copy writes, and the select list that gives them.
func Written(w warehouse.Words, c warehouse.Copy) (names []string, list string) {
	names, list = slices.Clone(c.Columns), List(w, "", c.Columns)
	for _, column := range c.Computed {
		names, list = append(names, column.Name), fmt.Sprintf("%s, CAST(%s AS %s) AS %s", list, column.SQL, column.Type, w.Identifier(column.Name))
	}
	return names, list
}

// Append is warehouse.Copier's, as one INSERT. fingerprint gives a value, never NULL, that
// is equal for two lists of columns when they are. It spares the columns' types from having an equality.
func Append(w warehouse.Words, a warehouse.Append, fingerprint func(columns string) string) string {
	names, list := Written(w, a.Copy)
	rows, timestamp := w.Relation(a.Source), w.Identifier(a.Timestamp)
	switch a.Extent {
	case warehouse.Timed:
		rows += " WHERE " + timestamp + " IS NOT NULL"
	case warehouse.Newer:
		rows = Subquery(newer(w, a, fingerprint), w.Identifier(a.Source.Table))
	}
	return fmt.Sprintf("INSERT INTO %s (%s)\nSELECT %s FROM %s", w.Relation(a.Target), List(w, "", names), list, rows)
}

// newer selects the rows above the target's watermark, and those at it that the target lacks. Each
// kept row accounts for one that is exactly like it, or failing that for one that has its identity.
func newer(w warehouse.Words, a warehouse.Append, fingerprint func(string) string) string {
	columns := List(w, "", a.Columns)
	at := func(table warehouse.Name, comparison string) string {
		return fmt.Sprintf("FROM %s WHERE %s %s (SELECT max(%[2]s) FROM %[4]s)", w.Relation(table), w.Identifier(a.Timestamp), comparison, w.Relation(a.Target))
	}
	marks := fmt.Sprintf("%s AS __whole, %s AS __identity, row_number() OVER (PARTITION BY %[1]s ORDER BY %[3]s) AS __copy",
		fingerprint(columns), fingerprint(List(w, "", a.Identity)), w.Identifier(a.Timestamp))
	const alike = "ON __tied.__whole = __kept.__whole AND __tied.__copy = __kept.__copy"
	return fmt.Sprintf(`WITH __tied AS (SELECT %[1]s, %[2]s %[3]s),
__kept AS (SELECT %[2]s %[4]s),
__late AS (SELECT %[7]s, __tied.__identity AS __identity, row_number() OVER (PARTITION BY __tied.__identity ORDER BY __tied.__whole) AS __nth
  FROM __tied LEFT JOIN __kept %[6]s WHERE __kept.__copy IS NULL),
__spare AS (SELECT __kept.__identity AS __identity, count(*) AS __rows FROM __kept LEFT JOIN __tied %[6]s WHERE __tied.__copy IS NULL GROUP BY __kept.__identity)
SELECT %[1]s %[5]s
UNION ALL
SELECT %[1]s FROM __late LEFT JOIN __spare ON __late.__identity = __spare.__identity WHERE __nth > coalesce(__rows, 0)`,
		columns, marks, at(a.Source, "="), at(a.Target, "="), at(a.Source, ">"), alike, List(w, "__tied", a.Columns))
}

// AddColumn is warehouse.Copier's.
func AddColumn(w warehouse.Words, target warehouse.Name, column warehouse.Column) string {
	return fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s", w.Relation(target), w.Identifier(column.Name), column.Type)
}

// CreateEmpty is warehouse.Loader's.
func CreateEmpty(w warehouse.Words, target warehouse.Name, query string) string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s AS\nSELECT * FROM %s LIMIT 0", w.Relation(target), Subquery(query, "__rocky_empty"))
}

// Keyword spells a kind of relation.
func Keyword(kind warehouse.Kind) string {
	return strings.ToUpper(strings.ReplaceAll(string(kind), "_", " "))
}
