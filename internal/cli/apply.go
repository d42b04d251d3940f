package cli

import (
	"context"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newApplyCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "apply PLAN_ID",
		Short: "Carry out a stored plan",
		Long:  "Carry out a plan that rocky plan stored, unless its models have changed since.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return g.build(cmd, func(ctx context.Context, e *engine.Engine) (*engine.Result, error) {
				return e.Apply(ctx, args[0])
			})
		},
	}
}
