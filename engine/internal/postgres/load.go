package postgres

import (
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/ansi"
	"rockygo/engine/internal/warehouse"
)

// batch holds a query's rows while they are loaded. It is private to the session.
const batch = "pg_temp.__rocky_batch"

// failIf is a statement that fails if a query has a row.
func (s server) failIf(query, complaint string) string {
	body, quote := fmt.Sprintf("BEGIN IF EXISTS (%s) THEN RAISE EXCEPTION USING MESSAGE = %s; END IF; END", query, s.Literal(complaint)), "$$"
	for strings.Contains(body, quote) {
		quote = "$q" + quote[1:]
	}
	return "DO " + quote + " " + body + " " + quote
}

func (s server) Staged(_ warehouse.Name, query string, keys []string, use func(rows string) []string) []string {
	// Nothing gathers a temporary table's statistics by itself.
	statements := []string{"CREATE TEMP TABLE __rocky_batch AS\n" + query, "ANALYZE " + batch}
	if len(keys) > 0 {
		statements = append(statements, s.failIf(ansi.Repeats(s, "the query", batch, keys)))
	}
	return slices.Concat(statements, use(batch), []string{"DROP TABLE " + batch})
}

func (s server) CreateEmpty(target warehouse.Name, query string) string {
	return ansi.CreateEmpty(s, target, query)
}

func (s server) Insert(target warehouse.Name, rows warehouse.Rows) []string {
	return []string{ansi.Insert(s, target, ansi.Subquery(rows.Query, "__new"), rows.Columns)}
}

func (s server) Upsert(target warehouse.Name, rows warehouse.Rows, keys, update []string) []string {
	if rows.Columns == nil {
		return nil
	}
	return s.Staged(target, rows.Query, keys, func(batch string) []string { return s.upsert(target, batch, rows.Columns, keys, update) })
}

func (s server) upsert(target warehouse.Name, rows string, columns, keys, update []string) []string {
	if !s.avoidsMerge() {
		return []string{ansi.Merge(s, target, rows, columns, keys, update)}
	}
	key, action := ansi.List(s, "", keys), "NOTHING"
	if update = ansi.Updated(columns, keys, update); len(update) > 0 {
		action = "UPDATE SET " + ansi.Assignments(s, "EXCLUDED", update)
	}
	index := s.Identifier("__rocky_key_" + shortHash(append([]string{target.Table}, keys...)...))
	return []string{
		s.failIf(fmt.Sprintf("SELECT 1 FROM %s AS __new WHERE num_nulls(%s) > 0", rows, key),
			fmt.Sprintf(`a merge key (%s) is NULL, which merge_mode = "on_conflict" cannot match`, strings.Join(keys, ", "))),
		fmt.Sprintf("CREATE UNIQUE INDEX IF NOT EXISTS %s ON %s (%s)", index, s.Relation(target), key),
		fmt.Sprintf("%s\nON CONFLICT (%s) DO %s", ansi.Insert(s, target, rows+" AS __new", columns), key, action),
	}
}

func (s server) Overwrite(target warehouse.Name, rows warehouse.Rows, keys []string) []string {
	return s.Staged(target, rows.Query, nil, func(batch string) []string {
		return []string{
			fmt.Sprintf("DELETE FROM %s AS __old WHERE EXISTS (SELECT 1 FROM %s AS __new WHERE %s)", s.Relation(target), batch, ansi.SameKeys(s, keys)),
			ansi.Insert(s, target, batch, rows.Columns),
		}
	})
}

const inUTC = "SET LOCAL TIME ZONE 'UTC'"

func (s server) ReplaceWhere(target warehouse.Name, rows warehouse.Rows, test, complaint string) []string {
	return append([]string{inUTC}, s.Staged(target, rows.Query, nil, func(batch string) []string {
		return []string{
			s.failIf(fmt.Sprintf("SELECT 1 FROM %s WHERE (%s) IS NOT TRUE", batch, test), complaint),
			fmt.Sprintf("DELETE FROM %s WHERE %s", s.Relation(target), test),
			ansi.Insert(s, target, batch, rows.Columns),
		}
	})...)
}

func (s server) ReplaceKeyed(target warehouse.Name, query string, keys []string) []string {
	return append(s.Replace(warehouse.Table, target, query), s.failIf(ansi.Repeats(s, "the query", s.Relation(target), keys)))
}

func (s server) Append(a warehouse.Append) string { return ansi.Append(s, a, s.fingerprint) }

func (s server) Merge(c warehouse.Copy, keys []string) []string {
	return ansi.MergeCopy(s, s.Staged, s.failIf, c, keys, func(rows string, columns []string) []string { return s.upsert(c.Target, rows, columns, keys, nil) })
}

func (s server) RequireUnique(c warehouse.Copy, keys []string) string {
	return s.failIf(ansi.Repeats(s, c.Source.String(), ansi.Subquery(ansi.Copied(s, c), "__source"), keys))
}
