package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptListen keeps a line for each request: its method, its path and its body.
func scriptListen(ts *testscript.TestScript, negated bool, args []string) {
	log, err := os.OpenFile(ts.MkAbs(onlyArgument(ts, negated, args)), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	ts.Check(err)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(log, "%s %s %s\n", r.Method, r.URL.Path, body)
	}))
	ts.Defer(func() { server.Close(); log.Close() })
	ts.Setenv("PORT", server.URL[strings.LastIndexByte(server.URL, ':')+1:])
}
