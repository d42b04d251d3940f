package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newEstimateCommand(g *globals) *cobra.Command {
	var request engine.Request
	var verbose bool
	cmd := &cobra.Command{
		Use:   "estimate",
		Short: "Ask the warehouse what the models would cost, without running them",
		RunE: func(cmd *cobra.Command, _ []string) error {
			e, err := g.engine(configRequired, nil)
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			costs, err := e.Estimate(ctx, request)
			if err != nil {
				return g.explainRefusal(err, "nothing was estimated")
			}
			if g.JSON() {
				return g.PrintJSON(estimateJSON(costs))
			}
			g.printEstimates(costs, verbose)
			return nil
		},
	}
	cmd.Flags().Var(nonEmpty(&request.Pipeline, "NAME"), "pipeline", "only this pipeline's models")
	modelFlags(cmd, &request)
	varFlag(cmd, &request)
	cmd.Flags().BoolVar(&verbose, "verbose", false, "show each model's query plan, which JSON always holds")
	return cmd
}

const nothingToEstimate = "There are no models to estimate."

type estimateOutput struct {
	header
	Estimates   []modelEstimate `json:"estimates"`
	TotalModels int             `json:"total_models"`
	TotalUSD    *float64        `json:"total_estimated_cost_usd,omitempty"`
	Message     string          `json:"message,omitempty"`
}

type modelEstimate struct {
	Model string `json:"model_name"`
	costFigures
	Explain string `json:"raw_explain"`
}

// costFigures is what estimate and a plan's preview both say of a model.
type costFigures struct {
	Source engine.CostSource `json:"source"`
	Rows   *int64            `json:"estimated_rows,omitempty"`
	Bytes  *int64            `json:"estimated_bytes_scanned,omitempty"`
	USD    *float64          `json:"estimated_cost_usd,omitempty"`
	Note   string            `json:"note,omitempty"`
}

func figuresOf(m engine.ModelCost) costFigures {
	return costFigures{m.Source, m.Rows, m.Bytes, m.USD, m.Note}
}

func estimateJSON(costs engine.Costs) estimateOutput {
	out := estimateOutput{header: headerOf("estimate"), TotalModels: len(costs), TotalUSD: costs.USD()}
	out.Estimates = each(costs, func(m engine.ModelCost) modelEstimate { return modelEstimate{m.Model, figuresOf(m), m.Explain} })
	if len(costs) == 0 {
		out.TotalUSD, out.Message = nil, nothingToEstimate
	}
	return out
}

func (g *globals) printEstimates(costs engine.Costs, verbose bool) {
	if len(costs) == 0 {
		fmt.Fprintln(g.Stdout, nothingToEstimate)
		return
	}
	printTable(g.Stdout, []string{"model", "rows", "bytes scanned", "cost", "source"}, each(costs, func(m engine.ModelCost) []string {
		return []string{visible(m.Model), rowCount(m.Rows), rowCount(m.Bytes), dollars(m.USD), string(m.Source)}
	}))
	for _, m := range costs {
		switch {
		case m.Note != "":
			fmt.Fprintf(g.Stdout, "\n%s has the heuristic estimate, as %s\n", visible(m.Model), visible(m.Note))
		case verbose:
			fmt.Fprintf(g.Stdout, "\n%s\n%s\n", visible(m.Model), indentedLines(strings.Trim(m.Explain, "\n")))
		}
	}
	fmt.Fprintf(g.Stdout, "\nEstimated cost of %s: %s\n", counted(len(costs), "model"), dollars(costs.USD()))
}

// dollars shows cents, or two digits of an amount that would round to none.
func dollars(usd *float64) string {
	if usd == nil {
		return "unknown"
	}
	if *usd == 0 || *usd >= 0.01 {
		return fmt.Sprintf("$%.2f", *usd)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(*usd, 'g', 2, 64), 64) // it reads what it wrote
	return "$" + strconv.FormatFloat(rounded, 'f', -1, 64)
}
