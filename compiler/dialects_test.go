package compiler

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rockygo/internal/dialect"
	"rockygo/internal/dialect/ask"
)

var rewriteAnswers = flag.Bool("answers", false, "rewrite the answers in testdata/dialects from the engines")

// tabledEngine is a dialect, and the sample table that its queries read.
type tabledEngine struct {
	name string
	// value makes a column of a type, for the CTE that stands for the table on the server.
	value string
	// columns holds "name type" pairs. A name's first letter is its class in the sweep.
	columns string
	// floor is the percentage of the sweep's expressions whose type must be known.
	floor int
}

var tabledEngines = []tabledEngine{
	{"trino", "CAST(NULL AS %s)", `i1 tinyint; i2 smallint; i3 integer; i4 bigint; f1 real; f2 double; m1 decimal(8,2); m2 decimal(30,10); m3 decimal(5,0)
		s1 varchar; s2 varchar(10); b1 boolean; d1 date; t1 timestamp(6); t2 timestamp(0); t3 timestamp(3) with time zone
		a1 array(integer); a2 array(varchar); k1 map(varchar, double); r1 row(x integer, y varchar); rs array(row(x integer, y varchar))`, 95},
	{"spark", "CAST(NULL AS %s)", `i1 tinyint; i2 smallint; i3 int; i4 bigint; f1 float; f2 double; m1 decimal(8,2); m2 decimal(30,10); m3 decimal(5,0)
		s1 string; b1 boolean; d1 date; t1 timestamp; t2 timestamp_ntz
		a1 array<int>; a2 array<string>; k1 map<string,double>; r1 struct<x:int,y:string>; rs array<struct<x:int,y:string>>`, 95},
	{"clickhouse", "materialize(defaultValueOfTypeName($$%s$$))", `i1 UInt8; i2 Int16; i3 Nullable(Int32); i4 Int64; i5 UInt64; f1 Float32; f2 Nullable(Float64)
		m1 Decimal(8, 2); m2 Decimal(30, 10); m3 Nullable(Decimal(12, 0)); s1 String; s2 Nullable(String); l1 LowCardinality(String); b1 Bool
		d1 Date; d2 Date32; t1 DateTime; t2 DateTime64(6, 'UTC'); t3 DateTime64(3); t4 DateTime('Asia/Tokyo')
		a1 Array(Int32); a2 Array(String); a3 Array(Nullable(Int64)); k1 Map(String, Float64); r1 Tuple(x Int32, y String); rs Array(Tuple(x Int32, y String))`, 85},
}

// tabledOracle compares what the compiler says of a query with what an engine does.
type tabledOracle struct {
	*fixture
	table  []Column
	with   string
	server ask.Engine
}

func newTabledOracle(t *testing.T, e tabledEngine) *tabledOracle {
	t.Helper()
	o := &tabledOracle{fixture: newFixture(t, map[string]string{"subject.sql": "select 1"})}
	var items []string
	for _, entry := range strings.FieldsFunc(e.columns, func(r rune) bool { return r == ';' || r == '\n' }) {
		name, spelling, _ := strings.Cut(strings.TrimSpace(entry), " ")
		o.table, items = append(o.table, Column{Name: name, Type: spelling, Nullable: true}), append(items, fmt.Sprintf(e.value, spelling)+" AS "+name)
	}
	o.with = "WITH samples AS (SELECT " + strings.Join(items, ", ") + ")"
	o.inputs.Warehouse = e.name
	o.inputs.Sources = NewSources([]SourceTable{{Name: TableName{Schema: "main", Table: "samples"}, Origin: FromSchemaFile, Trusted: true, Columns: o.table}})
	o.Snapshot = New(o.inputs)
	return o
}

// eachEngine runs a test for each dialect. One that needs the server is skipped without it, unless servers are required.
func eachEngine(t *testing.T, needsServer bool, test func(*testing.T, tabledEngine, *tabledOracle)) {
	t.Helper()
	for _, e := range tabledEngines {
		t.Run(e.name, func(t *testing.T) {
			o := newTabledOracle(t, e)
			if o.server = ask.For(e.name); needsServer && o.server == nil {
				if os.Getenv("ROCKY_TEST_SERVERS") == "required" {
					t.Fatalf("%s is not set", ask.Variable(e.name))
				}
				t.Skipf("%s is not set", ask.Variable(e.name))
			}
			test(t, e, o)
		})
	}
}

func (o *tabledOracle) compile(query string) *Result {
	o.write("subject.sql", query)
	return o.result("subject")
}

// describe returns the engine's columns, or its refusal.
func (o *tabledOracle) describe(query string) ([]ask.Column, error) {
	if rest, ok := strings.CutPrefix(query, "with "); ok {
		query = ", " + rest
	}
	columns, err := o.server.Describe(o.t.Context(), o.with+" "+query)
	if _, refused := errors.AsType[ask.Refusal](err); err != nil && !refused {
		o.t.Fatal(err)
	}
	return columns, err
}

// recorded is a query and the engine's columns, as "name type" joined by " | ". A type that the compiler need not know follows a "?".
type recorded struct{ query, answer string }

func recordedQueries(t *testing.T, engine string) (list []recorded) {
	t.Helper()
	for _, entry := range statements(t, "testdata/dialects/"+engine+".sql") {
		query, answer, _ := strings.Cut(entry, "\n-- ")
		list = append(list, recorded{query, answer})
	}
	return list
}

// answerOf spells the engine's columns, and marks those that the compiler leaves unknown.
func answerOf(want []ask.Column, got []Column) string {
	spelled := make([]string, len(want))
	for i, column := range want {
		if i >= len(got) || got[i].Type == "" {
			column.Type = "?" + column.Type
		}
		if !dialect.IsPlain(column.Name) || strings.HasPrefix(column.Name, "_col") {
			column.Name = "_"
		}
		spelled[i] = column.Name + " " + column.Type
	}
	return strings.Join(spelled, " | ")
}

func TestDialectQueriesGetTheRecordedColumns(t *testing.T) {
	eachEngine(t, false, func(t *testing.T, e tabledEngine, o *tabledOracle) {
		for _, r := range recordedQueries(t, e.name) {
			result := o.compile(r.query)
			got, want := result.Columns(), strings.Split(r.answer, " | ")
			if found := faults(result); len(found) > 0 {
				t.Errorf("%s\n\tfalse alarm: %s", r.query, describe(found[0]))
				continue
			} else if len(got) != len(want) {
				t.Errorf("%s\n\tgot %s, want %s\n\t%v", r.query, spell(got), r.answer, result.Diagnostics)
				continue
			}
			for i, column := range got {
				name, spelling, _ := strings.Cut(want[i], " ")
				spelling, excused := strings.CutPrefix(spelling, "?")
				if name != "_" && !strings.EqualFold(name, column.Name) || column.Type != spelling && (column.Type != "" || !excused) {
					t.Errorf("%s\n\tgot %s, want %s", r.query, spell(got[i:i+1]), want[i])
				}
			}
			if _, err := o.Lineage(t.Context(), o.Model("subject")); err != nil {
				t.Errorf("%s\n\t%v", r.query, err)
			}
		}
	})
}

func TestDialectRecordsAreTheEnginesAnswers(t *testing.T) {
	eachEngine(t, true, func(t *testing.T, e tabledEngine, o *tabledOracle) {
		var rewritten strings.Builder
		for _, r := range recordedQueries(t, e.name) {
			want, err := o.describe(r.query)
			answer := answerOf(want, o.compile(r.query).Columns())
			if rewritten.WriteString(r.query + "\n-- " + answer + ";\n"); err != nil {
				t.Errorf("%s\n\tthe engine refuses it: %.300v", r.query, err)
			} else if answer != r.answer && !*rewriteAnswers {
				t.Errorf("%s\n\trecorded %s\n\tand now  %s", r.query, r.answer, answer)
			}
		}
		if *rewriteAnswers {
			if err := os.WriteFile("testdata/dialects/"+e.name+".sql", []byte(rewritten.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	})
}

var sampleColumn = regexp.MustCompile(`\b[ifmsbdtak][1-5]\b`)

// Each use of a sample column in each recorded query is misspelt in turn.
func TestDialectMisspellingsAreCaught(t *testing.T) {
	eachEngine(t, false, func(t *testing.T, e tabledEngine, o *tabledOracle) {
		count := 0
		for _, r := range recordedQueries(t, e.name) {
			for _, at := range sampleColumn.FindAllStringIndex(r.query, -1) {
				if count++; strings.HasSuffix(r.query[:at[0]], "as ") {
					continue
				}
				query := r.query[:at[1]] + "zz" + r.query[at[1]:]
				if !slices.ContainsFunc(faults(o.compile(query)), func(d Diagnostic) bool { return d.At.Contains(uint32(at[0])) }) {
					t.Errorf("%s\n\tnothing marks %szz", query, r.query[at[0]:at[1]])
				}
			}
		}
		t.Logf("%d misspellings", count)
	})
}

var sweepClass = regexp.MustCompile(`<[a-z0-9]+>`)

// expansions fills each <letters> of a template with every column whose name starts with one of them. A 0 adds some literals.
func (o *tabledOracle) expansions(template string) (list []string) {
	at := sweepClass.FindStringIndex(template)
	if at == nil {
		return []string{template}
	}
	var values []string
	if class := template[at[0]:at[1]]; strings.Contains(class, "0") {
		values = []string{"2", "1.50"}
	}
	for _, column := range o.table {
		if strings.Contains(template[at[0]:at[1]], column.Name[:1]) {
			values = append(values, column.Name)
		}
	}
	for _, value := range values {
		list = append(list, o.expansions(template[:at[0]]+value+template[at[1]:])...)
	}
	return list
}

// judge counts the expressions that the engine takes, and those of them whose type is known. A refused batch is halved.
func (o *tabledOracle) judge(t *testing.T, expressions []string) (taken, known int) {
	t.Helper()
	items := make([]string, len(expressions))
	for i, x := range expressions {
		items[i] = fmt.Sprintf("%s as c%d", x, i)
	}
	query := "select " + strings.Join(items, ", ") + " from samples"
	want, err := o.describe(query)
	if half := len(items) / 2; err != nil && half > 0 {
		taken, known = o.judge(t, expressions[:half])
		more, moreKnown := o.judge(t, expressions[half:])
		return taken + more, known + moreKnown
	} else if err != nil {
		t.Logf("refused: %s", expressions[0])
		return 0, 0
	}
	result := o.compile(query)
	if found := faults(result); len(found) > 0 || len(result.Columns()) != len(want) {
		t.Errorf("%.200s\n\tfalse alarm: %.300v", query, result.Diagnostics)
		return len(want), 0
	}
	var unknown []string
	for i, column := range result.Columns() {
		if column.Type == "" {
			unknown = append(unknown, expressions[i]+" "+want[i].Type)
		} else if known++; column.Type != want[i].Type {
			t.Errorf("%s: got %s, want %s", expressions[i], column.Type, want[i].Type)
		}
	}
	if unknown != nil {
		t.Logf("unknown: %s", strings.Join(unknown, "; "))
	}
	return len(want), known
}

// A line of sweep.txt names its engines by their first letters, and is one batch of templates.
func TestDialectSweepFindsNoWrongType(t *testing.T) {
	lines := statements(t, "testdata/dialects/sweep.txt")
	eachEngine(t, true, func(t *testing.T, e tabledEngine, o *tabledOracle) {
		var taken, known int
		for _, line := range lines {
			engines, templates, _ := strings.Cut(line, ": ")
			var expressions []string
			for template := range strings.SplitSeq(templates, "; ") {
				expressions = append(expressions, o.expansions(template)...)
			}
			if strings.Contains(engines, e.name[:1]) {
				more, moreKnown := o.judge(t, expressions)
				taken, known = taken+more, known+moreKnown
			}
		}
		if t.Logf("%d expressions, %d of known type", taken, known); taken < 1000 || known*100 < taken*e.floor {
			t.Errorf("want 1000 expressions or more, and %d%% known", e.floor)
		}
	})
}
