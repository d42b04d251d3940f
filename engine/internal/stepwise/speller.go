package stepwise

import (
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/ansi"
	"rockygo/engine/internal/warehouse"
)

// Parts is what an adapter spells for itself.
type Parts interface {
	warehouse.Words
	Replace(kind warehouse.Kind, target warehouse.Name, query string) []string
	// Create starts a statement that makes a table, up to where AS or its columns' options would follow.
	Create(name warehouse.Name) string
	// FailIf is a statement that fails if a query has a row.
	FailIf(query, complaint string) string
	// Fingerprint is ansi.Append's.
	Fingerprint(columns string) string
}

// Speller is the part of warehouse.Loader and warehouse.Copier that is the same wherever MERGE is atomic. An adapter embeds it.
type Speller struct{ Own Parts }

// Staged implements warehouse.Loader.
func (s Speller) Staged(target warehouse.Name, query string, keys []string, use func(rows string) []string) []string {
	scratch := s.Own.Relation(Scratch(target))
	statements := []string{s.Own.Create(Scratch(target)) + " AS\n" + query}
	if len(keys) > 0 {
		statements = append(statements, s.Own.FailIf(ansi.Repeats(s.Own, "the query", scratch, keys)))
	}
	return slices.Concat(statements, use(scratch), []string{"DROP TABLE " + scratch})
}

// ReplaceKeyed implements warehouse.Loader.
func (s Speller) ReplaceKeyed(target warehouse.Name, query string, keys []string) []string {
	return s.Staged(target, query, keys, func(rows string) []string { return s.Own.Replace(warehouse.Table, target, "SELECT * FROM "+rows) })
}

// Insert implements warehouse.Loader.
func (s Speller) Insert(target warehouse.Name, rows warehouse.Rows) []string {
	return []string{ansi.Insert(s.Own, target, ansi.Subquery(rows.Query, "__new"), rows.Columns)}
}

// Upsert implements warehouse.Loader.
func (s Speller) Upsert(target warehouse.Name, rows warehouse.Rows, keys, update []string) []string {
	if rows.Columns == nil {
		return nil
	}
	return s.Staged(target, rows.Query, keys, func(scratch string) []string {
		return []string{ansi.Merge(s.Own, target, scratch, rows.Columns, keys, update)}
	})
}

// Overwrite implements warehouse.Loader.
func (s Speller) Overwrite(target warehouse.Name, rows warehouse.Rows, keys []string) []string {
	if rows.Columns == nil {
		return nil
	}
	return s.Staged(target, rows.Query, nil, func(scratch string) []string {
		return []string{s.Exchange(target, scratch, rows.Columns, keys, "")}
	})
}

// ReplaceWhere implements warehouse.Loader.
func (s Speller) ReplaceWhere(target warehouse.Name, rows warehouse.Rows, test, complaint string) []string {
	if rows.Columns == nil {
		return nil
	}
	return append([]string{InUTC}, s.Staged(target, rows.Query, nil, func(scratch string) []string {
		return []string{s.Own.FailIf(Outside(scratch, test), complaint), s.Exchange(target, scratch, rows.Columns, nil, test)}
	})...)
}

// Outside is a query for the rows that do not pass a test.
func Outside(rows, test string) string {
	return fmt.Sprintf("SELECT 1 AS __one FROM %s WHERE NOT coalesce(%s, FALSE)", rows, test)
}

// Exchange deletes and inserts in one MERGE. Beside the new rows, its source has one that matches
// the old rows of each of their keys or, with no keys, the old rows that pass a test.
func (s Speller) Exchange(target warehouse.Name, rows string, columns, keys []string, test string) string {
	values, doomed, inserted := make([]string, len(columns)), slices.Repeat([]string{"NULL"}, len(columns)), make([]string, len(columns))
	matches, from := []string{"__new.__deletes"}, ""
	for i, column := range columns {
		// The source's columns have other names, so that those in the test are the target's.
		name := s.Own.Identifier(column)
		values[i], inserted[i] = fmt.Sprintf("%s AS __c%d", name, i), fmt.Sprintf("__new.__c%d", i)
		if slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, column) }) {
			doomed[i], matches = name, append(matches, s.Own.Same("__old."+name, inserted[i]))
		}
	}
	if len(keys) > 0 {
		from = fmt.Sprintf(" FROM (SELECT DISTINCT %s FROM %s) AS __keys", ansi.List(s.Own, "", keys), rows)
	} else {
		matches = append(matches, "("+test+")")
	}
	return fmt.Sprintf("MERGE INTO %s AS __old\nUSING (SELECT %s, FALSE AS __deletes FROM %s UNION ALL SELECT %s, TRUE%s) AS __new\nON %s\n"+
		"WHEN MATCHED THEN DELETE\nWHEN NOT MATCHED AND NOT __new.__deletes THEN INSERT (%s) VALUES (%s)",
		s.Own.Relation(target), strings.Join(values, ", "), rows, strings.Join(doomed, ", "), from, strings.Join(matches, " AND "),
		ansi.List(s.Own, "", columns), strings.Join(inserted, ", "))
}

// Append implements warehouse.Copier.
func (s Speller) Append(a warehouse.Append) string { return ansi.Append(s.Own, a, s.Own.Fingerprint) }

// Merge implements warehouse.Copier.
func (s Speller) Merge(c warehouse.Copy, keys []string) []string {
	return ansi.MergeCopy(s.Own, s.Staged, s.Own.FailIf, c, keys, func(rows string, columns []string) []string {
		return []string{ansi.Merge(s.Own, c.Target, rows, columns, keys, nil)}
	})
}

// RequireUnique implements warehouse.Copier.
func (s Speller) RequireUnique(c warehouse.Copy, keys []string) string {
	return s.Own.FailIf(ansi.Repeats(s.Own, c.Source.String(), ansi.Subquery(ansi.Copied(s.Own, c), "__source"), keys))
}
