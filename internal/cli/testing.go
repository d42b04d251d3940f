package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newTestCommand(g *globals) *cobra.Command {
	var request engine.TestRequest
	var declarative bool
	cmd := &cobra.Command{
		Use:   "test",
		Short: "Build the models in memory and run their unit tests, or check the built tables",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if declarative {
				request.Mode = engine.Declarative
			}
			result, err := g.test(cmd, request)
			switch {
			case err != nil:
				return err
			case g.JSON():
				err = g.PrintJSON(testJSON(result, declarative))
			default:
				g.printTests(result, request.Mode)
			}
			return verdictOf(result, err)
		},
	}
	testFlags(cmd, &request.Request)
	cmd.Flags().Var(nonEmpty(&request.Model, "NAME"), "model", "report on this model alone")
	selectFlags(cmd, &request.Selection, "model")
	cmd.Flags().BoolVar(&declarative, "declarative", false, "run the [[tests]] assertions on the pipeline's warehouse instead")
	return cmd
}

// testFlags declares what test and ci have in common.
func testFlags(cmd *cobra.Command, request *engine.Request) {
	cmd.Flags().Var(nonEmpty(&request.Pipeline, "NAME"), "pipeline", "only this pipeline's models")
	cmd.Flags().Var(nonEmpty(&request.ModelsDir, "DIR"), "models", "the models directory")
	cmd.Flags().Var(nonEmpty(&request.ContractsDir, "DIR"), "contracts", "the contracts directory, in place of the project's contracts/")
	strictContractsFlag(cmd, &request.StrictContracts)
	varFlag(cmd, request)
}

func (g *globals) test(cmd *cobra.Command, request engine.TestRequest) (*engine.TestResult, error) {
	e, err := g.engine(configNeed(request.Mode != engine.Declarative), nil)
	if err != nil {
		return nil, err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	return e.Test(ctx, request)
}

// verdictOf ends a command that has printed its report, or failed to.
func verdictOf(result *engine.TestResult, err error) error {
	if err != nil || result.Passed() {
		return err
	}
	return exitFailure
}

// indentedLines sets a message under its heading. It may quote data.
func indentedLines(message string) string {
	return "  " + strings.Join(each(strings.Split(message, "\n"), visible), "\n  ")
}

// assertionName gives "not_null(id)", with a named test's own name in place of its type.
func assertionName(a engine.AssertionTest) string {
	name := a.Type
	if a.Name != "" {
		name = a.Name
	}
	if a.Column == "" {
		return name
	}
	return fmt.Sprintf("%s(%s)", name, a.Column)
}
