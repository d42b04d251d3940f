package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"rockygo/engine"
	"rockygo/internal/project"
	"rockygo/internal/scaffold"
	"rockygo/internal/store"
	"rockygo/internal/workspace"
)

func newPlaygroundCommand(g *globals) *cobra.Command {
	names := each(scaffold.Playgrounds, func(p scaffold.Playground) string { return p.Name })
	name := names[0]
	cmd := &cobra.Command{
		Use:         "playground [path]",
		Short:       "Create a sample project with data, ready to run",
		Args:        cobra.MaximumNArgs(1),
		Annotations: textOnly,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, "rocky-playground")[0]
			switch {
			case g.ConfigNamed:
				return usageErrorf("playground always writes rocky.toml; name the directory instead of passing --config")
			case dir == "":
				return usageErrorf("the path is empty")
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			sample := scaffold.Playgrounds[slices.Index(names, name)]
			if err := sample.Write(dir); err != nil {
				return err
			}
			if err := g.seedPlayground(ctx, dir); err != nil {
				return fmt.Errorf("%s was made, but its data was not loaded; run rocky seed --script there: %w", dir, err)
			}
			fmt.Fprintf(g.Stdout, "Created %s: %s.\n\nTry:\n  cd %s\n", visible(dir), sample.Summary, visible(shellPath(dir)))
			for _, step := range sample.Tour {
				fmt.Fprintln(g.Stdout, " ", step)
			}
			return nil
		},
	}
	cmd.Flags().Var(oneOf(&name, names...), "template", "which sample project")
	return cmd
}

// seedPlayground loads the sample data, so that the first run has sources to read.
func (g *globals) seedPlayground(ctx context.Context, dir string) error {
	// A DuckDB path is relative to the working directory.
	if err := os.Chdir(dir); err != nil {
		return err
	}
	state, err := store.Locate(".", "", "")
	if err != nil {
		return err
	}
	e, err := engine.New(engine.Options{
		Project: workspace.Options{ConfigPath: project.ConfigName, State: state}, Principal: g.principal, Log: g.Log,
	})
	if err == nil {
		_, err = e.SeedScript(ctx, "")
	}
	return err
}
