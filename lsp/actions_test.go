package lsp

import (
	"encoding/json"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
)

type wireAction struct {
	Title, Kind string
	IsPreferred bool
	Diagnostics []wireDiagnostic
	Edit        wireEdit
}

func init() {
	// action(place, title, golden) applies the action whose title matches.
	verbs["action"] = func(m marker) {
		actions := actionsAt(m, "")
		if i := slices.IndexFunc(actions, func(a wireAction) bool { return m.matches(1, a.Title) }); i < 0 {
			m.Errorf("no action is %s among %v", m.text(1), actions)
		} else {
			m.wantEdit(2, actions[i].Edit)
		}
	}
	// actions(place, kind, title, ...) lists those of a kind. The codes that one mends follow its title, then a ! if it is preferred.
	verbs["actions"] = func(m marker) {
		var got []string
		for _, a := range actionsAt(m, m.text(1)) {
			for _, d := range a.Diagnostics {
				a.Title += " " + d.Code
			}
			got = append(got, a.Title+map[bool]string{true: "!"}[a.IsPreferred])
		}
		m.wantList(2, got)
	}
}

func actionsAt(m marker, kind string) (actions []wireAction) {
	params := m.params(0)
	params["context"] = object{"diagnostics": []object{}, "only": strings.Fields(kind)}
	m.ask("textDocument/codeAction", params, &actions)
	return actions
}

func TestActionsAreCommandsForAClientWithoutLiterals(t *testing.T) {
	e := startOffering(newDisk(t, ferries), `{"workspace": {"applyEdit": true}}`)
	e.set(takings, "select rout from trips")
	var commands []struct {
		Title, Command string
		Arguments      []json.RawMessage
	}
	must(t, e.call("textDocument/codeAction", e.about(takings, object{"range": wireRange{position{0, 8}, position{0, 8}}}), &commands))
	wantContains(t, commands[0].Title, "route")
	must(t, e.call("workspace/executeCommand", object{"command": commands[0].Command, "arguments": commands[0].Arguments}, nil))
	e.hear("workspace/applyEdit", `"changes":{"`+e.uri(takings), `"newText":"route"`)

	// It cannot create a file, so it is offered no new contract.
	e.open(takings)
	wantEqual(t, e.answer("textDocument/codeAction", e.about(takings, nil)), "[]")
}

// fakeRocky puts a shell script on PATH in the place of rocky. The real one is tested with the commands.
func fakeRocky(d disk, script string) {
	t := d.t.(*testing.T)
	if runtime.GOOS == "windows" {
		t.Skip("this test needs a shell")
	}
	d.write("bin/rocky", "#!/bin/sh\n"+script+"\n")
	must(t, os.Chmod(d.path("bin/rocky"), 0o777))
	t.Setenv("PATH", d.path("bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func (e *editor) warm() object {
	return object{"command": commandWarm, "arguments": []string{e.uri(trips)}}
}

func TestWarmingStartsRockyForTheModelsConnection(t *testing.T) {
	d := newDisk(t, ferries)
	d.write("rocky.toml", `
adapter.dev = { type = "duckdb", path = "dev.duckdb" }
adapter.prod = { type = "duckdb", path = "prod.duckdb" }
pipeline."a b;$(c)" = { type = "transformation", target.adapter = "dev" }
pipeline.live = { type = "transformation", target.adapter = "prod" }`)
	fakeRocky(d, `echo "not for the client"; printf '[%s]' "$@" >> called`)
	e := startOffering(d, `{"window": {"workDoneProgress": true}}`)
	wantContains(t, e.answer("workspace/executeCommand", e.warm()), `"ok":true`)
	wantEqual(t, d.read("called"), "[discover][--with-schemas][--pipeline=a b;$(c)][--output=table]")
	e.hear("$/progress", "Warming the schema cache", `"cancellable":true`)
	e.wantMessage("up to date")
}

func TestFailureToWarmIsShownWithoutSecrets(t *testing.T) {
	d := newDisk(t, ferries)
	d.write("rocky.toml", strings.Replace(d.read("rocky.toml"), "path =", "password = \"open-sesame\"\npath =", 1))
	fakeRocky(d, `echo "error: open-sesame is wrong" >&2; exit 1`)
	e := start(d)
	wantContains(t, e.answer("workspace/executeCommand", e.warm()), `"ok":false`)
	e.wantMessage("cannot warm the schema cache: pipeline harbour: *** is wrong")

	t.Setenv("PATH", "")
	wantContains(t, e.answer("workspace/executeCommand", e.warm()), "nor on PATH")
	wantContains(t, e.answer("workspace/executeCommand", object{"command": commandWarm, "arguments": []string{d.uri("..")}}), "needs a rocky.toml")
	wantCode(t, e.call("workspace/executeCommand", object{"command": commandWarm}, nil), -32602)
	wantCode(t, e.call("workspace/executeCommand", object{"command": "rocky.run", "arguments": []int{1}}, nil), -32602)
}

func TestWarmingCanBeCancelled(t *testing.T) {
	d := newDisk(t, ferries)
	fakeRocky(d, "exec sleep 60")
	e := start(d)
	params, failed := e.warm(), make(chan error)
	params["workDoneToken"] = 5
	go func() { failed <- e.call("workspace/executeCommand", params, nil) }()
	e.hear("$/progress", `"token":5`, "begin")
	wantContains(t, e.hoverOn("select ‸id from trips"), "BIGINT")
	e.notify("window/workDoneProgress/cancel", object{"token": 5})
	wantCode(t, <-failed, -32800)
	e.hear("$/progress", `"token":5`, "end")
}

func TestCommandEndsWithTheClient(t *testing.T) {
	out, err := session(frames(`{"jsonrpc":"2.0","id":2,"method":"workspace/executeCommand","params":{"command":"` + commandApplyEdit + `","arguments":[{}]}}`))
	must(t, err)
	wantContains(t, out, `"id":2,"error"`)
}
