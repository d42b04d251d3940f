package compiler

import (
	"strings"
	"testing"
)

const ledger = "create table raw.entries (id integer not null, memo varchar, booked date, amount decimal(9,2), tags varchar[])"

// findingsIn compiles one query over the ledger, and returns each fault as "CODE message / help".
func findingsIn(t *testing.T, query string, change func(*Inputs)) string {
	t.Helper()
	f := newFixture(t, map[string]string{"sources.sql": ledger, "subject.sql": "select " + query + " as x from raw.entries"})
	change(&f.inputs)
	f.Snapshot = f.With(f.inputs)
	var lines []string
	for _, d := range faults(f.result("subject")) {
		lines = append(lines, string(d.Code)+" "+d.Message+" / "+d.Help)
	}
	return strings.Join(lines, "\n")
}

func TestMisfitsSayWhatToWrite(t *testing.T) {
	for query, want := range map[string]string{
		"uper(memo)":                   "E057 function `uper` does not exist / did you mean `upper`?",
		"iff(id > 1, 1, 0)":            "E057 function `iff` does not exist / use if(condition, a, b)",
		"sum(memo)":                    "E042 `sum` does not take VARCHAR / cast it, as in CAST(… AS DOUBLE)",
		"len(id)":                      "E100 `len` does not take INTEGER / cast it, as in CAST(… AS VARCHAR)",
		"memo * 2":                     "E100 `*` does not take VARCHAR and INTEGER / cast the first, as in CAST(… AS DOUBLE)",
		"memo + memo":                  "E100 `+` does not take VARCHAR and VARCHAR / join text with `||`",
		"booked + '1 day'":             "E100 `+` cannot tell whether this is INTEGER, INTERVAL, TIME or TIME WITH TIME ZONE / cast it to the one that you mean, as in CAST(… AS INTERVAL)",
		"date_trunc(booked, 'month')":  "E100 `date_trunc` does not take DATE and VARCHAR / put the last argument first: it takes (part, timestamp)",
		"date_trunc('mnth', booked)":   "E100 `mnth` is not a part of a date / did you mean `month`?",
		"strftime(memo, '%Y')":         "E100 `strftime` needs a date or a timestamp, and this is VARCHAR / cast it, as in CAST(… AS TIMESTAMP)",
		"replace(memo, 'a')":           "E068 `replace` does not take 2 arguments / it takes (VARCHAR, VARCHAR, VARCHAR)",
		"round(amount, precison := 1)": "E100 `round` has no parameter named `precison` / did you mean `precision`?",
		"coalesce(id, memo)":           "E100 `coalesce` cannot mix INTEGER and VARCHAR / cast them to one type, as in CAST(… AS VARCHAR)",
		"tags[memo]":                   "E100 a subscript does not take VARCHAR[] and VARCHAR / cast the subscript, as in CAST(… AS BIGINT)",
	} {
		if got := findingsIn(t, query, func(*Inputs) {}); got != want {
			t.Errorf("%s\n\tgot  %s\n\twant %s", query, got, want)
		}
	}
}

func TestAFunctionIsUnknownOnlyIfNothingMayDefineIt(t *testing.T) {
	seeded := Functions{}.With("cents", "upper")
	for _, c := range []struct {
		query     string
		functions Functions
		want      string
	}{
		{"cents(amount)", Functions{}, "E057"},
		{"CENTS(amount)", seeded, ""},
		{"cnets(amount)", seeded, "E057 function `cnets` does not exist / did you mean `cents`?"},
		{"upper(id, 1)", seeded, ""},
		{"cents(lower())", seeded, "W068"},
		{"cents(amount)", Functions{Extended: true}, ""},
		{"cents(amount)", Functions{Unreadable: true}, "E073"},
		{"lower()", Functions{Unreadable: true}, "E073"},
		{"finance.cents(amount)", Functions{}, ""},
		{"st_area(memo) + len(host(memo))", Functions{}, ""},
		{"dateadd(day, 1, booked)", Functions{}, "W057"},
	} {
		got := findingsIn(t, c.query, func(in *Inputs) { in.Functions = c.functions })
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" || strings.Contains(got, "\n") {
			t.Errorf("%s with %v: got %q, want %q", c.query, c.functions, got, c.want)
		}
	}
}

func TestTextAsANumberIsAnErrorOnlyWhereTheWarehouseRefusesIt(t *testing.T) {
	for _, c := range [][3]string{
		{"snowflake", "sum(memo)", "W042"}, {"databricks", "memo > 5", "W043"}, {"snowflake", "booked = id", "W043"},
		{"bigquery", "avg(memo)", "E042"}, {"trino", "5 = memo", "E043"}, {"bigquery", "booked in (1, 2)", "E043"},
		{"trino", "id = '5'", ""}, {"bigquery", "sum(amount)", ""}, {"trino", "tags = 5", ""}, {"snowflake", "anything(memo)", ""},
	} {
		got, _, _ := strings.Cut(findingsIn(t, c[1], func(in *Inputs) { in.Warehouse = c[0] }), " ")
		if got != c[2] {
			t.Errorf("%s on %s: got %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestNotNullIsProvenThroughExpressions(t *testing.T) {
	for x, want := range map[string]bool{
		"case when memo is null then '' else memo end":        true,
		"case when amount > 0 then amount else 0 end":         true,
		"if(memo is not null, memo, '')":                      true,
		"sum(id) over (partition by memo order by booked)":    true,
		"concat_ws('-', memo, booked)":                        true,
		"date '2025-01-01' + interval (id) day":               true,
		"case when memo is null then memo else '' end":        false,
		"case when memo is not null then '' else memo end":    false,
		"sum(id) over (rows 1 preceding exclude current row)": false,
		"sum(id) filter (id > 1) over ()":                     false,
	} {
		f := newFixture(t, map[string]string{"sources.sql": ledger, "subject.sql": "select " + x + " as x from raw.entries"})
		if got := f.result("subject").Columns(); len(got) != 1 || got[0].Nullable == want {
			t.Errorf("%s: got %s", x, spell(got))
		}
	}
}

func TestAStarOverAWrongCallIsNoSecondFinding(t *testing.T) {
	if found := newFixture(t, map[string]string{"subject.sql": "select * from rang(3)"}).diagnostics(); len(found) != 1 {
		t.Errorf("got %v, want only E057", found)
	}
}
