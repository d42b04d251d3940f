package lsp

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"rockygo/schemacache"
)

// hoverOn makes query the text of takings, and hovers where it has a ‸.
func (e *editor) hoverOn(query string) string {
	e.t.Helper()
	before, after, _ := strings.Cut(query, "‸")
	e.set(takings, before+after)
	if got := e.hover(takings, 0, len(before)); got != nil {
		return got.Contents.Value
	}
	return ""
}

func sourceTable(name string, age time.Duration, columns ...string) schemacache.Table {
	table := schemacache.Table{Catalog: "harbour", Schema: "raw", Name: name, CachedAt: time.Now().Add(-age)}
	for _, column := range columns {
		table.Columns = append(table.Columns, schemacache.Column{Name: column, Type: "SMALLINT"})
	}
	return table
}

func TestHover(t *testing.T) {
	d := newDisk(t, ferries)
	d.write("models/trips.toml", "intent = \"One row per crossing.\"\n[columns.fare]\ndescription = \"In euros.\"\n")
	d.write("data/seed.sql", "create table raw.ports (name varchar not null)")
	must(t, d.cache().Put([]schemacache.Table{sourceTable("tides", 3*time.Hour, "height"), sourceTable("winds", 72*time.Hour, "knots")}))
	e := start(d)

	const (
		fromTrips = "\n\nFrom the model trips, built as harbour.main.trips (full_refresh)."
		columns   = "3 columns\n\nid    BIGINT NOT NULL\nroute VARCHAR NOT NULL\nfare  DECIMAL(8,2) -- nullable"
	)
	for query, want := range map[string]string{
		"select ‸id from trips":         "id BIGINT NOT NULL\n\nIts values come from raw.crossings.id." + fromTrips,
		"select FA‸RE from trips where": "fare DECIMAL(8,2) -- nullable\n\nIn euros.\n\nIts values come from raw.crossings.fare." + fromTrips,
		"select ‸id from raw.crossings": "id BIGINT NOT NULL\n\nFrom the source raw.crossings, as listed in rocky.schemas.json.",
		"select ‸name from raw.ports":   "name VARCHAR NOT NULL\n\nFrom the source raw.ports, as created by data/seed.sql.",
		"select ‸height from raw.tides": "height SMALLINT NOT NULL\n\nFrom the source harbour.raw.tides, cached 3 hours ago.",
		"select ‸knots from raw.winds": "knots SMALLINT NOT NULL\n\nFrom the source harbour.raw.winds, cached 3 days ago. " +
			"That entry has expired; refresh it with rocky discover --with-schemas.",
		"select id from tr‸ips":                                  "trips: " + columns + "\n\nOne row per crossing." + fromTrips + "\n\nRead by takings.",
		"with c as (select * from trips) select id from ‸c":      "c: " + columns,
		"with c as (select * from trips) select ‸* from c":       "*: " + columns,
		"select 1 as one from raw.‸unheard_of":                   "unheard_of: its columns are not known.",
		"se‸lect id from trips":                                  "",
		"select b.‸id from trips left join raw.crossings b on 1": "id BIGINT -- nullable\n\nFrom the source raw.crossings, as listed in rocky.schemas.json.",
	} {
		if got := e.hoverOn(query); got != want {
			t.Errorf("%s\n--- got\n%s\n--- want\n%s", query, got, want)
		}
	}
	e.open("rocky.toml")
	for _, name := range []string{"rocky.toml", "models/never_opened.sql"} {
		if got := e.hover(name, 0, 1); got != nil {
			t.Errorf("hover in %s: %+v", name, got)
		}
	}
}

func TestHoverInMarkdown(t *testing.T) {
	e := startWith(newDisk(t, ferries), object{"capabilities": object{
		"textDocument": object{"hover": object{"contentFormat": []string{"markdown", "plaintext"}}},
	}})
	e.open(takings)
	got := e.hover(takings, 0, 8)
	want := "```sql\nroute VARCHAR NOT NULL\n```\n\nIts values come from `raw.crossings.route`.\n\nFrom the model `trips`, built as `harbour.main.trips` (`full_refresh`)."
	if got.Contents.Kind != "markdown" || got.Contents.Value != want || got.Range.String() != "0:7-0:12" {
		t.Errorf("got %+v, want\n%s", got, want)
	}
	wantContains(t, e.hoverOn("with \"a`b\" as (select 1 as \"```\") select 1 from \"‸a`b\""), "`` a`b ``", "````sql\n``` INTEGER")
}

func TestHoverOnAWideModel(t *testing.T) {
	e := start(newDisk(t, ferries))
	items := make([]string, maxHoverColumns+5)
	for i := range items {
		items[i] = fmt.Sprintf("1 as c%d", i)
	}
	e.set(trips, "select "+strings.Join(items, ", "))
	wantContains(t, e.hoverOn("select 1 from ‸trips"), "205 columns", "c199 ", "-- and 5 more")
}

func TestHoverAnswersAnywhereInHalfTypedText(t *testing.T) {
	e := start(newDisk(t, ferries))
	const query = "with c as (select * from trips) select c.id, max(fare) from c"
	for size := range len(query) + 1 {
		e.set(takings, query[:size])
		for column := 0; column <= size+1; column += 3 {
			if got := e.hover(takings, 0, column); got != nil && got.Range.End.Character > size {
				t.Errorf("%q at %d: the range %v is outside the text", query[:size], column, got.Range)
			}
		}
	}
}

// A script or an agent may ask about a file without opening it.
func TestAClosedFileAnswers(t *testing.T) {
	d := newDisk(t, ferries)
	d.write("data/seed.sql", "create schema raw;\ncreate table raw.tides (height smallint)")
	d.write("models/levels.sql", "select height from raw.tides")
	must(t, d.cache().Put([]schemacache.Table{sourceTable("tides", time.Hour, "height")}))
	e := start(d)

	if got := e.hover("models/levels.sql", 0, 8); got == nil || !strings.Contains(got.Contents.Value, "cached 1 hour ago") {
		t.Errorf("hover: %+v", got)
	}
	// The cache has no text to go to, so the way leads to the seed script that it outranks.
	var places []struct {
		URI   string
		Range struct{ Start struct{ Line, Character int } }
	}
	must(t, e.call("textDocument/definition", e.at("models/levels.sql", 0, 8), &places))
	if got, want := fmt.Sprint(places), "[{"+d.uri("data/seed.sql")+" {{1 24}}}]"; got != want {
		t.Errorf("definition: got %s, want %s", got, want)
	}
}
