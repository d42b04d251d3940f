package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newBackfillCommand(g *globals) *cobra.Command {
	var request engine.BackfillRequest
	var fromLastRun bool
	cmd := &cobra.Command{
		Use:   "backfill {--model NAME... | --from-last-run}",
		Short: "Plan to build some models again, with all that reads them",
		Long:  "Store a plan that builds some models again, with all that reads them. It always needs a review.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if fromLastRun == (request.Models != nil) || slices.Contains(request.Models, "") {
				return usageErrorf("give either --model NAME or --from-last-run")
			}
			e, err := g.engine(configRequired, nil)
			if err != nil {
				return err
			}
			b, err := e.Backfill(cmd.Context(), request)
			if err != nil {
				return g.explainRefusal(err, "no plan was written")
			}
			return g.printBackfill(backfillJSON(b, request))
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&request.Models, "model", nil, "start from the model of this `NAME`; repeat for more")
	flags.BoolVar(&fromLastRun, "from-last-run", false, "start from the models that the last run failed")
	flags.BoolVar(&request.NoDownstream, "no-downstream", false, "leave out the models that read them")
	flags.Var(nonEmpty(&request.ModelsDir, "DIR"), "models", "where the models are")
	rangeFlags(cmd, &request.From, &request.To)
	return cmd
}

type backfillOutput struct {
	header
	PlanID         string          `json:"plan_id"`
	Trigger        string          `json:"trigger"`
	Seeds          []string        `json:"seed_models"`
	Models         []string        `json:"models"`
	Layers         [][]string      `json:"execution_layers"`
	Partitions     *partitionScope `json:"partition_scope,omitempty"`
	Cost           backfillCost    `json:"cost_estimate"`
	RequiresReview bool            `json:"requires_review"`
	ReviewCommand  string          `json:"review_command"`
	ApplyCommand   string          `json:"apply_command"`
	Message        string          `json:"message"`
	Warnings       []string        `json:"warnings,omitempty"`
}

type partitionScope struct {
	From   string   `json:"from,omitempty"`
	To     string   `json:"to,omitempty"`
	Models []string `json:"models"`
}

type backfillCost struct {
	IsEstimate bool        `json:"is_estimate"`
	Basis      string      `json:"basis"`
	TotalUSD   *float64    `json:"total_cost_usd"` // nil unless every model has a cost
	PerModel   []pastBuild `json:"per_model"`
}

type pastBuild struct {
	Model      string   `json:"model_name"`
	RunID      string   `json:"source_run_id,omitempty"`
	DurationMS *int64   `json:"duration_ms,omitempty"`
	CostUSD    *float64 `json:"cost_usd,omitempty"`
}

func backfillJSON(b *engine.Backfill, request engine.BackfillRequest) backfillOutput {
	out := backfillOutput{
		header: headerOf("backfill"), PlanID: b.ID, Trigger: "manual", Seeds: b.Seeds, Models: slices.Concat(b.Layers...), Layers: b.Layers,
		RequiresReview: true, ReviewCommand: "rocky review " + b.ID + " --approve", ApplyCommand: "rocky apply " + b.ID, Warnings: b.Warnings,
		Cost: backfillCost{IsEstimate: true, Basis: "each model's last successful build", TotalUSD: new(0.0)},
	}
	out.Message = fmt.Sprintf("The plan builds %s again, once it has been reviewed.", counted(len(out.Models), "model"))
	if request.Models == nil {
		out.Trigger = "last_run_failure"
	}
	if request.From != "" || b.Partitioned != nil {
		out.Partitions = &partitionScope{request.From, request.To, append([]string{}, b.Partitioned...)}
	}
	for _, name := range out.Models {
		past, built := b.Previous[name]
		entry := pastBuild{Model: name, RunID: past.RunID, CostUSD: past.CostUSD}
		if built {
			entry.DurationMS = new(past.Duration.Milliseconds())
		}
		if out.Cost.PerModel = append(out.Cost.PerModel, entry); past.CostUSD == nil {
			out.Cost.TotalUSD = nil
		} else if out.Cost.TotalUSD != nil {
			*out.Cost.TotalUSD += *past.CostUSD
		}
	}
	return out
}

func (g *globals) printBackfill(out backfillOutput) error {
	if g.JSON() {
		return g.PrintJSON(out)
	}
	for _, warning := range out.Warnings {
		g.Log.Warn(warning)
	}
	fmt.Fprintln(g.Stdout, out.Message)
	for i, layer := range out.Layers {
		fmt.Fprintf(g.Stdout, "  %d. %s\n", i+1, visible(strings.Join(layer, ", ")))
	}
	_, err := fmt.Fprintf(g.Stdout, "\nApprove it with:   %s\nCarry it out with: %s\n", out.ReviewCommand, out.ApplyCommand)
	return err
}
