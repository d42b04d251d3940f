package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

const exitCritical exitStatus = 3

type healthJSON struct {
	Name       string      `json:"name"`
	Status     string      `json:"status"`
	Message    string      `json:"message"`
	DurationMS int64       `json:"duration_ms"`
	Details    [][2]string `json:"details,omitempty"`
}

type doctorOutput struct {
	header
	Overall     string       `json:"overall"`
	Checks      []healthJSON `json:"checks"`
	Suggestions []string     `json:"suggestions"`
}

func newDoctorCommand(g *globals) *cobra.Command {
	var only string
	var verbose bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the config, the state file and the connections",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options, err := g.WorkspaceOptions()
			if err != nil {
				return err
			}
			worst, out := engine.Healthy, doctorOutput{header: headerOf("doctor"), Checks: []healthJSON{}, Suggestions: []string{}}
			for _, f := range engine.Diagnose(cmd.Context(), engine.Options{Project: options, Log: g.Log}, only) {
				if worst = max(worst, f.Health); !verbose {
					f.Details = nil
				}
				out.Checks = append(out.Checks, healthJSON{f.Name, f.Health.String(), f.Message, f.Duration.Milliseconds(), f.Details})
				if f.Suggestion != "" && !slices.Contains(out.Suggestions, f.Suggestion) {
					out.Suggestions = append(out.Suggestions, f.Suggestion)
				}
			}
			out.Overall = worst.String()
			if err := g.printDoctor(out); err != nil || worst != engine.Critical {
				return err
			}
			return exitCritical
		},
	}
	cmd.Flags().Var(oneOf(&only, engine.DoctorChecks()...), "check", "run only this check")
	cmd.Flags().BoolVar(&verbose, "verbose", false, "add details, such as paths")
	return cmd
}

func (g *globals) printDoctor(out doctorOutput) error {
	if g.JSON() {
		return g.PrintJSON(out)
	}
	var rows [][]string
	for _, check := range out.Checks {
		rows = append(rows, []string{visible(check.Name), check.Status, visible(strings.Join(strings.Fields(check.Message), " "))})
		for _, detail := range check.Details {
			rows = append(rows, []string{"", "", visible("  " + detail[0] + ": " + detail[1])})
		}
	}
	printTable(g.Stdout, []string{"check", "status", "finding"}, rows)
	fmt.Fprintf(g.Stdout, "\nOverall: %s\n", out.Overall)
	for _, suggestion := range out.Suggestions {
		fmt.Fprintf(g.Stdout, "  - %s\n", visible(suggestion))
	}
	return nil
}
