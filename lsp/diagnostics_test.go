package lsp

import (
	"slices"
	"strings"
	"testing"

	"rockygo/compiler"
)

func TestUnsavedTypoComesAndGoes(t *testing.T) {
	e := start(newDisk(t, ferries))
	e.open(trips)
	e.want(trips)

	e.change(trips, replace(0, 7, 9, "id, rotue as r"))
	wantContains(t, e.want(trips, "E041 0:11-0:16"), "rotue", "did you mean", "rocky.schemas.json")

	e.close(trips)
	e.want(trips)
}

func TestEditedFileFirstThenOpenThenClosed(t *testing.T) {
	const reader = "models/z_reader.sql"
	d := newDisk(t, ferries)
	d.write(reader, "select fare from trips")
	d.write("models/broken.sql", "select nothing_here from raw.crossings")
	e := start(d)
	e.open(trips)
	e.open(reader)
	e.want(trips)
	e.want(reader)
	e.want("models/broken.sql", "E041 0:7-0:19")
	e.drain()

	e.set(trips, "select id, route, fare as price from raw.crossings")
	e.want(takings, "E039 0:18-0:22")
	if got, want := e.drain(), []string{trips, reader, takings}; !slices.Equal(got, want) {
		t.Errorf("published %q, want %q and not the unchanged broken.sql", got, want)
	}

	e.open(trips)
	e.want(reader)
	e.want(takings)
}

func TestEveryEditIsAnswered(t *testing.T) {
	e := start(newDisk(t, ferries))
	for _, name := range []string{trips, "notes.md", "../outside.sql"} {
		for _, content := range []string{e.read(trips), e.read(trips), e.read(trips) + " "} {
			e.set(name, content)
			e.await(func() string {
				if last := e.latest[e.name(e.uri(name))]; last.Version != e.versions[name] || len(last.Diagnostics) > 0 {
					return name + " was not answered with an empty list"
				}
				return ""
			})
		}
	}
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": "untitled:one", "version": 1, "text": "select"}})
	e.want("untitled:one")
}

func TestBurstOfEditsEndsOnTheLast(t *testing.T) {
	e := start(newDisk(t, ferries))
	e.set(trips, "")
	const typed = "select id, route, fare, tide from raw.crossings"
	for i, key := range typed {
		e.change(trips, replace(0, i, i, string(key)))
	}
	e.want(trips, "E041 0:24-0:28")
}

func TestBrokenModelHidesNothing(t *testing.T) {
	d := newDisk(t, ferries)
	d.write("models/latin1.sql", "select 'caf\xe9' as word")
	e := start(d)
	e.set("models/deep.sql", "select "+strings.Repeat("(", 5000))
	e.set("models/new/half.sql", "select from where")
	e.set(takings, "select tide from trips")
	e.want(takings, "E039 0:7-0:11")
	e.await(func() string {
		for _, name := range []string{"models/latin1.sql", "models/deep.sql", "models/new/half.sql"} {
			if len(e.latest[name].Diagnostics) == 0 {
				return name + " has no diagnostic"
			}
		}
		return ""
	})
}

func TestCRLF(t *testing.T) {
	e := start(newDisk(t, ferries))
	e.set(takings, "select t.fare\r\nfrom trips t\r\n\r\nleft join raw.crossings using (routte)\r\n")
	e.await(func() string {
		if list := e.latest[takings].Diagnostics; len(list) != 1 || list[0].Range.String() != "3:31-3:37" {
			return "want one diagnostic, on routte"
		}
		return ""
	})
	// A column past the end of a line means before its CR, not between CR and LF.
	e.change(takings, replace(3, 31, 37, "route"), replace(0, 99, 99, ", t.tide"))
	e.want(takings, "E039 0:17-0:21")
	wantContains(t, e.hover(takings, 1, 6).Contents.Value, "3 columns")
	e.change(takings, object{"range": wireRange{position{0, 13}, position{1, 0}}, "text": " "}, replace(2, 31, 36, "id"))
	e.want(takings)
}

func TestPositionEncodings(t *testing.T) {
	const query = "select '⛴🌊' as w, tide from trips"
	for _, c := range []struct {
		name, prefix, agreed string
		offered              []string
		column               int
	}{
		{"default", "", "utf-16", nil, 19},
		{"utf-8", "", "utf-8", []string{"utf-8", "utf-16"}, 23},
		{"unknown", "", "utf-16", []string{"utf-32"}, 19},
		{"BOM", "\uFEFF", "utf-16", nil, 20},
		{"BOM in utf-8", "\uFEFF", "utf-8", []string{"utf-8"}, 26},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := connect(newDisk(t, ferries))
			var result struct {
				Capabilities struct{ PositionEncoding string }
			}
			must(t, e.call("initialize", object{"capabilities": object{"general": object{"positionEncodings": c.offered}}}, &result))
			if got := result.Capabilities.PositionEncoding; got != c.agreed {
				t.Errorf("agreed on %q, want %q", got, c.agreed)
			}
			word := wireRange{position{0, c.column}, position{0, c.column + 4}}
			e.set(takings, c.prefix+query)
			e.want(takings, "E039 "+word.String())
			e.change(takings, object{"range": word, "text": "fare"})
			e.want(takings)
			if got := e.hover(takings, 0, c.column); got == nil || got.Range != word {
				t.Errorf("hover = %+v, want the range %v", got, word)
			}
		})
	}
}

func TestSidecarProblemsLandInTheSidecar(t *testing.T) {
	const sidecar = "models/marts/takings.toml"
	e := start(newDisk(t, ferries))
	e.set(sidecar, "intent = \"x\"\ndepends_on = [\"trisp\"]\n")
	e.await(func() string {
		if !slices.ContainsFunc(e.latest[sidecar].Diagnostics, func(d wireDiagnostic) bool {
			return d.Code == "E112" && d.Range.Start.Line == 1 && strings.Contains(d.Message, "trips")
		}) {
			return "no E112 on the second line"
		}
		return ""
	})
	e.set(sidecar, "depends_on = [\"trips\"]\n")
	e.want(sidecar)
}

func TestBrokenConfigKeepsTheLastGoodSettings(t *testing.T) {
	d := newDisk(t, ferries)
	d.write("data/seed.sql", "create table raw.ports (name varchar)")
	lenient := d.read("rocky.toml")
	d.write("rocky.toml", "[cache.schemas]\nstrict_sources = true\n"+lenient)
	e := start(d)
	e.set(takings, "select tide from raw.ports")
	e.want(takings, "E041 0:7-0:11")

	e.set("rocky.toml", "[cache.schemas]\nstrict_sorces = true\n"+lenient)
	wantContains(t, e.want("rocky.toml", "W013 1:0-1:13"), "strict_sorces", "last good settings")
	e.set(takings, "select  tide from raw.ports")
	e.want(takings, "E041 0:8-0:12")

	e.set("rocky.toml", lenient)
	e.want("rocky.toml")
	e.want(takings, "W041 0:8-0:12")
}

func TestConfigBrokenFromTheStart(t *testing.T) {
	d := newDisk(t, ferries)
	good := d.read("rocky.toml")
	d.write("rocky.toml", "nonsense = 1\n")
	e := start(d)
	wantContains(t, e.want("rocky.toml", "W013 0:0-0:8"), "default settings")
	e.set(takings, "select tide from trips")
	e.want(takings, "E039 0:7-0:11")

	d.write("rocky.toml", good)
	e.want("rocky.toml")
}

func TestBrokenSchemaFile(t *testing.T) {
	const file = "rocky.schemas.json"
	d := newDisk(t, ferries)
	good := d.read(file)
	d.write(file, strings.Replace(good, `"nullable": true`, `"nulable": true`, 1))
	e := start(d)
	wantContains(t, e.want(file, "W113 3:43-3:52"), `did you mean "nullable"`)
	e.set(takings, "select tide from trips")
	e.want(takings, "E039 0:7-0:11")

	e.set(file, strings.Replace(good, `"fare"`, `"price"`, 1))
	e.want(file)
	e.want(trips, "E041 0:18-0:22")
}

func TestPanicInACheckBecomesADiagnostic(t *testing.T) {
	found := diagnoser{&client{conn: connect(newDisk(t, "")).conn}}.check("trips", func() ([]compiler.Diagnostic, error) {
		panic("on purpose")
	})
	if len(found) != 1 || found[0].Message != "internal error in checking trips: on purpose" {
		t.Errorf("got %+v", found)
	}
}
