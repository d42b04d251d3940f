package cli

import (
	"context"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newRunCommand(g *globals) *cobra.Command {
	request := engine.Request{Parallel: 4}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Copy tables or build models in the warehouse",
		Long: "Copy a replication pipeline's tables, or build models, each as soon as its inputs are built.\n" +
			"A table or model that fails keeps its old rows and holds back only the models that read it.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return g.build(cmd, func(ctx context.Context, e *engine.Engine) (*engine.Result, error) {
				return e.Run(ctx, withAmbientKey(request))
			})
		},
	}
	selectionFlags(cmd, &request)
	varFlag(cmd, &request)
	cmd.Flags().BoolVar(&request.FullRefresh, "full-refresh", false, "rebuild incremental models from their whole queries")
	cmd.Flags().BoolVar(&request.NoPrune, "no-prune", false, "copy unchanged tables too, despite prune_unchanged")
	cmd.Flags().Var(nonEmpty(&request.ContractsDir, "DIR"), "contracts", "the contracts directory, in place of the project's contracts/")
	cmd.Flags().BoolVar(&request.RefuseHooks, "refuse-hooks", false, "refuse the run if the config has a hook, as for a config that you do not trust")
	strictContractsFlag(cmd, &request.StrictContracts)
	return cmd
}

// build carries out a run or an apply, and reports it.
func (g *globals) build(cmd *cobra.Command, start func(context.Context, *engine.Engine) (*engine.Result, error)) error {
	e, err := g.engine(configRequired, g.progressListener(cmd.Context()))
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	result, err := start(ctx, e)
	if err != nil {
		return err
	}
	if err := g.printRun(result); err != nil {
		return err
	}
	switch {
	case result.Interrupted:
		return exitInterrupted
	case result.Status() == engine.StatusPartial:
		return exitPartial
	case result.Status() == engine.StatusFailure:
		return exitFailure
	default:
		return nil
	}
}
