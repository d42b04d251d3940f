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
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&enable_external_access=false&threads=1")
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
	got := result.Columns()
	switch {
	case len(result.Diagnostics) > 0:
		return "false alarm: " + describe(result.Diagnostics[0])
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
		} else if found := o.compile(query).Diagnostics; len(found) > 0 {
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
		found := o.compile(query).Diagnostics
		if len(found) != 1 || string(found[0].Code) != code || int(found[0].At.Start) != start || int(found[0].At.End) != end {
			t.Errorf("%s\n\twant one %s, got %d", marked, code, len(found))
			for _, d := range found {
				t.Log(describe(d))
			}
		}
	}
}

// samples holds a column of each common type, with the values likeliest to give NULL.
const samples = `CREATE TABLE samples (
	flag BOOLEAN NOT NULL, tiny TINYINT NOT NULL, num INTEGER NOT NULL, big BIGINT NOT NULL, huge HUGEINT NOT NULL,
	ubig UBIGINT NOT NULL, flo FLOAT NOT NULL, dbl DOUBLE NOT NULL, price DECIMAL(9,2) NOT NULL, cost DECIMAL(18,4) NOT NULL,
	wide DECIMAL(38,10) NOT NULL, word VARCHAR NOT NULL, bytes BLOB NOT NULL, doc JSON NOT NULL, born DATE NOT NULL,
	seen TIMESTAMP NOT NULL, zoned TIMESTAMPTZ NOT NULL, clock TIME NOT NULL, span INTERVAL NOT NULL, uid UUID NOT NULL,
	nums INTEGER[] NOT NULL, words VARCHAR[] NOT NULL, pair STRUCT(x INTEGER, y VARCHAR) NOT NULL,
	dict MAP(VARCHAR, INTEGER) NOT NULL, gap INTEGER);
INSERT INTO samples VALUES (false, 0, 0, 0, 0, 0, 'nan', 'inf', 0, 0, 0, '', '', 'null', 'infinity', 'infinity',
	'infinity', '00:00', '0 days', uuid(), [], [NULL], {'x': NULL, 'y': NULL}, MAP {}, NULL)`

var operandSamples = strings.Fields(`flag tiny num big huge ubig flo dbl price cost wide word bytes doc born seen zoned
	clock span uid nums words pair dict gap 2 3000000000 1.5 '1' NULL`)

// judge checks expressions over samples, and returns how many the compiler typed.
// Only those need the engine's opinion, which keeps the test quick.
func (o *oracle) judge(t *testing.T, expressions []string, clauses string) (typed int) {
	t.Helper()
	for _, x := range expressions {
		query := "SELECT " + x + " AS x FROM samples" + clauses
		if got := o.compile(query).Columns(); len(got) != 1 || got[0].Type == "" && got[0].Nullable {
			continue
		}
		if want, err := o.describe(query); err == nil {
			if typed++; o.disagreement(query, want) != "" {
				t.Errorf("%s: %s", x, o.disagreement(query, want))
			}
		}
	}
	return typed
}

// sweep marks a test that puts thousands of queries to the engine.
func sweep(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("too long for -short")
	}
	t.Parallel()
}

func TestOperatorsAgreeWithTheEngine(t *testing.T) {
	sweep(t)
	var expressions []string
	for _, form := range []string{
		"%s + %s", "%s - %s", "%s * %s", "%s / %s", "%s %% %s", "%s || %s", "coalesce(%s, %s)",
		"CASE WHEN flag THEN %s ELSE %s END", "(SELECT %s UNION ALL SELECT %s LIMIT 1)",
	} {
		for _, left := range operandSamples {
			for _, right := range operandSamples {
				expressions = append(expressions, fmt.Sprintf(form, left, right))
			}
		}
	}
	if typed := newOracle(t, samples).judge(t, expressions, ""); typed < 3000 {
		t.Errorf("only %d of %d expressions were typed", typed, len(expressions))
	}
}

// sampleFor gives an argument for each parameter type of the catalog.
var sampleFor = map[string][]string{
	"BOOLEAN": {"flag"}, "TINYINT": {"tiny"}, "INTEGER": {"num", "2"}, "BIGINT": {"big", "2"}, "HUGEINT": {"huge"},
	"UBIGINT": {"ubig"}, "FLOAT": {"flo", "0.5"}, "DOUBLE": {"dbl", "0.5", "num"}, "DECIMAL": {"price"},
	"VARCHAR": {"word", "'day'"}, "BLOB": {"bytes"}, "JSON": {"doc"}, "DATE": {"born"}, "TIMESTAMP": {"seen", "born"},
	"TIMESTAMP WITH TIME ZONE": {"zoned"}, "TIME": {"clock"}, "INTERVAL": {"span"}, "UUID": {"uid"},
	"ANY": {"num", "price", "word"}, "T": {"num", "word"}, "ANY[]": {"nums"}, "T[]": {"nums", "words"},
	"K": {"word"}, "K[]": {"words"}, "V[]": {"nums"}, "MAP(K, V)": {"dict"}, "STRUCT": {"pair"},
	"DOUBLE[]": {"[0.5]"}, "FLOAT[]": {"[0.5]"}, "VARCHAR[]": {"['day']"}, "LAMBDA": {"lambda e: e > 0"},
}

// calls spells a call of each overload that sampleFor has arguments for.
func calls(function *dialect.Function) (list []string) {
	for _, signature := range function.Signatures {
		spelled := []string{""}
		for _, param := range signature.Params {
			options := sampleFor[param]
			if function.Kind == dialect.Macro {
				options = []string{"num", "word", "nums"}
			}
			var longer []string
			for _, before := range spelled {
				for _, option := range options {
					longer = append(longer, before+", "+option)
				}
			}
			spelled = longer[:min(len(longer), 9)]
		}
		for _, args := range spelled {
			list = append(list, `"`+function.Name+`"(`+strings.TrimPrefix(args, ", ")+")")
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

func TestFunctionsAgreeWithTheEngine(t *testing.T) {
	sweep(t)
	o, typed := newOracle(t, samples), 0
	for function := range dialect.DuckDB().Functions() {
		list, clauses := calls(function), " GROUP BY ALL"
		switch function.Kind {
		case dialect.Aggregate:
			clauses = " GROUP BY flag"
		case dialect.Window:
			for i := range list {
				list[i] += " OVER (ORDER BY num)"
			}
			clauses = ""
		}
		typed += o.judge(t, list, clauses)
	}
	if typed < 2000 {
		t.Errorf("only %d calls were typed", typed)
	}
}
