package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func costEstimateFlag(cmd *cobra.Command, source *engine.CostSource) {
	cmd.Flags().Var(oneOf((*string)(source), string(engine.HeuristicCost), string(engine.AdapterCost)),
		"cost-estimate", "guess the cost offline, or ask the warehouse with EXPLAIN (default: heuristic)")
}

type costPreviewOutput struct {
	IsEstimate  bool              `json:"is_estimate"`
	Source      engine.CostSource `json:"source"`
	Rebuilt     int               `json:"models_to_rebuild"`
	Bytes       *int64            `json:"estimated_bytes_scanned,omitempty"`
	USD         *float64          `json:"estimated_cost_usd,omitempty"`
	PreviousUSD *float64          `json:"previous_cost_usd,omitempty"`
	DeltaUSD    *float64          `json:"cost_delta_usd,omitempty"`
	Models      []modelCostJSON   `json:"models"`
	Notes       []string          `json:"notes"`
}

type modelCostJSON struct {
	Model string `json:"model"`
	costFigures
	Confidence  string   `json:"confidence,omitempty"`
	PreviousUSD *float64 `json:"previous_cost_usd,omitempty"`
}

func costPreviewJSON(p *engine.CostPreview) *costPreviewOutput {
	if p == nil {
		return nil
	}
	return &costPreviewOutput{
		IsEstimate: true, Source: p.Source(), Rebuilt: len(p.Costs), Bytes: p.Bytes(), USD: p.USD(),
		PreviousUSD: p.PreviousUSD(), DeltaUSD: p.DeltaUSD(), Notes: append([]string{}, p.Notes...),
		Models: each(p.Costs, func(m engine.ModelCost) modelCostJSON {
			row := modelCostJSON{Model: m.Model, costFigures: figuresOf(m), PreviousUSD: m.PreviousUSD}
			if m.Source == engine.HeuristicCost {
				row.Confidence = guessConfidence
			}
			return row
		}),
	}
}

func (g *globals) printCostPreview(p *engine.CostPreview) {
	if p == nil {
		return
	}
	line := fmt.Sprintf("Estimated cost (%s): %s", p.Source(), dollars(p.USD()))
	if before := p.PreviousUSD(); before != nil {
		line += ", against " + dollars(before) + " last time"
	}
	fmt.Fprintln(g.Stdout, line+".")
	for _, note := range p.Notes {
		fmt.Fprintln(g.Stdout, g.palette(g.Stdout).paint(faint, "  "+visible(note)))
	}
}
