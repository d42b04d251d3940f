package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/internal/project"
	"rockygo/internal/workspace"
)

func newDAGCommand(g *globals) *cobra.Command {
	var from scope
	var seeds string
	var withColumns bool
	cmd := &cobra.Command{
		Use:   "dag",
		Short: "Show the project's models, seeds and pipelines in the order that they run",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			l, layers, err := g.loadDAG(cmd.Context(), from, seeds)
			if err != nil {
				return err
			}
			out := dagJSON(layers)
			if withColumns {
				if out.dagLineage, err = columnEdges(cmd.Context(), l); err != nil {
					return err
				}
			}
			if g.JSON() {
				return g.PrintJSON(out)
			}
			g.printDAG(layers, out)
			return nil
		},
	}
	from.declare(cmd)
	cmd.Flags().Var(nonEmpty(&seeds, "DIR"), "seeds", "the seeds directory (default: seeds/ beside rocky.toml)")
	cmd.Flags().BoolVar(&withColumns, "column-lineage", false, "also list the columns that each column is made from")
	return cmd
}

func (g *globals) loadDAG(ctx context.Context, from scope, seedsDir string) (l *loaded, layers [][]*workspace.Node, err error) {
	opts, err := g.options(from)
	if err != nil {
		return nil, nil, err
	}
	transforms := func(p *project.Pipeline) bool { return p.Type == project.TransformationPipeline }
	if c := opts.Config; c != nil && from.models != "" {
		if first := slices.IndexFunc(c.Pipelines, transforms); slices.ContainsFunc(c.Pipelines[first+1:], transforms) {
			return nil, nil, errors.New("--models cannot stand for the directories of several transformation pipelines; leave it out")
		}
	}
	seeds, err := project.ListSeeds(cmp.Or(seedsDir, filepath.Join(filepath.Dir(opts.ConfigPath), "seeds")))
	if err != nil && (seedsDir != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, nil, fmt.Errorf("cannot read the seeds: %w", err)
	}
	// A project may be all replication, and have no models directory.
	l = &loaded{}
	all, missing := workspace.LoadEach(opts)
	if missing == nil {
		if l, err = g.link(ctx, from, all); err != nil {
			return nil, nil, err
		}
	} else if !errors.Is(missing, workspace.ErrNoModels) || from.models != "" {
		return nil, nil, missing
	}
	if err := g.refuseUnloaded(ctx, l, nil); err != nil {
		return nil, nil, err
	}
	if layers, err = workspace.DAG(opts.Config, l.graphs, seeds); len(layers) == 0 {
		err = cmp.Or(err, missing)
	}
	return l, layers, err
}

type dagOutput struct {
	header
	SchemaVersion string     `json:"schema_version"`
	Nodes         []dagNode  `json:"nodes"`
	Edges         []dagEdge  `json:"edges"`
	Layers        [][]string `json:"execution_layers"`
	Summary       dagSummary `json:"summary"`
	dagLineage
}

type dagNode struct {
	ID        string             `json:"id"`
	Kind      string             `json:"kind"`
	Label     string             `json:"label"`
	Pipeline  string             `json:"pipeline,omitempty"`
	Target    *project.Target    `json:"target,omitempty"`
	Strategy  *project.Strategy  `json:"strategy,omitempty"`
	Freshness *project.Freshness `json:"freshness,omitempty"`
	Partition *partitionShape    `json:"partition_shape,omitempty"`
	DependsOn []string           `json:"depends_on"`
}

type partitionShape struct {
	Granularity    string `json:"granularity"`
	FirstPartition string `json:"first_partition,omitempty"`
}

type dagEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
	Type string `json:"edge_type"`
}

type dagSummary struct {
	Nodes  int            `json:"total_nodes"`
	Edges  int            `json:"total_edges"`
	Layers int            `json:"execution_layers"`
	ByKind map[string]int `json:"counts_by_kind"`
}

func dagJSON(layers [][]*workspace.Node) *dagOutput {
	ids := func(nodes []*workspace.Node) []string { return each(nodes, (*workspace.Node).ID) }
	nodes := slices.Concat(layers...)
	out := &dagOutput{header: headerOf("dag"), SchemaVersion: "1", Nodes: each(nodes, dagNodeOf), Edges: []dagEdge{}, Layers: each(layers, ids)}
	byKind := map[string]int{}
	for _, n := range nodes {
		byKind[n.Kind]++
		kind := "data_dependency"
		if n.Kind == project.QualityPipeline {
			kind = "check_dependency"
		}
		for _, need := range n.Needs {
			out.Edges = append(out.Edges, dagEdge{need.ID(), n.ID(), kind})
		}
	}
	out.Summary = dagSummary{len(nodes), len(out.Edges), len(layers), byKind}
	return out
}

func dagNodeOf(n *workspace.Node) dagNode {
	out := dagNode{ID: n.ID(), Kind: n.Kind, Label: n.Name, Target: n.Target, DependsOn: each(n.Needs, (*workspace.Node).ID)}
	if n.Pipeline != nil {
		out.Pipeline = n.Pipeline.Name
	}
	if n.Model != nil {
		def := n.Model.Def
		out.Strategy, out.Freshness = &def.Strategy, def.Freshness
		if kind := def.Strategy.Type; kind == project.TimeInterval || kind == project.Microbatch {
			out.Partition = &partitionShape{def.Strategy.Keys.Granularity, def.Strategy.Keys.FirstPartition}
		}
	}
	return out
}

func (g *globals) printDAG(layers [][]*workspace.Node, out *dagOutput) {
	// Most nodes are models, so only the others say what they are.
	label := func(n *workspace.Node) string {
		if n.Model != nil {
			return visible(n.Name)
		}
		return visible(n.ID())
	}
	var rows [][]string
	for depth, layer := range layers {
		for i, n := range layer {
			row := []string{"", label(n), n.Kind, strings.Join(each(n.Needs, label), ", ")}
			if i == 0 {
				row[0] = strconv.Itoa(depth + 1)
			}
			if n.Model != nil {
				row[2] = n.Model.Def.Strategy.Type
			}
			rows = append(rows, row)
		}
	}
	if rows != nil {
		printTable(g.Stdout, []string{"layer", "node", "kind", "after"}, rows)
		fmt.Fprintln(g.Stdout)
	}
	g.printColumnEdges(out.dagLineage)
	fmt.Fprintf(g.Stdout, "%s and %s in %s.\n", counted(out.Summary.Nodes, "node"), counted(out.Summary.Edges, "edge"), counted(len(layers), "layer"))
}
