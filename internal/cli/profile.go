package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newProfileCommand(g *globals) *cobra.Command {
	var request engine.Request
	var column string
	cmd := &cobra.Command{
		Use:   "profile MODEL",
		Short: "Count the rows, NULLs and distinct values of a model's columns",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd)
			defer stop()
			e, err := g.engine(configRequired, nil)
			if err != nil {
				return err
			}
			request.Model = args[0]
			profile, err := e.Profile(ctx, request, column)
			if err != nil {
				return err
			}
			if g.JSON() {
				return g.PrintJSON(profileJSON{headerOf("profile"), request.Model, profile.Table, profile.FellBackFrom,
					profile.Unavailable, each(profile.Columns, columnProfileOf)})
			}
			g.printProfile(profile)
			return nil
		},
	}
	cmd.Flags().Var(nonEmpty(&column, "NAME"), "column", "only this column")
	cmd.Flags().Var(nonEmpty(&request.ModelsDir, "DIR"), "models", "read models from here, not from the pipeline's directory")
	pipelineFlag(cmd, &request.Pipeline)
	return cmd
}

type profileJSON struct {
	header
	Model        string              `json:"model"`
	Table        string              `json:"profiled_table,omitempty"`
	FellBackFrom string              `json:"fell_back_from,omitempty"`
	Unavailable  string              `json:"unavailable,omitempty"`
	Columns      []columnProfileJSON `json:"columns"`
}

type columnProfileJSON struct {
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Rows     int64    `json:"rows"`
	Nulls    int64    `json:"nulls"`
	NullRate float64  `json:"null_rate"`
	Distinct int64    `json:"distinct"`
	Min      *string  `json:"min"`
	Max      *string  `json:"max"`
	Values   []string `json:"observed_values"`
	Masked   bool     `json:"masked"`
}

func columnProfileOf(c engine.ColumnProfile) columnProfileJSON {
	rate := float64(c.Nulls) / float64(max(c.Rows, 1))
	return columnProfileJSON{c.Name, c.Type, c.Rows, c.Nulls, rate, c.Distinct, c.Min, c.Max, append([]string{}, c.Values...), c.Masked}
}

func (g *globals) printProfile(p *engine.Profile) {
	if p.Unavailable != "" {
		fmt.Fprintln(g.Stdout, p.Unavailable)
		return
	}
	if p.FellBackFrom != "" {
		fmt.Fprintf(g.Stdout, "%s is not built, so this is %s, which it is made from.\n\n", visible(p.FellBackFrom), visible(p.Table))
	}
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	printTable(g.Stdout, []string{"column", "type", "rows", "nulls", "distinct"}, each(p.Columns, func(c engine.ColumnProfile) []string {
		return []string{visible(c.Name), visible(c.Type), number(c.Rows), number(c.Nulls), number(c.Distinct)}
	}))
}
