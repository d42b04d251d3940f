// Command genpostgres writes the Postgres dialect's tables by asking a real server,
// which it starts from the programs that ROCKY_TEST_POSTGRES names.
//
// Usage: genpostgres FILE. The file's name says which table: postgres.tsv or
// postgres_manual.tsv. The rows are sorted, so one version gives one file.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"rockygo/internal/pgtest"
)

// extensions ship with Postgres and add functions or operators on its own types.
// The table lists those, so that their use raises no alarm.
var extensions = strings.Fields(`citext cube dblink earthdistance fuzzystrmatch hstore intarray ltree
	pg_trgm pgcrypto tablefunc unaccent uuid-ossp btree_gist`)

// views name what several listings share. A type is usable if a query can hold a value of it, or if it is polymorphic.
const views = `
CREATE TEMP VIEW usable AS
	SELECT t.oid FROM pg_type t LEFT JOIN pg_type element ON element.oid = t.typelem
	WHERE t.typnamespace = 'pg_catalog'::regnamespace AND 'c' NOT IN (t.typtype, coalesce(element.typtype, 'b'))
		AND t.typname !~ '^(internal|.*trigger|.*_handler|pg_ddl_command)$';
CREATE TEMP VIEW parameters AS
	SELECT p.oid, a.type, coalesce(a.mode, 'i') AS mode, coalesce(a.name, '') AS name, a.place,
		count(*) FILTER (WHERE coalesce(a.mode, 'i') IN ('i', 'b', 'v')) OVER (PARTITION BY p.oid ORDER BY a.place) AS input
	FROM pg_proc p, unnest(coalesce(p.proallargtypes, p.proargtypes::oid[]), p.proargmodes, p.proargnames)
		WITH ORDINALITY AS a(type, mode, name, place)`

var listings = []string{
	`SELECT concat_ws(e'\t', 'keyword', word,
		CASE catcode WHEN 'U' THEN 'unreserved' WHEN 'C' THEN 'column_name' WHEN 'T' THEN 'type_function' ELSE 'reserved' END)
	FROM pg_get_keywords()`,
	`SELECT concat_ws(e'\t', 'needs_as', word) FROM pg_get_keywords() WHERE NOT barelabel`,
	`SELECT concat_ws(e'\t', 'type', typname, format_type(oid, NULL)) FROM pg_type JOIN usable USING (oid) WHERE typname !~ '^_'`,
	`SELECT concat_ws(e'\t', 'class', format_type(t.oid, NULL), typcategory, CASE WHEN typispreferred THEN 'preferred' ELSE '-' END,
		coalesce(format_type(coalesce(nullif(typelem, 0), r.rngsubtype, m.rngtypid), NULL), '-'))
	FROM pg_type t JOIN usable USING (oid)
		LEFT JOIN pg_range r ON r.rngtypid = t.oid LEFT JOIN pg_range m ON m.rngmultitypid = t.oid
	WHERE typname !~ '^_'`,
	`SELECT concat_ws(e'\t', CASE castcontext WHEN 'i' THEN 'cast' WHEN 'a' THEN 'assignment' ELSE 'explicit' END,
		format_type(castsource, NULL), format_type(casttarget, NULL))
	FROM pg_cast WHERE castsource <> casttarget AND ARRAY[castsource, casttarget] <@ ARRAY(TABLE usable)`,
	`SELECT concat_ws(e'\t', 'routine', oprname, 'scalar', format_type(oprresult, NULL), '-',
		CASE WHEN oprnamespace = 'pg_catalog'::regnamespace THEN '-' ELSE 'extension' END, '-',
		format_type(nullif(oprleft, 0), NULL), format_type(oprright, NULL))
	FROM pg_operator WHERE array_remove(ARRAY[oprleft, oprright], 0) <@ ARRAY(TABLE usable)`,
	`WITH lists AS (
		SELECT oid,
			string_agg(concat(nullif(name, '') || ':', format_type(type, NULL), CASE WHEN input > pronargs - pronargdefaults THEN '?' END),
				e'\t' ORDER BY place) FILTER (WHERE mode IN ('i', 'b', 'v')) AS inputs,
			string_agg(name || ':' || format_type(type, NULL), ',' ORDER BY place) FILTER (WHERE mode IN ('o', 'b', 't')) AS outputs
		FROM parameters JOIN pg_proc USING (oid) GROUP BY oid)
	SELECT concat_ws(e'\t', 'routine', proname, CASE prokind WHEN 'a' THEN 'aggregate' WHEN 'w' THEN 'window' ELSE 'scalar' END,
		format_type(prorettype, NULL), coalesce(format_type(nullif(provariadic, 0), NULL), '-'),
		coalesce(nullif(concat_ws(',', CASE WHEN proretset THEN 'set' END,
			CASE aggkind WHEN 'o' THEN 'ordered' WHEN 'h' THEN 'ordered' END,
			CASE WHEN pronamespace <> 'pg_catalog'::regnamespace THEN 'extension' END), ''), '-'),
		coalesce(outputs, '-'), inputs)
	FROM pg_proc p LEFT JOIN lists USING (oid) LEFT JOIN pg_aggregate ON aggfnoid = p.oid
	WHERE pronamespace IN ('pg_catalog'::regnamespace, 'public'::regnamespace) AND prokind <> 'p' AND proname !~ '^(_|binary_upgrade_)'
		AND proargtypes::oid[] <@ ARRAY(TABLE usable) AND format_type(prorettype, NULL) !~ '^(internal|.*trigger)$'`,
}

// manual lists the functions that people call, without those behind operators, indexes and aggregates.
const manual = `
WITH lists AS (
	SELECT oid, string_agg(concat(name, CASE WHEN mode = 'v' THEN '...' WHEN input > pronargs - pronargdefaults THEN '?' END, ':',
		format_type(CASE mode WHEN 'v' THEN provariadic ELSE type END, NULL)), e'\t' ORDER BY place) AS inputs
	FROM parameters JOIN pg_proc USING (oid) WHERE mode IN ('i', 'b', 'v') GROUP BY oid)
SELECT concat_ws(e'\t', CASE WHEN proretset THEN 'set' WHEN prokind = 'a' THEN 'aggregate' WHEN prokind = 'w' THEN 'window' ELSE 'scalar' END,
	proname, format_type(prorettype, NULL), description, inputs)
FROM pg_proc p LEFT JOIN lists USING (oid), obj_description(p.oid, 'pg_proc') AS description
WHERE pronamespace = 'pg_catalog'::regnamespace AND prokind <> 'p' AND proname !~ '^(_|binary_upgrade_)'
	AND proargtypes::oid[] <@ ARRAY(TABLE usable) AND format_type(prorettype, NULL) !~ '^(internal|.*trigger)$'
	AND description !~ '^(implementation of|I/O|aggregate [a-z ]*function|less-equal-greater|hash$|(larger|smaller) of two|deprecated|\(internal\))|support$'`

var tables = map[string][]string{"postgres.tsv": listings, "postgres_manual.tsv": {manual}}

func main() {
	if len(os.Args) != 2 || tables[filepath.Base(os.Args[1])] == nil {
		log.Fatal("usage: genpostgres [FOLDER/]postgres.tsv|postgres_manual.tsv")
	}
	if err := write(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(ctx context.Context, path string) error {
	server, err := pgtest.Start(ctx)
	if err != nil {
		return err
	}
	defer server.Stop()
	conn, err := pgx.Connect(ctx, server.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := setUp(ctx, conn); err != nil {
		return err
	}
	table, err := generate(ctx, conn, filepath.Base(path))
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(table), 0o644)
}

func header(conn *pgx.Conn) string {
	version, _, _ := strings.Cut(conn.PgConn().ParameterStatus("server_version"), " ")
	return "# Code generated by genpostgres from the catalog of PostgreSQL " + version +
		" (PostgreSQL License, PostgreSQL Global Development Group). DO NOT EDIT.\n"
}

func setUp(ctx context.Context, conn *pgx.Conn) error {
	script := views
	for _, extension := range extensions {
		script += `; CREATE EXTENSION "` + extension + `"`
	}
	_, err := conn.Exec(ctx, script)
	return err
}

func generate(ctx context.Context, conn *pgx.Conn, name string) (string, error) {
	var table []string
	for _, query := range tables[name] {
		rows, _ := conn.Query(ctx, query) // CollectRows reports the error
		listed, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			return "", fmt.Errorf("%s: %w", query, err)
		}
		table = append(table, listed...)
	}
	slices.Sort(table)
	return header(conn) + strings.Join(table, "\n") + "\n", nil
}
