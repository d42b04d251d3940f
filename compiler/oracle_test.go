package compiler

import (
	"database/sql"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"

	"rockygo/internal/dialect"
)

// oracle compares what the compiler says of a query with what DuckDB does.
type oracle struct {
	*fixture
	db *sql.DB
}

func newOracle(t *testing.T, script string) *oracle {
	t.Helper()
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false&enable_external_access=false&threads=1&memory_limit=512MB")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	if _, err := db.Exec(script); err != nil {
		t.Fatal(err)
	}
	return &oracle{newFixture(t, map[string]string{"sources.sql": script, "subject.sql": "select 1"}), db}
}

func (o *oracle) compile(query string) *Result {
	o.write("subject.sql", query)
	return o.result("subject")
}

// describe returns the engine's names and types, or its refusal.
func (o *oracle) describe(query string) (columns []Column, err error) {
	rows, err := o.db.Query("SELECT column_name, column_type FROM (DESCRIBE " + query + "\n)")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		column := Column{Nullable: true}
		if err := rows.Scan(&column.Name, &column.Type); err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, rows.Err()
}

// disagreement says where the compiler's columns contradict the engine's. Not knowing is no contradiction.
func (o *oracle) disagreement(query string, want []Column) string {
	result := o.compile(query)
	if found := faults(result); len(found) > 0 {
		return "false alarm: " + describe(found[0])
	}
	return o.contradiction(query, result.Columns(), want)
}

func (o *oracle) contradiction(query string, got, want []Column) string {
	switch {
	case got == nil:
		return ""
	case len(got) != len(want):
		return fmt.Sprintf("got %s, want %s", spell(got), spell(want))
	}
	for i, column := range got {
		misnamed := dialect.IsPlain(want[i].Name) && !strings.EqualFold(column.Name, want[i].Name)
		if misnamed || column.Type != "" && column.Type != want[i].Type {
			return fmt.Sprintf("got %s, want %s", spell(got[i:i+1]), spell(want[i:i+1]))
		}
		if !column.Nullable && o.holdsNull(query, i) {
			return fmt.Sprintf("column %d is called not null, and holds NULL", i+1)
		}
	}
	return ""
}

// holdsNull is false for a query that fails on the data, since that gives no NULL either.
func (o *oracle) holdsNull(query string, column int) bool {
	var nulls int
	err := o.db.QueryRow(fmt.Sprintf("SELECT count(*) - count(#%d) FROM (%s\n)", column+1, query)).Scan(&nulls)
	return err == nil && nulls > 0
}

// statements reads a file whose entries are separated by semicolons at the ends of lines.
func statements(t testing.TB, path string) []string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(content), "\r\n", "\n"), ";\n"), ";\n")
}

func library(t testing.TB) string {
	return strings.Join(statements(t, "testdata/oracle/library.sql"), ";\n")
}

func TestKnownQueriesGetTheEnginesColumns(t *testing.T) {
	o := newOracle(t, library(t))
	for _, query := range statements(t, "testdata/oracle/known.sql") {
		want, err := o.describe(query)
		if err != nil {
			t.Errorf("%s\n\tthe engine refuses it: %v", query, err)
		} else if wrong := o.disagreement(query, want); wrong != "" {
			t.Errorf("%s\n\t%s", query, wrong)
		} else if got := o.compile(query).Columns(); got == nil || slices.ContainsFunc(got, func(c Column) bool { return c.Type == "" }) {
			t.Errorf("%s\n\tgot %s, want %s", query, spell(got), spell(want))
		}
	}
}

func TestValidQueriesRaiseNoAlarm(t *testing.T) {
	o := newOracle(t, library(t))
	for _, query := range statements(t, "testdata/oracle/valid.sql") {
		if _, err := o.db.Exec(query); err != nil {
			t.Errorf("%s\n\tthe engine refuses it: %v", query, err)
		} else if found := faults(o.compile(query)); len(found) > 0 {
			t.Errorf("%s\n\tfalse alarm: %s", query, describe(found[0]))
		} else if want, err := o.describe(query); err == nil && o.disagreement(query, want) != "" {
			t.Errorf("%s\n\t%s", query, o.disagreement(query, want))
		}
	}
}

// In faulty.sql, « and » enclose the word that the one diagnostic must cover.
func TestFaultyQueriesGetOneExactError(t *testing.T) {
	o := newOracle(t, library(t))
	for _, marked := range statements(t, "testdata/oracle/faulty.sql") {
		code, marked, _ := strings.Cut(strings.TrimSpace(marked), " ")
		start, end := strings.Index(marked, "«"), strings.Index(marked, "»")-len("«")
		query := strings.NewReplacer("«", "", "»", "").Replace(marked)
		if _, err := o.db.Exec(query); err == nil {
			t.Errorf("%s\n\tthe engine accepts it", marked)
		}
		found := faults(o.compile(query))
		if len(found) != 1 || string(found[0].Code) != code || int(found[0].At.Start) != start || int(found[0].At.End) != end {
			t.Errorf("%s\n\twant one %s, got %d", marked, code, len(found))
			for _, d := range found {
				t.Log(describe(d))
			}
		}
	}
}
