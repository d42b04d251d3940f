package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/engine"
	"rockygo/internal/change"
)

func verdictFlags(cmd *cobra.Command, request *engine.Request) {
	cmd.Flags().BoolVar(&request.Semantic, "semantic", false, "also classify the breaking changes since --base")
	cmd.Flags().Var(oneOf(&request.Intent, engine.Refactor), "intent", "say what the change since --base is meant to do, and check that on the data")
}

func (g *globals) printVerdicts(plan *engine.Plan) {
	paint := g.palette(g.Stdout).paint
	if verdict := plan.Semantic; verdict != nil {
		g.printFindings(verdict.BaseRef, verdict.Findings)
		fmt.Fprintln(g.Stdout, verdict.Caveat)
	}
	if check := plan.Intent; check != nil {
		fmt.Fprintf(g.Stdout, "\nAs a %s of %s: %d match, %d mismatch, %d unverified.\n",
			check.Intent, visible(check.BaseRef), check.Summary[engine.Match], check.Summary[engine.Mismatch], check.Summary[engine.Unverified])
		tints := map[string]tint{engine.Match: green, engine.Mismatch: red, engine.Unverified: yellow}
		for _, v := range check.Models {
			fmt.Fprintf(g.Stdout, "  %s  %s\n", paint(tints[v.Verdict], fmt.Sprintf("%-10s", v.Verdict)), visible(explainVerdict(v)))
		}
		fmt.Fprintln(g.Stdout, check.Caveat)
	}
}

func explainVerdict(v engine.IntentVerdict) string {
	schema := func(columns []engine.BuiltColumn) string {
		return "(" + strings.Join(each(columns, func(c engine.BuiltColumn) string { return c.Name + " " + c.Type }), ", ") + ")"
	}
	var facts []string
	switch {
	case v.SchemaBase != nil:
		facts = append(facts, schema(v.SchemaBase)+" became "+schema(v.SchemaHead))
	case v.Verdict == engine.Match:
		facts = append(facts, counted(*v.RowsHead, "row"))
	case v.OnlyInBase != nil:
		facts = append(facts, fmt.Sprintf("%s became %d, with %d only at the base and %d only now", counted(*v.RowsBase, "row"), *v.RowsHead, *v.OnlyInBase, *v.OnlyInHead))
	}
	if v.Detail != "" {
		facts = append(facts, strings.Join(strings.Fields(v.Detail), " "))
	}
	if v.UpstreamChanged != nil {
		facts = append(facts, "changed upstream: "+strings.Join(v.UpstreamChanged, ", "))
	}
	line := v.Model
	if v.Reason != "" {
		line += " (" + v.Reason + ")"
	}
	if facts != nil {
		line += ": " + strings.Join(facts, "; ")
	}
	return line
}

func (g *globals) printFindings(base string, findings []change.Finding) {
	fmt.Fprintf(g.Stdout, "\nAgainst %s, the classifier has %s.\n", visible(base), counted(len(findings), "finding"))
	tints := map[change.Severity]tint{change.Breaking: red, change.Warning: yellow, change.Info: faint}
	for _, f := range findings {
		fmt.Fprintf(g.Stdout, "  %s  %s\n", g.palette(g.Stdout).paint(tints[f.Severity], fmt.Sprintf("%-8s", f.Severity)), visible(f.Change.String()))
	}
}
