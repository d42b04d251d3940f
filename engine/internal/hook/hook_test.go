package hook

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"rockygo/internal/project"
)

// fixture is a Set, what it has logged, and what its server has received.
type fixture struct {
	*Set
	mu       sync.Mutex
	logged   string
	requests []request
}

type request struct {
	*http.Request
	body string
}

// load reads a config in which SERVER stands for a server that answers as the handler does, or else with 200.
func load(t *testing.T, handler http.HandlerFunc, config string) *fixture {
	t.Helper()
	f := &fixture{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		f.mu.Lock()
		f.requests = append(f.requests, request{r, string(body)})
		f.mu.Unlock()
		if handler != nil {
			handler(w, r)
		}
	}))
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "rocky.toml")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(config, "SERVER", server.URL)), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := project.LoadConfig(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	f.Set = New(loaded, func(level slog.Level, message string) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.logged += fmt.Sprintln(level, strings.TrimPrefix(message, path))
	})
	return f
}

func (f *fixture) received() []request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.requests
}

// fail fires on_model_error, which must not abort.
func (f *fixture) fail(t *testing.T, message string) {
	t.Helper()
	if err := f.Fire(t.Context(), modelError(message)); err != nil {
		t.Fatal(err)
	}
}

func modelError(message string) Event {
	return Event{Kind: ModelError, RunID: "run-1", Pipeline: "shop", Model: "orders", Error: message}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestCommandsFireFirstAndAnAbortEndsTheEvent(t *testing.T) {
	f := load(t, nil, `
[hook.webhooks.on_model_error]
url = "SERVER"
[[hook.on_model_error]]
command = "echo one; exit 1"
[[hook.on_model_error]]
command = "echo two; exit 2"
on_failure = "ignore"
[[hook.on_model_error]]
command = "echo three >&2; exit 3"
on_failure = "abort"`)
	err := f.Fire(t.Context(), modelError("x"))
	contains(t, fmt.Sprint(err), "rocky.toml:9:", "exit status 3\nthree")
	contains(t, f.logged, "WARN :4:", "exit status 1\none")
	lacks(t, f.logged, "two", "three")
	if n := len(f.received()); n != 0 {
		t.Errorf("the webhook got %d requests after the abort", n)
	}
}

func TestCancellingIsNoFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	f := load(t, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() },
		`hook.webhooks.on_model_error = { url = "SERVER", on_failure = "abort", retry_count = 5 }`)
	if err := f.Fire(ctx, modelError("x")); err != nil || f.logged != "" || len(f.received()) != 1 {
		t.Errorf("error %v, %d requests, logged %q", err, len(f.received()), f.logged)
	}
}

func TestACommandNeedNotReadAndMayPrintMuch(t *testing.T) {
	f := load(t, nil, `hook.on_model_error = { command = "yes some line | head -n 100000; echo last", on_failure = "abort" }`)
	f.fail(t, strings.Repeat("x", 1<<20))
	if contains(t, f.logged, "printed:\n...\nsome line\n", "last"); len(f.logged) > 2*tailBytes {
		t.Errorf("%d bytes were logged", len(f.logged))
	}
}

func TestEveryEventHasAnExample(t *testing.T) {
	bare := 0
	for _, key := range project.HookEvents() {
		if e := Example(KindOf(key), "shop"); e.Metadata == nil && e.Model+e.Table+e.Error == "" {
			bare++
		}
	}
	if bare != 2 {
		t.Errorf("%d events have no fields of their own; only pipeline_start and state_synced should", bare)
	}
}
