package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"rockygo/internal/version"
)

const workerProfile = "worker"

const mcpInstructions = `Rocky compiles and runs a project of SQL models, which are files in its models directory. You edit those files yourself; every tool reads them afresh.

To change a model: learn the project with list, inspect_schema and sample_rows; see who relies on it with dependents and lineage; edit; then check with compile, test, breaking_change and plan_preview. Where propose is offered, it stores the change as a plan, which a person must approve before it can be applied.

No tool writes to the warehouse or approves a plan. A failed call gives {code, message, remediation_hint}.`

// mcpServer answers an agent's calls. It keeps nothing of the project between them.
type mcpServer struct {
	globals        *globals
	profile        string
	allowWarehouse bool
	// turn lets one call run at a time, since closing a DuckDB file drops every lock that the process has on it.
	turn chan struct{}
}

func newMCPCommand(g *globals) *cobra.Command {
	s := &mcpServer{globals: g, profile: "default", turn: make(chan struct{}, 1)}
	cmd := &cobra.Command{
		Use:         "mcp",
		Short:       "Serve an AI agent over the Model Context Protocol, on standard input and output",
		Args:        cobra.NoArgs,
		Annotations: textOnly,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("principal") && g.principal != agent {
				return usageErrorf("rocky mcp always acts as an agent; drop --principal")
			}
			g.principal, g.ConfigNamed = agent, true
			g.warnIfAwayFromProject()
			ctx, stop := interruptible(cmd)
			defer stop()
			return s.serve(ctx)
		},
	}
	cmd.Flags().Var(oneOf(&s.profile, "default", workerProfile), "profile", "the tools to offer; a worker has neither history nor propose")
	cmd.Flags().BoolVar(&s.allowWarehouse, "allow-warehouse", false, "let sample_rows query a warehouse other than DuckDB")
	return cmd
}

// warnIfAwayFromProject is for a client that starts its servers in some directory of its own.
func (g *globals) warnIfAwayFromProject() {
	project, projectErr := os.Stat(filepath.Dir(g.ConfigPath))
	here, hereErr := os.Stat(".")
	if projectErr == nil && hereErr == nil && !os.SameFile(project, here) {
		g.Log.Warn("plans and state are kept under the working directory, which is not that of " + g.ConfigPath)
	}
}

func (s *mcpServer) serve(ctx context.Context) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "rocky", Title: "Rocky", Version: version.Number}, &mcp.ServerOptions{
		Instructions: mcpInstructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	for _, t := range mcpTools() {
		if t.notForWorkers && s.profile == workerProfile {
			continue
		}
		described, input, err := t.describe()
		if err != nil {
			return err
		}
		server.AddTool(described, s.handler(ctx, t, input))
	}
	in, out, err := takeStdio()
	if err != nil {
		return err
	}
	// A signal is how a client ends a server.
	if err := server.Run(ctx, &mcp.IOTransport{Reader: in, Writer: out}); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
