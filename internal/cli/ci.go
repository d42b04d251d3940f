package cli

import (
	"github.com/spf13/cobra"

	"rockygo/compiler"
	"rockygo/engine"
)

func newCICommand(g *globals) *cobra.Command {
	request := engine.TestRequest{Mode: engine.BuildOnly}
	cmd := &cobra.Command{
		Use:   "ci",
		Short: "Compile the models and build them in memory, with no warehouse connection",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			result, err := g.test(cmd, request)
			switch {
			case err != nil:
				return err
			case g.JSON():
				err = g.PrintJSON(ciJSON(result))
			default:
				g.printTests(result, request.Mode)
			}
			return verdictOf(result, err)
		},
	}
	testFlags(cmd, &request.Request)
	return cmd
}

type ciOutput struct {
	header
	CompileOK      bool             `json:"compile_ok"`
	TestsOK        bool             `json:"tests_ok"`
	ModelsCompiled int              `json:"models_compiled"`
	TestsPassed    int              `json:"tests_passed"`
	TestsFailed    int              `json:"tests_failed"`
	ExitCode       int              `json:"exit_code"`
	Diagnostics    []diagnosticJSON `json:"diagnostics"`
	Failures       []testFailure    `json:"failures"`
}

// passedWithWarnings is only ever in the report: the process then exits 0.
const passedWithWarnings = 4

func ciJSON(r *engine.TestResult) ciOutput {
	tests := testJSON(r, false)
	out := ciOutput{
		header: headerOf("ci"), CompileOK: r.Count(compiler.Error) == 0, TestsOK: r.Passed(), ModelsCompiled: r.Compiled,
		TestsPassed: tests.Passed, TestsFailed: tests.Failed, Diagnostics: diagnosticsJSON(r.Diagnostics), Failures: tests.Failures,
	}
	if !r.Passed() {
		out.ExitCode = int(exitFailure)
	} else if r.Count(compiler.Warning) > 0 {
		out.ExitCode = passedWithWarnings
	}
	return out
}
