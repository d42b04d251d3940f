package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newCompareCommand(g *globals) *cobra.Command {
	var request engine.CompareRequest
	cmd := &cobra.Command{
		Use:   "compare",
		Short: "Compare kept shadow tables with production",
		Long:  "Compare the columns and row counts of the tables that run --shadow --keep-shadow left with those of production. It only reads.",
	}
	shadowPlaceFlags(cmd, &request.Shadow)
	return g.comparing(cmd, &request)
}

// comparing completes a command that compares. Its argument, if it has one, is a branch.
func (g *globals) comparing(cmd *cobra.Command, request *engine.CompareRequest) *cobra.Command {
	thresholds := "{}"
	targetFlags(cmd, &request.Pipeline, &request.Filter)
	cmd.Flags().Var(nonEmpty(&thresholds, "JSON"), "thresholds", "row_count_diff_pct_warn (0.01), row_count_diff_pct_fail (0.05) and allow_column_order_diff (true)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		e, err := g.engine(configRequired, nil)
		if err != nil {
			return err
		}
		if request.Thresholds, err = engine.ParseThresholds(thresholds); err != nil {
			return err
		}
		for _, name := range args {
			if _, err := e.Branch(name); err != nil {
				return err
			}
			request.Shadow.Branch = name
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		comparison, err := e.Compare(ctx, *request)
		if err != nil {
			return err
		}
		if !g.JSON() {
			g.printComparison(comparison)
		} else if err := g.PrintJSON(compareJSON(comparison, request.Filter)); err != nil {
			return err
		}
		if comparison.Verdict() == engine.CompareFail {
			return exitFailure
		}
		return nil
	}
	return cmd
}

// targetFlags pick some of a pipeline's production targets.
func targetFlags(cmd *cobra.Command, pipeline, filter *string) {
	pipelineFlag(cmd, pipeline)
	cmd.Flags().Var(nonEmpty(filter, "KEY=VALUE"), "filter", "only the sources with this component, id or table; of models, this model, table, schema or catalog")
}

func shadowPlaceFlags(cmd *cobra.Command, shadow *engine.Shadow) {
	cmd.Flags().Var(nonEmpty(&shadow.Suffix, "SUFFIX"), "shadow-suffix", "the end of each shadow table's name (default: _rocky_shadow, or none with --shadow-schema)")
	cmd.Flags().Var(nonEmpty(&shadow.Schema, "SCHEMA"), "shadow-schema", "the schema of the shadow tables (default: each target's own)")
}

// shadowFlags send a run or a plan beside production.
func shadowFlags(cmd *cobra.Command, shadow *engine.Shadow) {
	cmd.Flags().BoolVar(&shadow.On, "shadow", false, "write shadow tables, compare them with production, and drop them")
	cmd.Flags().BoolVar(&shadow.Keep, "keep-shadow", false, "keep the shadow tables, for rocky compare")
	shadowPlaceFlags(cmd, shadow)
	cmd.Flags().Var(nonEmpty(&shadow.Branch, "NAME"), "branch", "write to this branch's schema, in place of production")
	for _, flag := range []string{"keep-shadow", "shadow-suffix", "shadow-schema"} {
		needs(cmd, flag, "shadow")
	}
	excludes(cmd, "branch", "shadow")
	excludes(cmd, "shadow", "resume", "resume-latest")
	excludes(cmd, "branch", "resume", "resume-latest")
}

type compareOutput struct {
	header
	Filter     string                   `json:"filter"`
	Compared   int                      `json:"tables_compared"`
	Passed     int                      `json:"tables_passed"`
	Warned     int                      `json:"tables_warned"`
	Failed     int                      `json:"tables_failed"`
	NoBaseline int                      `json:"tables_no_baseline"`
	Results    []engine.TableComparison `json:"results"`
	Verdict    string                   `json:"overall_verdict"`
}

func compareJSON(c *engine.Comparison, filter string) *compareOutput {
	if c == nil {
		return nil
	}
	return &compareOutput{
		header: headerOf("compare"), Filter: filter, Compared: len(c.Tables), Results: c.Tables, Verdict: c.Verdict(),
		Passed: c.Count(engine.ComparePass), Warned: c.Count(engine.CompareWarn),
		Failed: c.Count(engine.CompareFail, engine.CompareError), NoBaseline: c.Count(engine.CompareNoBaseline),
	}
}

func (g *globals) printComparison(c *engine.Comparison) {
	if len(c.Tables) > 0 {
		printTable(g.Stdout, []string{"production", "rows", "shadow", "rows", "verdict"}, each(c.Tables, func(t engine.TableComparison) []string {
			verdict := t.Verdict
			if len(t.Reasons) > 0 {
				verdict += ": " + strings.Join(t.Reasons, "; ")
			}
			return each([]string{t.Production, rowCount(t.ProductionCount), t.Shadow, rowCount(t.ShadowCount), verdict}, visible)
		}))
		fmt.Fprintln(g.Stdout)
	}
	colour := map[string]tint{engine.ComparePass: green, engine.CompareWarn: yellow, engine.CompareFail: red}[c.Verdict()]
	fmt.Fprintln(g.Stdout, g.palette(g.Stdout).paint(colour, fmt.Sprintf("Compared %s with production: %s.", counted(len(c.Tables), "table"), c.Verdict())))
}
