package cli

import (
	"context"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newApplyCommand(g *globals) *cobra.Command {
	var digest string
	cmd := &cobra.Command{
		Use:   "apply PLAN_ID",
		Short: "Carry out a stored plan",
		Long:  "Carry out a plan that rocky plan stored, unless its models have changed since or the policy holds it back.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request := engine.ApplyRequest{PlanID: args[0]}
			if cmd.Flags().Changed("expect-spec-digest") {
				request.SpecDigest = &digest
			}
			return g.build(cmd, func(ctx context.Context, e *engine.Engine) (*engine.Result, error) {
				return e.ApplyPlan(ctx, request)
			})
		},
	}
	cmd.Flags().StringVar(&digest, "expect-spec-digest", "", "refuse unless the plan is for the product spec with this `DIGEST`")
	return cmd
}
