package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
)

// patience is how long a test waits for something that should happen at once.
const patience = 20 * time.Second

// ferries is the project that most tests edit.
const ferries = `
-- rocky.toml --
[adapter]
type = "duckdb"
path = "harbour.duckdb"

[pipeline.harbour]
type = "transformation"

[pipeline.harbour.target]
-- rocky.schemas.json --
{"version": 1, "tables": {"raw.crossings": [
  {"name": "id", "type": "BIGINT", "nullable": false},
  {"name": "route", "type": "VARCHAR", "nullable": false},
  {"name": "fare", "type": "DECIMAL(8,2)", "nullable": true}
]}}
-- models/trips.sql --
select id, route, fare from raw.crossings
-- models/marts/takings.sql --
select route, max(fare) as best from trips group by route
`

const (
	trips   = "models/trips.sql"
	takings = "models/marts/takings.sql"
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// The test client has its own types for the wire, so that it does not share a
// mistake with the server's.
type (
	object   = map[string]any
	position struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	wireRange struct {
		Start position `json:"start"`
		End   position `json:"end"`
	}
	wireDiagnostic struct {
		Range         wireRange
		Severity      int
		Code, Message string
	}
	publication struct {
		URI         string
		Version     int
		Diagnostics []wireDiagnostic
	}
	wireHover struct {
		Contents struct{ Kind, Value string }
		Range    wireRange
	}
)

func (r wireRange) String() string {
	return fmt.Sprintf("%d:%d-%d:%d", r.Start.Line, r.Start.Character, r.End.Line, r.End.Character)
}

// editor is a client attached to a server in this process.
type editor struct {
	disk
	conn     jsonrpc2.Conn
	served   chan error
	versions map[string]int // of the open files

	mu        sync.Mutex
	arrived   chan struct{}
	published []publication
	latest    map[string]publication
	messages  []string
	logs      []string
	heard     map[string][]json.RawMessage // the parameters of each method
}

// connect starts a server and says nothing to it.
func connect(d disk) *editor {
	ours, theirs := net.Pipe()
	e := &editor{
		disk: d, conn: jsonrpc2.NewConn(jsonrpc2.NewStream(ours)), served: make(chan error, 1),
		versions: map[string]int{}, arrived: make(chan struct{}, 1), latest: map[string]publication{},
		heard: map[string][]json.RawMessage{},
	}
	go func() {
		e.served <- Serve(context.Background(), theirs, theirs)
		close(e.served)
	}()
	e.conn.Go(context.Background(), e.receive)
	d.t.Cleanup(func() {
		ours.Close()
		if err := <-e.served; err != nil {
			d.t.Errorf("Serve: %v", err)
		}
		<-e.conn.Done()
		for _, line := range e.logs {
			if strings.Contains(line, "internal error") && !strings.Contains(line, "on purpose") {
				d.t.Errorf("the server logged: %s", line)
			}
		}
	})
	return e
}

// start opens an editor with no optional capabilities on the directory.
func start(d disk) *editor { return startWith(d, object{"rootUri": d.uri("")}) }

func startWith(d disk, params object) *editor {
	e := connect(d)
	must(d.t, e.call("initialize", params, nil))
	e.notify("initialized", object{})
	return e
}

func (e *editor) receive(_ context.Context, req *jsonrpc2.Request) (any, error) {
	var params struct {
		publication
		Message string
	}
	if err := json.Unmarshal(req.Params(), &params); err != nil && len(req.Params()) > 0 {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	method := strings.Clone(req.Method()) // the stream reuses its buffer
	e.heard[method] = append(e.heard[method], slices.Clone([]byte(req.Params())))
	switch req.Method() {
	case "textDocument/publishDiagnostics":
		if params.Diagnostics == nil {
			return nil, io.ErrUnexpectedEOF // null is not a list; fail the connection
		}
		e.published = append(e.published, params.publication)
		e.latest[e.name(params.URI)] = params.publication
	case "window/showMessage":
		e.messages = append(e.messages, params.Message)
	case "window/logMessage":
		e.logs = append(e.logs, params.Message)
	}
	select {
	case e.arrived <- struct{}{}:
	default:
	}
	if req.Method() == "workspace/applyEdit" {
		return object{"applied": true}, nil
	}
	return nil, nil
}

// name undoes uri.
func (e *editor) name(uri string) string {
	full, _ := url.PathUnescape(uri)
	root, _ := url.PathUnescape(e.uri(""))
	return strings.TrimPrefix(full, root+"/")
}

func (e *editor) call(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var raw jsonrpc2.RawMessage
	if _, err := e.conn.Call(ctx, method, params, &raw); err != nil || result == nil || len(raw) == 0 {
		return err
	}
	return json.Unmarshal(raw, result)
}

func (e *editor) notify(method string, params any) {
	must(e.t, e.conn.Notify(context.Background(), method, params))
}

// set makes content the file's unsaved text, opening it if need be.
func (e *editor) set(name, content string) {
	if e.versions[name] > 0 {
		e.change(name, object{"text": content})
		return
	}
	e.versions[name] = 1
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": e.uri(name), "languageId": "sql", "version": 1, "text": content}})
}

func (e *editor) open(name string) { e.set(name, e.read(name)) }

func (e *editor) change(name string, changes ...object) {
	e.versions[name]++
	e.notify("textDocument/didChange", object{
		"textDocument": object{"uri": e.uri(name), "version": e.versions[name]}, "contentChanges": changes,
	})
}

func replace(line, from, to int, with string) object {
	return object{"range": wireRange{position{line, from}, position{line, to}}, "text": with}
}

func (e *editor) close(name string) {
	delete(e.versions, name)
	e.notify("textDocument/didClose", object{"textDocument": object{"uri": e.uri(name)}})
}

func (e *editor) at(name string, line, character int) object {
	return object{"textDocument": object{"uri": e.uri(name)}, "position": position{line, character}}
}

func (e *editor) hover(name string, line, character int) (hover *wireHover) {
	e.t.Helper()
	must(e.t, e.call("textDocument/hover", e.at(name, line, character), &hover))
	return hover
}

// await waits until unmet, which runs under the lock, has nothing to say.
func (e *editor) await(unmet func() string) {
	e.t.Helper()
	deadline := time.After(patience)
	for {
		e.mu.Lock()
		complaint := unmet()
		e.mu.Unlock()
		if complaint == "" {
			return
		}
		select {
		case <-e.arrived:
		case <-deadline:
			e.t.Fatalf("%s\nmessages: %q", complaint, e.messages)
		}
	}
}

// want waits until a file's errors and warnings, at its present version, are
// exactly these. Each is a code and a range, as in "E039 0:7-0:11". It returns
// their messages.
func (e *editor) want(name string, want ...string) (messages string) {
	e.t.Helper()
	e.await(func() string {
		last, answered := e.latest[name]
		var got []string
		messages = ""
		for _, d := range last.Diagnostics {
			if d.Severity <= 2 {
				got, messages = append(got, d.Code+" "+d.Range.String()), messages+d.Message+"\n"
			}
		}
		if answered && slices.Equal(got, want) && (e.versions[name] == 0 || last.Version == e.versions[name]) {
			return ""
		}
		return fmt.Sprintf("%s: got %q (answered: %t, version %d)\n%swant %q", name, got, answered, last.Version, messages, want)
	})
	return messages
}

// drain returns the files published since the last call, in order.
func (e *editor) drain() (names []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, p := range e.published {
		names = append(names, e.name(p.URI))
	}
	e.published = nil
	return names
}

func (e *editor) wantMessage(part string) {
	e.t.Helper()
	e.await(func() string {
		if slices.ContainsFunc(e.messages, func(m string) bool { return strings.Contains(m, part) }) {
			return ""
		}
		return "no message says " + part
	})
}

// hear waits for a message of a method that has all the parts in it, and forgets it and those before it.
func (e *editor) hear(method string, parts ...string) (params string) {
	e.t.Helper()
	e.await(func() string {
		for i, raw := range e.heard[method] {
			if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(string(raw), part) }) {
				params, e.heard[method] = string(raw), e.heard[method][i+1:]
				return ""
			}
		}
		return fmt.Sprintf("no %s has %q among %s", method, parts, e.heard[method])
	})
	return params
}

// count returns how many messages of a method have come and not been forgotten.
func (e *editor) count(method string) int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.heard[method])
}

func wantContains(t tester, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in:\n%s", part, got)
		}
	}
}
