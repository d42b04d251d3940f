package lsp

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

func TestLoadingIsShownAsProgress(t *testing.T) {
	d := newDisk(t, "")
	d.extract("harbour/", ferries)
	e := startOffering(d, `{"window": {"workDoneProgress": true}}`)
	e.open("harbour/" + trips)
	token := strings.Trim(e.hear("window/workDoneProgress/create"), "{}")
	e.hear("$/progress", token, `"kind":"begin"`, "Loading harbour")
	e.hear("$/progress", token, `"kind":"end"`)
}

func TestClientWithNoCapabilitiesIsOnlyNotified(t *testing.T) {
	d := newDisk(t, ferries)
	e := start(d)
	e.open(takings)
	e.want(takings)
	d.write(trips, "select id, fare from raw.crossings")
	e.want(takings, "E039 0:7-0:12")
	e.pullAll()
	e.mu.Lock()
	defer e.mu.Unlock()
	for method := range e.heard {
		wantEqual(t, method, "textDocument/publishDiagnostics")
	}
}

func TestWindowsURIsOfOneFileAreOne(t *testing.T) {
	for want, spellings := range map[string][]string{
		"c:/Bee Yard/é.sql":  {"file:///C:/Bee%20Yard/%C3%A9.sql", "file:///c%3A/Bee%20Yard/%c3%a9.sql", "file:/C%3a/Bee Yard/é.sql"},
		"host/share/a+b.sql": {"file://HOST/share/a+b.sql", "file://host/share/a%2Bb.sql"},
	} {
		seen := map[string]bool{}
		for _, spelled := range spellings {
			params, err := decode[protocol.TextDocumentIdentifier](fmt.Appendf(nil, `{"uri": %q}`, spelled))
			must(t, err)
			wantEqual(t, strings.TrimLeft(filepath.ToSlash(pathOf(params.URI)), "/"), want)
			seen[string(params.URI)] = true
		}
		if len(seen) != 1 {
			t.Errorf("%s is %v", want, seen)
		}
	}
}

func TestDocumentUnderTwoSpellingsIsOne(t *testing.T) {
	const under = "a+b (c)/"
	d := newDisk(t, "")
	d.extract(under, ferries)
	e := start(d)
	e.open(under + takings)
	other := strings.NewReplacer("+", "%2b", "%28", "(", "takings", "%74akings").Replace(e.uri(under + takings))
	e.versions[under+takings]++
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": other, "version": 2}, "contentChanges": []object{{"text": typo}}})
	e.want(under+takings, typoFault)
}

func TestDocumentsThatAreNoFiles(t *testing.T) {
	e := start(newDisk(t, ferries))
	for _, u := range []string{"untitled:Untitled-1", "git:" + e.path(takings) + "?HEAD"} {
		document := object{"uri": u, "version": 1, "text": typo}
		e.notify("textDocument/didOpen", object{"textDocument": document})
		for _, f := range allFeatures {
			if strings.HasPrefix(f.method, "textDocument/") && !strings.Contains(strings.ToLower(f.method), "rename") {
				must(t, e.call(f.method, object{"textDocument": document, "position": position{0, 8}}, nil))
			}
		}
	}
	if found := e.pullAll(); len(found) > 0 {
		t.Errorf("their text was taken for a file's: %v", found)
	}
}

func TestOpeningAProjectRunsNothing(t *testing.T) {
	d := newDisk(t, ferries)
	d.write("rocky.toml", d.read("rocky.toml")+fmt.Sprintf("[hook.on_compile_complete]\ncommand = %q\n", "touch "+d.path("hooked")))
	d.write("data/seed.sql", fmt.Sprintf("create table raw.t (n int); copy raw.t to '%s'", d.path("copied")))
	fakeRocky(d, "touch "+d.path("started"))
	before, _ := filepath.Glob(d.path("*"))
	e := start(d)
	e.open(trips)
	e.want(trips)
	wantContains(t, e.answer("textDocument/codeAction", e.about(trips, nil)), commandWarm)
	after, _ := filepath.Glob(d.path("*"))
	wantEqual(t, fmt.Sprint(after), fmt.Sprint(before))
}
