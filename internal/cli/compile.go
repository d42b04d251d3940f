package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rockygo/compiler"
	"rockygo/internal/project"
	"rockygo/internal/workspace"
)

type compileFlags struct {
	pipeline, models, model string
	vars                    bindings
	columns, strictSources  bool
}

func newCompileCommand(g *globals) *cobra.Command {
	var flags compileFlags
	cmd := &cobra.Command{
		Use:   "compile",
		Short: "Check the models, with no warehouse connection",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := compileProject(cmd.Context(), g, flags)
			if err != nil {
				return err
			}
			if !g.JSON() {
				report.print(g, flags.columns)
			} else if err := g.PrintJSON(report.json(flags.columns)); err != nil {
				return err
			}
			if report.count(compiler.Error) > 0 {
				return exitFailure
			}
			return nil
		},
	}
	cmd.Flags().Var(nonEmpty(&flags.pipeline, "NAME"), "pipeline", "compile this pipeline's models, for its warehouse")
	cmd.Flags().Var(nonEmpty(&flags.models, "DIR"), "models", "the models directory")
	cmd.Flags().Var(nonEmpty(&flags.model, "NAME"), "model", "report on this model alone")
	cmd.Flags().Var(&flags.vars, "var", "bind an @var marker; may be repeated")
	cmd.Flags().BoolVar(&flags.columns, "columns", false, "list each model's columns with their types")
	cmd.Flags().BoolVar(&flags.strictSources, "strict-sources", false, "trust every source schema, so that a missing column is an error")
	return cmd
}

// compileReport is what compile found in the selected models.
type compileReport struct {
	models      []*compiler.Model
	results     []*compiler.Result
	diagnostics []compiler.Diagnostic
	layers      int
	// The phases, in order: reading files, parsing and linking, checking.
	load, graph, check time.Duration
}

func compileProject(ctx context.Context, g *globals, flags compileFlags) (*compileReport, error) {
	opts, err := g.WorkspaceOptions()
	if err != nil {
		return nil, err
	}
	opts.ConfigOptional = !g.ConfigNamed
	opts.Pipeline, opts.ModelsDir, opts.Vars, opts.StrictSources = flags.pipeline, flags.models, flags.vars, flags.strictSources

	start := time.Now()
	graphs, err := workspace.LoadEach(opts)
	if err != nil {
		return nil, err
	}
	for _, warning := range graphs[0].Warnings {
		g.Log.Warn(warning)
	}
	report := &compileReport{load: time.Since(start)}
	for _, graph := range workspace.Holding(graphs, flags.model) {
		if err := report.add(ctx, graph, flags.model); err != nil {
			return nil, err
		}
	}
	if len(report.models) == 0 {
		g.Log.Warn("there are no models in " + graphs[0].Pattern())
	}
	return report, nil
}

// add compiles one graph. It reports on the selected models, or on the one
// named, and on whatever fails the whole graph's load.
func (r *compileReport) add(ctx context.Context, graph *workspace.Workspace, only string) error {
	start := time.Now()
	snapshot := compiler.New(graph.Inputs())
	linked := time.Now()
	if only != "" {
		if _, err := graph.Find(snapshot, only); err != nil {
			return err
		}
	}
	diagnostics, err := snapshot.Diagnostics(ctx)
	if err != nil {
		return err
	}
	results, err := snapshot.Check(ctx)
	if err != nil {
		return err
	}
	r.graph, r.check = r.graph+linked.Sub(start), r.check+time.Since(linked)

	selected := map[string]bool{"": only == ""}
	for i, m := range snapshot.Models() {
		if graph.Selects(m.Def) && (only == "" || m.Name == only) {
			selected[m.Name] = true
			r.models, r.results = append(r.models, m), append(r.results, results[i])
		}
	}
	for _, d := range diagnostics {
		if selected[d.Model] || d.Code.FailsLoad() {
			r.diagnostics = append(r.diagnostics, d)
		}
	}
	layers := slices.DeleteFunc(snapshot.Layers(), func(layer []string) bool {
		return !slices.ContainsFunc(layer, func(name string) bool { return selected[name] })
	})
	r.layers = max(r.layers, len(layers))
	return nil
}

func (r *compileReport) count(severity compiler.Severity) (n int) {
	for _, d := range r.diagnostics {
		if d.Severity == severity {
			n++
		}
	}
	return n
}

func (r *compileReport) print(g *globals, withColumns bool) {
	if withColumns {
		for i, model := range r.models {
			printColumns(g, model, r.results[i].Columns())
		}
	}
	g.printDiagnostics(g.Stdout, r.diagnostics)
	colors := g.palette(g.Stdout)
	verdict := []string{colors.paint(green, "no errors")}
	if n := r.count(compiler.Error); n > 0 {
		verdict[0] = colors.paint(red, counted(n, "error"))
	}
	if n := r.count(compiler.Warning); n > 0 {
		verdict = append(verdict, colors.paint(yellow, counted(n, "warning")))
	}
	fmt.Fprintf(g.Stdout, "Compiled %s in %s (%s): %s\n",
		counted(len(r.models), "model"), counted(r.layers, "layer"), brief(r.load+r.graph+r.check), strings.Join(verdict, ", "))
}

func printColumns(g *globals, model *compiler.Model, columns []compiler.Column) {
	fmt.Fprintf(g.Stdout, "%s (%s)\n", g.palette(g.Stdout).paint(bold, visible(model.Name)), visible(model.Def.Target.String()))
	if columns == nil {
		fmt.Fprint(g.Stdout, "The columns are not known.\n\n")
		return
	}
	printTable(g.Stdout, []string{"column", "type", "nullable"}, each(columns, func(c compiler.Column) []string {
		row := []string{visible(c.Name), visible(c.Type), "no"}
		if c.Type == "" {
			row[1] = "unknown"
		}
		if c.Nullable {
			row[2] = "yes"
		}
		return row
	}))
	fmt.Fprintln(g.Stdout)
}

type compileJSON struct {
	header
	Models          int              `json:"models"`
	ExecutionLayers int              `json:"execution_layers"`
	Diagnostics     []diagnosticJSON `json:"diagnostics"`
	HasErrors       bool             `json:"has_errors"`
	Timings         timingsJSON      `json:"compile_timings"`
	Details         []modelJSON      `json:"models_detail"`
}

// timingsJSON has a field for each phase that clients read. Joins are checked
// with everything else and contracts are not checked, so those two are 0.
type timingsJSON struct {
	Load      int64 `json:"project_load_ms"`
	Graph     int64 `json:"semantic_graph_ms"`
	Check     int64 `json:"typecheck_ms"`
	JoinKeys  int64 `json:"typecheck_join_keys_ms"`
	Contracts int64 `json:"contracts_ms"`
	Total     int64 `json:"total_ms"`
}

type modelJSON struct {
	Name      string             `json:"name"`
	Strategy  project.Strategy   `json:"strategy"`
	Target    project.Target     `json:"target"`
	DependsOn []string           `json:"depends_on,omitempty"`
	Freshness *project.Freshness `json:"freshness,omitempty"`
	Tags      map[string]string  `json:"tags,omitempty"`
	// Columns is absent without --columns, and null if the list is unknown.
	Columns *[]columnJSON `json:"columns,omitempty"`
}

type columnJSON struct {
	Name     string  `json:"name"`
	Type     *string `json:"type"`
	Nullable bool    `json:"nullable"`
}

func (r *compileReport) json(withColumns bool) compileJSON {
	out := compileJSON{
		header: headerOf("compile"), Models: len(r.models), ExecutionLayers: r.layers,
		Diagnostics: diagnosticsJSON(r.diagnostics), HasErrors: r.count(compiler.Error) > 0,
		Timings: timingsJSON{
			Load: r.load.Milliseconds(), Graph: r.graph.Milliseconds(), Check: r.check.Milliseconds(),
			Total: (r.load + r.graph + r.check).Milliseconds(),
		},
		Details: make([]modelJSON, len(r.models)),
	}
	for i, m := range r.models {
		out.Details[i] = modelJSON{m.Name, m.Def.Strategy, m.Def.Target, m.Upstream, m.Def.Freshness, m.Def.Tags, nil}
		if withColumns {
			out.Details[i].Columns = new(columnsJSON(r.results[i].Columns()))
		}
	}
	return out
}

func columnsJSON(columns []compiler.Column) []columnJSON {
	if columns == nil {
		return nil
	}
	return each(columns, func(c compiler.Column) columnJSON {
		column := columnJSON{Name: c.Name, Nullable: c.Nullable}
		if c.Type != "" {
			column.Type = &c.Type
		}
		return column
	})
}
