package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

// mcpClient is the SDK's own client, connected to a rocky mcp that it started.
type mcpClient struct {
	session *mcp.ClientSession
	outputs map[string]*jsonschema.Resolved
}

// scriptMCP is an agent in a script.
//
//	mcp start ARG...      start rocky mcp, after ending any earlier one; its tools become stdout
//	mcp TOOL [ARGUMENTS]  call a tool, which must succeed, or with ! fail
//
// A call's result becomes stdout and its warnings stderr. It must fit the tool's output schema.
func scriptMCP(ts *testscript.TestScript, negated bool, args []string) {
	client := ts.Value(mcpClientKey{}).(*mcpClient)
	switch {
	case len(args) > 0 && args[0] == "start" && !negated:
		client.start(ts, args[1:])
	case len(args) == 1:
		client.call(ts, negated, args[0], "{}")
	case len(args) == 2:
		client.call(ts, negated, args[0], args[1])
	default:
		ts.Fatalf("usage: mcp start ARG... | mcp TOOL [ARGUMENTS]")
	}
}

type mcpClientKey struct{}

func (c *mcpClient) start(ts *testscript.TestScript, args []string) {
	if c.session != nil {
		ts.Check(c.session.Close()) // which fails unless the server exits 0
	}
	cmd := exec.Command("rocky", append([]string{"mcp"}, args...)...)
	cmd.Dir = ts.MkAbs(".")
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "GOCOVERDIR", "ROCKY_PRINCIPAL", "API_SECRET"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "script"}, nil).Connect(context.Background(), &mcp.CommandTransport{Command: cmd}, nil)
	ts.Check(err)
	ts.Defer(func() { session.Close() })
	listed, err := session.ListTools(context.Background(), nil)
	ts.Check(err)
	c.session, c.outputs = session, map[string]*jsonschema.Resolved{}
	for _, tool := range listed.Tools {
		var schema jsonschema.Schema
		recode(ts, tool.OutputSchema, &schema)
		c.outputs[tool.Name], err = schema.Resolve(nil)
		ts.Check(err)
	}
	ts.Check(json.NewEncoder(ts.Stdout()).Encode(listed.Tools))
}

func (c *mcpClient) call(ts *testscript.TestScript, wantFailure bool, name, arguments string) {
	result, err := c.session.CallTool(context.Background(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	if wantFailure && c.outputs[name] == nil && err != nil {
		fmt.Fprintln(ts.Stderr(), err)
		return
	}
	ts.Check(err)
	texts := each(result.Content, func(content mcp.Content) string { return content.(*mcp.TextContent).Text })
	fmt.Fprintln(ts.Stdout(), texts[0])
	fmt.Fprint(ts.Stderr(), strings.Join(texts[1:], "\n"))
	if result.IsError != wantFailure {
		ts.Fatalf("isError is %t", result.IsError)
	}
	var fromText, structured any
	ts.Check(json.Unmarshal([]byte(texts[0]), &fromText))
	recode(ts, result.StructuredContent, &structured)
	if !reflect.DeepEqual(fromText, structured) {
		ts.Fatalf("the structured content differs from the text: %v", structured)
	}
	ts.Check(c.outputs[name].Validate(structured))
}

func recode(ts *testscript.TestScript, from, to any) {
	encoded, err := json.Marshal(from)
	ts.Check(err)
	ts.Check(json.Unmarshal(encoded, to))
}
