package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newFreshnessCommand(g *globals) *cobra.Command {
	var pipeline string
	cmd := &cobra.Command{
		Use:   "freshness",
		Short: "Check how old each declared source and model is",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			e, err := g.engine(configRequired, nil)
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			report, err := e.Freshness(ctx, pipeline)
			if err != nil {
				return err
			}
			if err := g.printFreshness(report); err != nil || report.Passed() {
				return err
			}
			return exitFailure
		},
	}
	cmd.Flags().Var(nonEmpty(&pipeline, "NAME"), "pipeline", "only this transformation pipeline")
	return cmd
}

type freshnessOutput struct {
	header
	CheckedAt time.Time               `json:"checked_at"`
	Sources   []engine.FreshnessCheck `json:"sources"`
	Models    []engine.FreshnessCheck `json:"models"`
	Summary   freshnessSummary        `json:"summary"`
}

type freshnessSummary struct {
	Pass         int `json:"pass"`
	Warn         int `json:"warn"`
	Error        int `json:"error"`
	RuntimeError int `json:"runtime_error"`
}

func (g *globals) printFreshness(r *engine.Freshness) error {
	all := slices.Concat(r.Sources, r.Models)
	if len(all) == 0 {
		g.Log.Warn("no source or model of a transformation pipeline declares its freshness")
	}
	summary := freshnessSummary{r.Count("pass"), r.Count("warn"), r.Count("error"), r.Count("runtime_error")}
	if g.JSON() {
		return g.PrintJSON(freshnessOutput{
			headerOf("freshness"), r.CheckedAt, append([]engine.FreshnessCheck{}, r.Sources...), append([]engine.FreshnessCheck{}, r.Models...), summary,
		})
	}
	if len(all) > 0 {
		printTable(g.Stdout, []string{"status", "name", "pipeline", "measured by", "age", "warn after", "error after"}, each(all, freshnessRow))
		fmt.Fprintln(g.Stdout)
	}
	for _, check := range all {
		if check.Message != "" {
			fmt.Fprintf(g.Stdout, "%s:\n%s\n\n", visible(check.Name), indentedLines(check.Message))
		}
	}
	_, err := fmt.Fprintf(g.Stdout, "Checked %s and %s: %d pass, %d warn, %d error, %d not measured\n",
		counted(len(r.Sources), "source"), counted(len(r.Models), "model"), summary.Pass, summary.Warn, summary.Error, summary.RuntimeError)
	return err
}

func freshnessRow(c engine.FreshnessCheck) []string {
	by := c.LoadedAtField
	if c.MeasuredFrom != "warehouse" {
		by = "last build"
	}
	return each([]string{c.Status, c.Name, c.Pipeline, by, roughly(c.AgeSeconds), roughly(c.WarnAfter), roughly(c.ErrorAfter)}, visible)
}

// roughly spells some seconds in their largest unit and the next, as in "2d 3h".
func roughly(seconds *int64) string {
	switch {
	case seconds == nil:
		return "-"
	case *seconds < 0:
		return "-" + roughly(new(-*seconds))
	}
	n := *seconds
	counts := []int64{n / 86400, n / 3600 % 24, n / 60 % 60, n % 60}
	first := slices.IndexFunc(counts, func(count int64) bool { return count > 0 })
	if first < 0 {
		return "0s"
	}
	var parts []string
	for i := first; i < min(first+2, len(counts)); i++ {
		if counts[i] > 0 {
			parts = append(parts, fmt.Sprintf("%d%c", counts[i], "dhms"[i]))
		}
	}
	return strings.Join(parts, " ")
}
