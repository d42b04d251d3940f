package compiler

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"rockygo/internal/pgtest"
)

// TestPostgres holds every test that a real server judges, so that one is started.
func TestPostgres(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t)
	setUp := strings.Join(statements(t, "testdata/postgres/library.sql"), ";\n") + ";" + postgresSamples + "; create extension pg_trgm"
	conn := server.Connect(t)
	if version := conn.PgConn().ParameterStatus("server_version"); os.Getenv(pgtest.Variable) == "" && !strings.HasPrefix(version, "18.") {
		t.Skipf("the queries are written for PostgreSQL 18, and %s was found", version)
	}
	if _, err := conn.Exec(t.Context(), setUp); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]func(*testing.T, *postgresOracle){
		"KnownQueriesGetItsColumns":     postgresKnownQueries,
		"ValidQueriesRaiseNoAlarm":      postgresValidQueries,
		"FaultyQueriesGetOneExactError": postgresFaultyQueries,
		"OperatorsAgreeBothWays":        postgresOperatorSweep,
		"CastsAgreeBothWays":            postgresCastSweep,
		"FunctionsAgreeBothWays":        postgresFunctionSweep,
		"NearMissesAgreeBothWays":       postgresNearMisses,
		"GeneratedQueriesGetItsColumns": postgresGeneratedQueries,
	} {
		t.Run(name, func(t *testing.T) { test(t, newPostgresOracle(t, server)) })
	}
}

// postgresOracle compares what the compiler says of a query with what Postgres does.
type postgresOracle struct {
	*fixture
	conn      *pgx.Conn
	spellings map[[2]int64]string
}

// onPostgres returns a fixture whose one model, subject, is compiled for Postgres.
func onPostgres(t testing.TB, tables []SourceTable) *fixture {
	t.Helper()
	f := newFixture(t, map[string]string{"subject.sql": "select 1"})
	f.inputs.Warehouse, f.inputs.Sources = "postgres", NewSources(tables)
	f.Snapshot = New(f.inputs)
	return f
}

func newPostgresOracle(t *testing.T, server *pgtest.Server) *postgresOracle {
	t.Helper()
	o := &postgresOracle{conn: server.Connect(t), spellings: map[[2]int64]string{}}
	o.fixture = onPostgres(t, o.tables(t))
	return o
}

// tables describes the server's tables as discovery would.
func (o *postgresOracle) tables(t testing.TB) (tables []SourceTable) {
	t.Helper()
	rows, _ := o.conn.Query(t.Context(), `
		select relname, attname, format_type(atttypid, atttypmod), not attnotnull from pg_attribute join pg_class c on c.oid = attrelid
		where relkind = 'r' and pg_table_is_visible(c.oid) and relnamespace <> 'pg_catalog'::regnamespace and attnum > 0 order by relname, attnum`)
	var (
		table  string
		column Column
	)
	if _, err := pgx.ForEachRow(rows, []any{&table, &column.Name, &column.Type, &column.Nullable}, func() error {
		if len(tables) == 0 || tables[len(tables)-1].Name.Table != table {
			tables = append(tables, SourceTable{Name: TableName{Schema: "main", Table: table}, Origin: FromSchemaFile, Trusted: true})
		}
		last := &tables[len(tables)-1]
		last.Columns = append(last.Columns, column)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return tables
}

// compile returns a query's columns and what is said to be wrong with it.
func (o *postgresOracle) compile(query string) ([]Column, []Diagnostic) {
	o.write("subject.sql", query)
	result := o.result("subject")
	return result.Columns(), faults(result)
}

// describe returns the server's names and types, or its refusal.
func (o *postgresOracle) describe(query string) ([]Column, *pgconn.PgError) {
	statement, err := o.conn.PgConn().Prepare(o.t.Context(), "", query, nil)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return nil, refusal
	} else if err != nil {
		o.t.Fatal(err)
	}
	columns := make([]Column, len(statement.Fields))
	for i, field := range statement.Fields {
		id := [2]int64{int64(field.DataTypeOID), int64(field.TypeModifier)}
		spelling, known := o.spellings[id]
		if !known {
			if err := o.conn.QueryRow(o.t.Context(), "select format_type($1, $2)", field.DataTypeOID, field.TypeModifier).Scan(&spelling); err != nil {
				o.t.Fatal(err)
			}
			o.spellings[id] = spelling
		}
		columns[i] = Column{Name: field.Name, Type: spelling, Nullable: true}
	}
	return columns, nil
}

// contradiction says where the compiler's columns go against the server's. Not knowing is no contradiction.
func (o *postgresOracle) contradiction(query string, got, want []Column) string {
	if got != nil && len(got) != len(want) {
		return fmt.Sprintf("got %s, want %s", spell(got), spell(want))
	}
	for i, column := range got {
		if column.Name != want[i].Name || column.Type != "" && column.Type != want[i].Type {
			return fmt.Sprintf("column %d: got %s, want %s", i+1, spell(got[i:i+1]), spell(want[i:i+1]))
		}
	}
	if !slices.ContainsFunc(got, func(c Column) bool { return !c.Nullable }) {
		return ""
	}
	// A query that fails on the data gives no NULL either.
	for _, row := range o.conn.PgConn().ExecParams(o.t.Context(), query, nil, nil, nil, nil).Read().Rows {
		for i, cell := range row {
			if cell == nil && !got[i].Nullable {
				return fmt.Sprintf("column %d is called not null, and holds NULL", i+1)
			}
		}
	}
	return ""
}

// accepts checks a query that the server must take, and reports whether the compiler knew every type.
func (o *postgresOracle) accepts(t *testing.T, query string) (exact bool) {
	t.Helper()
	want, refusal := o.describe(query)
	got, found := o.compile(query)
	if refusal != nil {
		t.Errorf("%s\n\tthe server refuses it: %v", query, refusal)
	} else if len(found) > 0 {
		t.Errorf("%s\n\tfalse alarm: %s", query, describe(found[0]))
	} else if wrong := o.contradiction(query, got, want); wrong != "" {
		t.Errorf("%s\n\t%s", query, wrong)
	}
	if lineage, err := o.Lineage(t.Context(), o.Model("subject")); err != nil || got != nil && len(lineage.Columns) != len(got) {
		t.Errorf("%s\n\tits lineage is not that of its columns: %v", query, err)
	}
	return allTyped(got)
}

func allTyped(columns []Column) bool {
	return columns != nil && !slices.ContainsFunc(columns, func(c Column) bool { return c.Type == "" })
}

func postgresKnownQueries(t *testing.T, o *postgresOracle) {
	for _, query := range statements(t, "testdata/postgres/known.sql") {
		if !o.accepts(t, query) {
			t.Errorf("%s\n\tgot %s", query, spell(o.result("subject").Columns()))
		}
	}
}

func postgresValidQueries(t *testing.T, o *postgresOracle) {
	for _, query := range statements(t, "testdata/postgres/valid.sql") {
		o.accepts(t, query)
	}
}

// In faulty.sql, « and » enclose the words that the one diagnostic must cover.
func postgresFaultyQueries(t *testing.T, o *postgresOracle) {
	for _, marked := range statements(t, "testdata/postgres/faulty.sql") {
		code, marked, _ := strings.Cut(marked, " ")
		start, end := strings.Index(marked, "«"), strings.Index(marked, "»")-len("«")
		query := strings.NewReplacer("«", "", "»", "").Replace(marked)
		if _, refusal := o.describe("select 1 from (" + query + "\n) as model"); refusal == nil {
			t.Errorf("%s\n\tthe server accepts it", marked)
		}
		_, found := o.compile(query)
		if len(found) != 1 || string(found[0].Code) != code || int(found[0].At.Start) != start || int(found[0].At.End) != end {
			t.Errorf("%s\n\twant one %s, got %d", marked, code, len(found))
			for _, d := range found {
				t.Log(describe(d))
			}
		}
	}
}

func TestPostgresHasTheLastWordOnItsSyntax(t *testing.T) {
	f := onPostgres(t, nil)
	for query, want := range map[string]Code{
		"with gone as (delete from hives returning *) select * from gone": "I100",
		"select * from cast(1 as int)":                                    "I100",
		"select * from cast(1 as int) where":                              "E074",
		"select 1) union (select 2":                                       "E074",
		"select * from cast(1 as int)\x00 where":                          "E074",
		"with gone as (select 1) delete from hives":                       "E074",
		"with a as (select 1), a as (select 2) select 1":                  "E074",
	} {
		f.write("subject.sql", query)
		if found := f.result("subject").Diagnostics; len(found) != 1 || found[0].Code != want {
			t.Errorf("%q: got %v, want one %s", query, found, want)
		}
	}
}

func TestAModelIsPutToPostgresBeforeItRuns(t *testing.T) {
	f := onPostgres(t, nil)
	for query, want := range map[string]string{
		"select 'é', @start_date::date from hives;":           "",
		"select 'é', E'\\u00' from hives":                     `\u00'`,
		"select 1 from hives where":                           "end",
		"-- rocky-allow: E074\nselect 1 from hives qualify 1": "",
	} {
		f.write("subject.sql", query)
		got := ""
		if refusal := f.SyntaxRefusal(f.Model("subject")); refusal != nil {
			if got = refusal.At.In(query); int(refusal.At.Start) == len(query) {
				got = "end"
			}
		}
		if got != want {
			t.Errorf("%s: refused at %q, want %q", query, got, want)
		}
	}
}
