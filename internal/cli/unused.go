package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/compiler"
)

type unusedColumnJSON struct {
	Model      string   `json:"model"`
	Column     string   `json:"column"`
	Type       string   `json:"type,omitempty"`
	ExcludedBy []string `json:"excluded_by,omitempty"`
}

// undecidedJSON is a model whose unused columns cannot be told, and the model whose query is the cause.
type undecidedJSON struct {
	Model   string `json:"model"`
	Because string `json:"because"`
}

type unusedReport struct {
	header
	Unused    []unusedColumnJSON `json:"unused"`
	Undecided []undecidedJSON    `json:"undecided"`
}

func newUnusedCommand(g *globals) *cobra.Command {
	var from scope
	cmd := &cobra.Command{
		Use:   "unused",
		Short: "List the columns that none of a model's readers reads",
		RunE: func(cmd *cobra.Command, _ []string) error {
			l, err := g.loadGraph(cmd.Context(), from)
			if err != nil {
				return err
			}
			report := unusedReport{headerOf("unused"), []unusedColumnJSON{}, []undecidedJSON{}}
			for _, graph := range l.graphs {
				found, err := graph.Snapshot.Unused(cmd.Context(), l.selected(graph))
				if err != nil {
					return err
				}
				report.add(found)
			}
			if g.JSON() {
				return g.PrintJSON(report)
			}
			g.printUnused(report)
			return nil
		},
	}
	from.declare(cmd)
	selectFlags(cmd, &from.query)
	return cmd
}

func (r *unusedReport) add(found []compiler.Unused) {
	for _, unused := range found {
		if unused.Doubt != nil {
			r.Undecided = append(r.Undecided, undecidedJSON{unused.Model.Name, unused.Doubt.Name})
		}
		for _, column := range unused.Columns {
			r.Unused = append(r.Unused, unusedColumnJSON{unused.Model.Name, column.Name, column.Type, column.ExcludedBy})
		}
	}
}

func (g *globals) printUnused(r unusedReport) {
	for _, doubt := range r.Undecided {
		g.Log.Warn(doubt.Model + " is passed over: the query of " + doubt.Because + " is broken or cannot be followed")
	}
	if len(r.Unused) == 0 {
		fmt.Fprintln(g.Stdout, "No unused columns.")
		return
	}
	printTable(g.Stdout, []string{"model", "column", "type", "named in EXCLUDE by"}, each(r.Unused, func(c unusedColumnJSON) []string {
		return each([]string{c.Model, c.Column, c.Type, strings.Join(c.ExcludedBy, ", ")}, visible)
	}))
}
