package lsp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"rockygo/schemacache"
)

func init() {
	// ctes(name, place of the name, place that ends it, ...) lists the file's CTEs. A nested one's name has a leading dot.
	verbs["ctes"] = func(m marker) {
		var ctes []struct {
			Name                  string
			Range, SelectionRange wireRange
			Nested                bool
		}
		m.ask("rocky/ctes", m.about(m.file, nil), &ctes)
		var got, want []string
		for _, cte := range ctes {
			got = append(got, fmt.Sprint(map[bool]string{true: "."}[cte.Nested], cte.Name, " ", cte.SelectionRange, " to ", cte.Range.End))
		}
		for i := 0; i < len(m.args); i += 3 {
			want = append(want, fmt.Sprint(m.text(i), " ", m.place(i+1).wireRange, " to ", m.place(i+2).End))
		}
		if !slices.Equal(got, want) {
			m.Errorf("got %q, want %q", got, want)
		}
	}
	verbs["compiled"] = func(m marker) {
		var compiled struct{ SQL string }
		m.ask("rocky/compiledSql", m.about(m.file, nil), &compiled)
		m.wantMatch(0, compiled.SQL)
	}
}

func (e *editor) about(name string, more object) object {
	params := object{"textDocument": object{"uri": e.uri(name)}}
	for key, value := range more {
		params[key] = value
	}
	return params
}

// answer returns the JSON of a result, without the project's URI.
func (e *editor) answer(method string, params any) string {
	e.t.Helper()
	raw := json.RawMessage("null")
	must(e.t, e.call(method, params, &raw))
	return strings.ReplaceAll(string(raw), e.uri(""), "")
}

func wantEqual(t tester, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestColumnsOfAModel(t *testing.T) {
	d := newDisk(t, ferries)
	d.write("models/marts/takings.toml", "[[surrogate_key]]\nname = \"key\"\ncolumns = [\"route\"]\n")
	e := start(d)
	e.set(trips, "select route, mystery(fare) as fare from raw.crossings")
	at := func(file string, line, from, to int) string {
		return fmt.Sprintf(`"location":{"uri":"/%s","range":{"start":{"line":%d,"character":%d},"end":{"line":%[2]d,"character":%[4]d}}}`, file, line, from, to)
	}
	want := `{"id":"model:takings","kind":"model","name":"takings","uri":"/models/marts/takings.sql","target":"harbour.main.takings",` +
		`"strategy":"full_refresh","errors":0,"warnings":0,"columns":[` +
		`{"name":"route","type":"VARCHAR","nullable":false,` + at(takings, 0, 7, 12) + `},` +
		`{"name":"best","nullable":true,` + at(takings, 0, 27, 31) + `},` +
		`{"name":"key","type":"VARCHAR","nullable":false,` + at("models/marts/takings.toml", 1, 7, 12) + `}],"complete":true}`
	for _, subject := range []object{e.about(takings, nil), e.about("models/marts/takings.toml", nil), e.about("", object{"node": "model:takings"})} {
		wantEqual(t, e.answer("rocky/columns", subject), want)
	}
	for _, subject := range []object{e.about("rocky.toml", nil), e.about("..", object{"node": "model:takings"}), e.about(trips, object{"node": "model:none"}), {}} {
		wantEqual(t, e.answer("rocky/columns", subject), "null")
	}
}

func TestCompiledSQLOfAModelThatDoesNotParse(t *testing.T) {
	e := start(newDisk(t, ferries))
	e.set("models/piped.rocky", "from trips\nwhere")
	wantCode(t, e.call("rocky/compiledSql", e.about("models/piped.rocky", nil), nil), -32803)
}

// neighbours describes a model's lineage: each node with its distance, hidden neighbours, errors and columns.
func (e *editor) neighbours(name string, params object) string {
	var graph struct {
		Nodes []struct {
			ID                                                 string
			Distance, HiddenUpstream, HiddenDownstream, Errors int
			Columns                                            []struct{ Name string }
		}
		Edges []struct{ From, To string }
	}
	must(e.t, e.call("rocky/modelLineage", e.about(name, params), &graph))
	return fmt.Sprint(graph.Nodes, "\n", graph.Edges)
}

func TestModelLineage(t *testing.T) {
	d := newDisk(t, ferries)
	d.write(trips, "select id, route, fare from raw.crossings where id in (select trip from Raw.Audits)")
	d.write("models/worst.sql", "select tide from takings")
	e := start(d)
	wantEqual(t, e.neighbours(takings, nil), "[{model:takings 0 0 0 0 [{route} {best}]} {model:trips -1 0 0 0 [{id} {route} {fare}]} "+
		"{model:worst 1 0 0 1 [{tide}]} {source:raw.crossings -2 0 0 0 [{id} {route} {fare}]} {source:raw.audits -2 0 0 0 [{trip}]}]\n"+
		"[{model:trips model:takings} {source:raw.crossings model:trips} {source:raw.audits model:trips} {model:takings model:worst}]")
	wantEqual(t, e.neighbours(takings, object{"upstream": 1, "downstream": 0}),
		"[{model:takings 0 0 1 0 [{route} {best}]} {model:trips -1 2 0 0 [{id} {route} {fare}]}]\n[{model:trips model:takings}]")
	wantEqual(t, e.neighbours("", object{"node": "source:raw.audits", "limit": 0}), "[{source:raw.audits 0 0 1 0 []}]\n[]")
}

func TestModelLineageSharesItsLimitAndSurvivesCycles(t *testing.T) {
	d := newDisk(t, ferries)
	for i := range 30 {
		d.write(fmt.Sprintf("models/reader_%02d.sql", i), "select 1 as n from trips")
	}
	e := start(d)
	wantContains(t, e.neighbours(trips, object{"limit": 4}), "{model:trips 0 0 29 ", "{source:raw.crossings -1 ", "{model:reader_01 1 ")
	e.set(trips, "select 1 as n from takings")
	wantContains(t, e.neighbours(takings, object{"upstream": 1 << 30, "downstream": 0}), "[{model:trips model:takings} {model:takings model:trips}]")
}

func TestColumnLineage(t *testing.T) {
	d := newDisk(t, ferries)
	d.write("models/dear.sql", "select route from trips where fare > 9")
	e := start(d)
	const (
		read   = `{"from":{"node":"source:raw.crossings","column":"fare"},"to":{"node":"model:trips","column":"fare"},"role":"value","transform":"direct"}`
		filter = `{"from":{"node":"model:trips","column":"fare"},"to":{"node":"model:dear"},"role":"filter"}`
		best   = `{"from":{"node":"model:trips","column":"fare"},"to":{"node":"model:takings","column":"best"},"role":"value","transform":"aggregation"}`
	)
	for want, params := range map[string]object{
		`{"upstream":[` + read + `],"downstream":[` + filter + "," + best + `],"hidden":0}`:  {"column": "FARE"},
		`{"upstream":[` + read + `],"downstream":[],"hidden":0}`:                             {"column": "fare", "direction": "upstream"},
		`{"upstream":[],"downstream":[` + best + `],"hidden":2}`:                             {"column": "fare", "within": []string{"model:trips", "model:takings"}},
		`{"upstream":[],"downstream":[` + read + "," + filter + "," + best + `],"hidden":0}`: {"column": "fare", "node": "source:raw.crossings"},
		"null": {"column": "tide"},
	} {
		wantEqual(t, e.answer("rocky/columnLineage", e.about(trips, params)), want)
	}
	wantCode(t, e.call("rocky/columnLineage", e.about(trips, object{"direction": "sideways"}), nil), -32602)
}

func TestProjectsAndTheirModels(t *testing.T) {
	d := newDisk(t, ferries)
	d.write(takings, typo)
	fresh := sourceTable("tides", time.Hour, "height")
	must(t, d.cache().Put([]schemacache.Table{fresh, sourceTable("winds", 72*time.Hour, "knots")}))
	e := start(d)
	project := `{"root":"","config":"/rocky.toml","models":2,"errors":1,"warnings":0,` +
		`"schemaCache":{"enabled":true,"tables":2,"expired":1,"updatedAt":"` + fresh.CachedAt.UTC().Format(time.RFC3339) + `"}}`
	wantEqual(t, e.answer("rocky/projects", nil), "["+project+"]")
	wantContains(t, e.answer("rocky/models", e.about("", nil)), `{"project":`+project,
		`"target":"harbour.main.takings","strategy":"full_refresh","errors":1`, `"target":"harbour.main.trips","strategy":"full_refresh","errors":0`)
}

func TestOnlyAClientThatAsksHearsOfAnalyses(t *testing.T) {
	d := newDisk(t, ferries)
	e := startWith(d, object{"rootUri": d.uri(""), "capabilities": object{"experimental": object{"rocky": object{"didAnalyze": true}}}})
	e.hear(methodDidAnalyze, `"errors":0`, `"changed":["`+d.uri("")+`"]`)
	e.set(takings, typo)
	e.hear(methodDidAnalyze, `"errors":1`)
	e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"removed": []object{{"uri": d.uri("")}}}})
	e.close(takings)
	d.remove("")
	e.hear(methodDidAnalyze, `"projects":[]`)

	d = newDisk(t, ferries)
	e = startWith(d, object{"rootUri": d.uri(""), "capabilities": object{"experimental": 7}})
	for _, query := range []string{"select 1 as n", "select 2 as n"} {
		e.set(takings, query)
		e.want(takings)
	}
	if n := e.count(methodDidAnalyze); n > 0 {
		t.Errorf("%d notifications came unasked", n)
	}
}
