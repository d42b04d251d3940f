package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"rockygo/compiler"
	"rockygo/internal/parallel"
)

// dagLineage is what --column-lineage adds to the graph.
type dagLineage struct {
	ColumnEdges *[]dagColumnEdge `json:"column_lineage,omitempty"`
	// Unavailable names the models whose edges may be missing.
	Unavailable string `json:"column_lineage_unavailable,omitempty"`
}

type dagColumnEdge struct {
	Source    dagColumn `json:"source"`
	Target    dagColumn `json:"target"`
	Transform string    `json:"transform"`
}

type dagColumn struct {
	Model  string `json:"model"`
	Column string `json:"column"`
}

func (c dagColumn) String() string { return visible(c.Model + "." + c.Column) }

// columnEdges lists the columns that each model's columns take their values from.
func columnEdges(ctx context.Context, l *loaded) (dagLineage, error) {
	edges, partial := []dagColumnEdge{}, []string(nil)
	for _, graph := range l.graphs {
		models := graph.Snapshot.Models()
		traced, errs := make([]*compiler.Lineage, len(models)), make([]error, len(models))
		parallel.For(len(models), func(i int) { traced[i], errs[i] = graph.Snapshot.Lineage(ctx, models[i]) })
		if err := cmp.Or(errs...); err != nil {
			return dagLineage{}, err
		}
		for i, m := range models {
			if traced[i].Partial {
				partial = append(partial, m.Name)
			}
			for _, column := range traced[i].Columns {
				for _, from := range column.From {
					if from.Role == compiler.ValueRole {
						edges = append(edges, dagColumnEdge{dagColumn{from.Table, from.Column}, dagColumn{m.Name, column.Name}, from.Transform})
					}
				}
			}
		}
	}
	found := dagLineage{ColumnEdges: &edges}
	if partial != nil {
		found.Unavailable = "these models do not compile, or were not followed in full: " + strings.Join(partial, ", ")
	}
	return found, nil
}

func (g *globals) printColumnEdges(found dagLineage) {
	if found.ColumnEdges != nil && len(*found.ColumnEdges) > 0 {
		printTable(g.Stdout, []string{"column", "from", "by"}, each(*found.ColumnEdges, func(e dagColumnEdge) []string {
			return []string{e.Target.String(), e.Source.String(), e.Transform}
		}))
		fmt.Fprintln(g.Stdout)
	}
	if found.Unavailable != "" {
		g.Log.Warn(visible(found.Unavailable))
	}
}
