package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/compiler"
)

func newListCommand(g *globals) *cobra.Command {
	// With no subcommand it lists models, so that `rocky list -s +orders` previews a selection.
	list := listModelsCommand(g)
	list.Use, list.Short = "list", "List the project's models, pipelines, adapters or sources"
	list.AddCommand(
		listModelsCommand(g),
		listNeighboursCommand(g, "deps", "List the models that one reads", "depends_on", upstreamOf),
		listNeighboursCommand(g, "consumers", "List the models that read one", "consumers", consumersOf),
		listConfigCommand(g, "pipelines", listPipelines),
		listConfigCommand(g, "adapters", listAdapters),
		listConfigCommand(g, "sources", listSources),
	)
	return list
}

// listing is the result of a list command, as JSON fields and as a table.
type listing struct {
	fields  map[string]any
	heading []string
	rows    [][]string
	empty   string // what to say in place of a table with no rows
}

func (l listing) json(subcommand string) map[string]any {
	top := headerOf("list_" + subcommand)
	l.fields["version"], l.fields["command"] = top.Version, top.Command
	return l.fields
}

func (g *globals) printListing(subcommand string, l listing) error {
	switch {
	case g.JSON():
		return g.PrintJSON(l.json(subcommand))
	case len(l.rows) == 0:
		fmt.Fprintln(g.Stdout, visible(l.empty))
	default:
		printTable(g.Stdout, l.heading, each(l.rows, func(row []string) []string { return each(row, visible) }))
	}
	return nil
}

// loadGraph is load for a command whose answer is the graph, which must be certain.
func (g *globals) loadGraph(ctx context.Context, s scope) (*loaded, error) {
	l, err := g.load(ctx, s)
	if err != nil {
		return nil, err
	}
	return l, g.refuseUnloaded(ctx, l, nil)
}

type listedModel struct {
	Name        string   `json:"name"`
	Target      string   `json:"target"`
	Strategy    string   `json:"strategy"`
	DependsOn   []string `json:"depends_on"`
	HasContract bool     `json:"has_contract"`
}

func listModelsCommand(g *globals) *cobra.Command {
	var from scope
	cmd := &cobra.Command{
		Use:   "models",
		Short: "List the models",
		RunE: func(cmd *cobra.Command, _ []string) error {
			l, err := g.loadGraph(cmd.Context(), from)
			if err != nil {
				return err
			}
			return g.printListing("models", listModels(l))
		},
	}
	from.declare(cmd)
	selectFlags(cmd, &from.query)
	return cmd
}

func listModels(l *loaded) listing {
	var models []*compiler.Model
	for _, graph := range l.graphs {
		models = append(models, l.selected(graph)...)
	}
	listed := each(models, func(m *compiler.Model) listedModel {
		return listedModel{m.Name, m.Def.Target.String(), m.Def.Strategy.Type, append([]string{}, m.Upstream...), m.Def.ContractPath != ""}
	})
	return modelTable(models, map[string]any{"models": listed}, "No models.")
}

func modelTable(models []*compiler.Model, fields map[string]any, empty string) listing {
	return listing{fields, []string{"model", "target", "strategy", "contract", "reads"}, each(models, func(m *compiler.Model) []string {
		contract := "no"
		if m.Def.ContractPath != "" {
			contract = "yes"
		}
		return []string{m.Name, m.Def.Target.String(), m.Def.Strategy.Type, contract, strings.Join(m.Upstream, ", ")}
	}), empty}
}

type neighbours func(*compiler.Snapshot, *compiler.Model) (found []*compiler.Model, none string)

func upstreamOf(s *compiler.Snapshot, m *compiler.Model) ([]*compiler.Model, string) {
	return each(m.Upstream, s.Model), m.Name + " reads no model."
}

func consumersOf(s *compiler.Snapshot, m *compiler.Model) ([]*compiler.Model, string) {
	return s.Readers(m), "No model reads " + m.Name + "."
}

func listNeighboursCommand(g *globals, name, short, field string, find neighbours) *cobra.Command {
	var from scope
	cmd := &cobra.Command{
		Use:   name + " MODEL",
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if from.model = args[0]; from.model == "" {
				return usageErrorf("the model's name must not be empty")
			}
			l, err := g.loadGraph(cmd.Context(), from)
			if err != nil {
				return err
			}
			snapshot := l.graphs[0].Snapshot
			models, none := find(snapshot, snapshot.Model(from.model))
			names := each(models, func(m *compiler.Model) string { return m.Name })
			return g.printListing(name, modelTable(models, map[string]any{"model": from.model, field: names}, none))
		},
	}
	from.declare(cmd)
	return cmd
}
