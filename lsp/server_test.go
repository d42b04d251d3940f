package lsp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

func init() {
	requests["test/panic"] = func(context.Context, *snapshot, []byte) (any, error) { panic("on purpose") }
	requests["test/hang"] = func(ctx context.Context, _ *snapshot, _ []byte) (any, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
}

func wantCode(t *testing.T, err error, code jsonrpc2.Code) {
	t.Helper()
	if coded, ok := errors.AsType[*jsonrpc2.Error](err); !ok || coded.Code != code {
		t.Errorf("got %v, want the code %d", err, code)
	}
}

func TestLifecycle(t *testing.T) {
	e := connect(newDisk(t, ferries))
	wantCode(t, e.call("textDocument/hover", e.at(trips, 0, 0), nil), jsonrpc2.ServerNotInitialized)
	must(t, e.call("initialize", object{"processId": nil, "rootUri": nil, "capabilities": object{}}, nil))
	wantCode(t, e.call("initialize", object{}, nil), jsonrpc2.InvalidRequest)
	wantCode(t, e.call("textDocument/moniker", e.at(trips, 0, 0), nil), jsonrpc2.MethodNotFound)
	must(t, e.call("shutdown", nil, nil))
	wantCode(t, e.call("textDocument/hover", e.at(trips, 0, 0), nil), jsonrpc2.InvalidRequest)
	e.notify("exit", nil)
	must(t, <-e.served)
}

func TestExitWithoutShutdown(t *testing.T) {
	e := start(newDisk(t, ferries))
	e.notify("exit", nil)
	if err := <-e.served; err == nil {
		t.Error("Serve reported a clean end")
	}
}

func TestServeEndsWithItsContext(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Serve(ctx, silent, io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("Serve = %v", err)
	}
}

func TestBadMessagesFailAlone(t *testing.T) {
	e := start(newDisk(t, ferries))
	wantCode(t, e.call("test/panic", nil, nil), jsonrpc2.InternalError)
	wantCode(t, e.call("textDocument/hover", object{"position": "here"}, nil), jsonrpc2.InvalidParams)
	e.notify("textDocument/didOpen", []int{1})
	e.notify("$/cancelRequest", object{"id": true})
	e.notify("$/unheardOf", nil)
	e.change("models/never_opened.sql", replace(0, 0, 0, "x"))

	e.set(takings, "from trips")
	e.change(takings, replace(0, 0, 0, "select tide "), replace(9, 9, 2, "\n"))
	e.want(takings, typoFault)
}

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

// session feeds an initialized server the streams, and returns what it wrote.
func session(streams ...io.Reader) (string, error) {
	var out bytes.Buffer
	hello := strings.NewReader(frame(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`))
	err := Serve(context.Background(), io.MultiReader(hello, io.MultiReader(streams...)), &out)
	return out.String(), err
}

func frames(bodies ...string) io.Reader {
	var all strings.Builder
	for _, body := range bodies {
		all.WriteString(frame(body))
	}
	return strings.NewReader(all.String())
}

const (
	shutdownRequest = `{"jsonrpc":"2.0","id":"last","method":"shutdown"}`
	shutdownAnswer  = `"id":"last","result":null`
)

func TestCancelRequest(t *testing.T) {
	out, err := session(frames(
		`{"jsonrpc":"2.0","id":"a","method":"test/hang"}`,
		`{"jsonrpc":"2.0","id":7,"method":"test/hang"}`,
		`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":7}}`,
		`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":"a"}}`))
	must(t, err)
	if got := strings.Count(out, fmt.Sprint(protocol.CodeRequestCancelled)); got != 2 {
		t.Errorf("%d requests were cancelled, want 2:\n%s", got, out)
	}
}

func TestRequestSeesTheEditsBeforeItAndNoOthers(t *testing.T) {
	uri := newDisk(t, ferries).uri(takings)
	messages := []string{fmt.Sprintf(`{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":{"uri":%q}}}`, uri)}
	for i := range 20 {
		messages = append(messages,
			fmt.Sprintf(`{"jsonrpc":"2.0","method":"textDocument/didChange","params":{"textDocument":{"uri":%q},
				"contentChanges":[{"text":"select c%[2]d from (select 1 as c%[2]d)"}]}}`, uri, i),
			fmt.Sprintf(`{"jsonrpc":"2.0","id":"%d","method":"textDocument/hover","params":{"textDocument":{"uri":%q},
				"position":{"line":0,"character":7}}}`, i, uri))
	}
	out, err := session(frames(messages...))
	must(t, err)
	for i := range 20 {
		wantContains(t, out, fmt.Sprintf(`"id":"%[1]d","result":{"contents":{"kind":"plaintext","value":"c%[1]d INTEGER`, i))
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { return len(p), nil }

func TestOversizedMessageIsRefusedByName(t *testing.T) {
	const size = maxMessageSize + 1
	header := strings.NewReader(fmt.Sprintf("Content-Length: %d\r\n\r\n", size))
	out, err := session(header, io.LimitReader(zeros{}, size), frames(shutdownRequest))
	must(t, err)
	wantContains(t, out, "limit of 64 MB", "window/showMessage", shutdownAnswer)
}

func TestFraming(t *testing.T) {
	loose := fmt.Sprintf("content-length:%d\nContent-Type: application/vscode-jsonrpc; charset=utf-8\n\n%s", len(shutdownRequest), shutdownRequest)
	out, err := session(frames(`{"cut`, ``), strings.NewReader(loose))
	must(t, err)
	wantContains(t, out, `"id":null,"error":{"code":-32700`, shutdownAnswer)

	for input, want := range map[string]string{
		"hello\n":                      "expected a Content-Length header",
		"Content-Length: -4\r\n\r\n":   "gives no length",
		"Content-Length: 9\r\n\r\n{":   "unexpected EOF",
		strings.Repeat("x", 10_000):    "too long",
		"Content-Type: text/plain\n\n": "expected a Content-Length header",
	} {
		if _, err := session(strings.NewReader(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", input, err, want)
		}
	}
}

func TestLaterChangeCancelsWorkOnTheEarlier(t *testing.T) {
	q := newQueue()
	q.push(change{onDisk: []string{"a"}})
	q.push(change{onDisk: []string{"b"}})
	revisions, fresh := q.take(t.Context())
	if len(revisions) != 1 || len(revisions[0].change.onDisk) != 2 || fresh.Err() != nil {
		t.Fatalf("got %d revisions and %v; want both changes in one that is current", len(revisions), fresh.Err())
	}
	q.push(change{})
	if fresh.Err() == nil {
		t.Error("work on the earlier revision goes on")
	}
}
