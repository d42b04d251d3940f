package lsp

import (
	"encoding/json"
	"fmt"
	"testing"
)

const puller = `{"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": true}, "inlayHint": {"refreshSupport": true}}}`

func startOffering(d disk, capabilities string) *editor {
	return startWith(d, object{"rootUri": d.uri(""), "capabilities": json.RawMessage(capabilities)})
}

type wireReport struct {
	URI, Kind, ResultID string
	Items               []wireDiagnostic
}

func (r wireReport) String() string {
	summary := r.Kind
	for _, d := range r.Items {
		summary += fmt.Sprint(" ", d.Code, " ", d.Range)
	}
	return summary
}

func (e *editor) pull(name, previous string) (report wireReport) {
	must(e.t, e.call("textDocument/diagnostic", e.about(name, object{"previousResultId": previous}), &report))
	return report
}

func TestPullingIsAnnouncedToThoseWhoCan(t *testing.T) {
	const provider = `{"identifier":"rocky","interFileDependencies":true,"workspaceDiagnostics":%t}`
	pushOnly := object{"textDocument": object{"diagnostic": object{}}, "experimental": object{"rocky": object{"pushDiagnostics": true}}}
	for _, c := range []struct {
		params object
		want   string
	}{
		{object{}, ""},
		{object{"capabilities": pushOnly}, ""},
		{object{"capabilities": json.RawMessage(puller)}, fmt.Sprintf(provider, true)},
		{object{"capabilities": json.RawMessage(puller), "clientInfo": object{"name": "Neovim"}}, fmt.Sprintf(provider, false)},
	} {
		var result struct{ Capabilities map[string]json.RawMessage }
		must(t, connect(newDisk(t, "")).call("initialize", c.params, &result))
		wantEqual(t, string(result.Capabilities["diagnosticProvider"]), c.want)
	}
}

func TestPulledDocumentIsNotPushedToo(t *testing.T) {
	d := newDisk(t, ferries)
	d.write(takings, typo)
	e := startOffering(d, puller)
	e.open(takings)
	e.want(takings, typoFault)

	first := e.pull(takings, "")
	wantEqual(t, first.String(), "full "+typoFault)
	e.want(takings)
	e.hear("workspace/diagnostic/refresh")
	wantEqual(t, e.pull(takings, first.ResultID).String(), "unchanged")

	// A change elsewhere must be told, and a closed file is still pushed.
	d.write(trips, "select tide from raw.crossings")
	e.want(trips, "E041 0:7-0:11")
	e.hear("workspace/diagnostic/refresh")
	e.hear("workspace/inlayHint/refresh")
	wantEqual(t, e.pull(takings, first.ResultID).String(), "full")

	d.write(trips, "select id from raw.crossings")
	e.close(takings)
	e.want(takings, typoFault)
}

func TestPullOfClosedFilesAndSettings(t *testing.T) {
	d := newDisk(t, ferries)
	d.write(takings, typo)
	d.write("models/trips.toml", "depends_on = 3\n")
	e := start(d)
	e.set("rocky.toml", "[adapter")
	wantEqual(t, e.pull(takings, "").String(), "full "+typoFault)
	wantEqual(t, e.pull("models/trips.toml", "").String(), "full E110 0:13-0:14")
	wantContains(t, e.pull("rocky.toml", "").String(), "full W013")
	wantContains(t, e.answer("textDocument/diagnostic", e.about("../elsewhere.sql", nil)), `"items":[]`)
	e.want(takings, typoFault) // a client that did not offer to pull keeps what is pushed
}

func TestPulledWorkspaceIsNotPushedToo(t *testing.T) {
	d := newDisk(t, ferries)
	d.write(takings, typo)
	e := startOffering(d, puller)
	e.want(takings, typoFault)
	known := []object{}
	pull := func() string {
		var report struct{ Items []wireReport }
		must(t, e.call("workspace/diagnostic", object{"previousResultIds": known}, &report))
		known = []object{{"uri": report.Items[0].URI, "value": report.Items[0].ResultID}}
		return fmt.Sprint(e.name(report.Items[0].URI), report.Items)
	}
	wantEqual(t, pull(), takings+"[full "+typoFault+"]")
	e.want(takings)
	e.hear("workspace/diagnostic/refresh")
	wantEqual(t, pull(), takings+"[unchanged]")
	d.remove(takings)
	e.hear("workspace/diagnostic/refresh")
	wantEqual(t, pull(), takings+"[full]")
}
