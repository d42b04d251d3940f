package compiler

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rockygo/compiler/internal/types"
)

// errorCodes lists the codes of a model's errors.
func (f *fixture) errorCodes(name string) string {
	var codes []string
	for _, d := range f.result(name).Diagnostics {
		if d.Severity == Error {
			codes = append(codes, string(d.Code))
		}
	}
	return strings.Join(codes, " ")
}

// These edits leave the upstream schema as it was, so the early cut-off alone would miss them.
func TestAContractFollowsEditsThatKeepTheSchemaUpstream(t *testing.T) {
	f := newFixture(t, map[string]string{
		"first.sql":           "select 1 as n",
		"second.sql":          "select n from first",
		"third.sql":           "select n from second",
		"third.contract.toml": `columns = [{ name = "n", type = "Int64", nullable = false }]`,
	})
	for _, step := range [][2]string{
		{"select 1 as n", ""},
		{"select 1::int as n", "E011"},
		{"select 2 as n", ""},
		{"select m as n from elsewhere.things", "E012"},
		{"select m as n from elsewhere.things where @var(unbound)", ""},
		{"select m as n from elsewhere.things", "E012"},
	} {
		if f.write("first.sql", step[0]); f.errorCodes("third") != step[1] {
			t.Errorf("after %s: got %q, want %q", step[0], f.errorCodes("third"), step[1])
		}
	}
}

func TestADraftCompilesCleanAndKeepsWhatPeopleWrote(t *testing.T) {
	f := newFixture(t, map[string]string{
		"sources.sql": `create table t (a int not null, "b ""c""\d" decimal(8,2), s struct("x y" int[]), e enum('p', 'q'),
			z timestamptz, u uuid, h hugeint, m map(text, int), tiny utinyint, f float, j json, ns timestamp_ns)`,
		"m.sql": "select t.*, 1 as one, a + 1, null as nothing, w from t, elsewhere.things",
		"m.contract.toml": `columns = [{ name = "A", type = "String", description = "Line one\nand ${TWO}" }, { name = "one", type = "Int64" }, { name = "gone" }]
			rules = { required = ["a", "gone"], protected = ["lost"], no_extra_columns = true, no_new_nullable = true }`,
	})
	draft, err := f.DraftContract(t.Context(), f.Model("m"))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(draft.Dropped, []string{"gone", "lost"}) || !slices.Contains(draft.Untyped, "w") {
		t.Errorf("dropped %q, untyped %q", draft.Dropped, draft.Untyped)
	}
	for _, want := range []string{
		"name = \"a\"\ntype = \"Int32\"\nnullable = false\ndescription = \"Line one\\nand ${TWO}\"\n",
		"name = \"one\"\ntype = \"Int64\"\n",
		"type = \"Decimal(8,2)\"\n",
		"[rules]\nrequired = [\"a\"]\nno_new_nullable = true\nno_extra_columns = true\n",
	} {
		if !strings.Contains(draft.Text, want) {
			t.Errorf("the draft lacks\n%s\nin\n%s", want, draft.Text)
		}
	}
	f.write("m.contract.toml", draft.Text)
	for _, d := range f.diagnostics() {
		if d.Severity == Error || strings.HasSuffix(d.At.File.Path, ".toml") {
			t.Error(describe(d))
		}
	}
	if again, _ := f.DraftContract(t.Context(), f.Model("m")); again.Text != draft.Text {
		t.Errorf("a second draft differs:\n%s", again.Text)
	}
}

func TestADraftGivesUpNoTypeThatIsOnlyUnknown(t *testing.T) {
	f := newFixture(t, map[string]string{
		"sources.sql":         "create table t (a int not null)",
		"first.sql":           "select b as n from (select a from t)",
		"second.sql":          "select n from first",
		"third.sql":           "select n from elsewhere.things",
		"third.contract.toml": `columns = [{ name = "n", type = "Int32" }]`,
	})
	if _, err := f.DraftContract(t.Context(), f.Model("second")); err == nil || !strings.Contains(err.Error(), "upstream") {
		t.Errorf("below a broken model: %v", err)
	}
	if draft, err := f.DraftContract(t.Context(), f.Model("third")); err != nil || !strings.Contains(draft.Text, `type = "Int32"`) {
		t.Errorf("with no schema: %+v, %v", draft, err)
	}
}

func TestPortableNamesFollowEachWarehouse(t *testing.T) {
	for _, c := range [][3]string{
		{"duckdb", "FLOAT", "Float32"},
		{"postgres", "character varying(20)", "String"},
		{"postgres", "timestamp(3) without time zone", "Timestamp"},
		{"postgres", "numeric", "Decimal"},
		{"postgres", "double precision", "Float64"},
		{"postgres", "integer[]", "Array"},
		{"postgres", "jsonb", ""},
		{"snowflake", "INTEGER", "Decimal(38,0)"},
		{"snowflake", "NUMBER(9)", "Decimal(9,0)"},
		{"snowflake", "FLOAT", "Float64"},
		{"snowflake", "TIMESTAMP_NTZ(9)", "TimestampNtz"},
		{"bigquery", "INTEGER", "Int64"},
		{"databricks", "map<string,array<int>>", "Map"},
	} {
		if got := New(Inputs{Warehouse: c[0]}).portable(types.Foreign(c[1])).String(); got != c[2] {
			t.Errorf("%s on %s is %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestLongQueriesAreReviewedWithoutFalseAlarms(t *testing.T) {
	const branch = "select try_cast(note as int) as n, day::timestamp as t from visits where day >= @start_date and day < @end_date"
	doubling := "with c0 as (select 1 as n)"
	for i := range 60 {
		doubling += fmt.Sprintf(", c%d as (select greatest(a.n, b.n) as n from c%d a, c%[2]d b)", i+1, i)
	}
	f := newFixture(t, map[string]string{
		"sources.sql":           "create table visits (note text, day text)",
		"united.sql":            branch + strings.Repeat(" union all "+branch, 6000),
		"united.toml":           `strategy = { type = "time_interval", time_column = "t", granularity = "day" }`,
		"doubled.sql":           doubling + " select n from c60",
		"doubled.contract.toml": `columns = [{ name = "n", type = "Int64" }]`,
	})
	for _, name := range []string{"united", "doubled"} {
		if codes := f.errorCodes(name); codes != "" {
			t.Errorf("%s has %s", name, codes)
		}
	}
}
