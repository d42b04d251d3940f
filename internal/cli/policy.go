package cli

import (
	"fmt"
	"maps"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newPolicyCommand(g *globals) *cobra.Command {
	var capability, model, modelsDir string
	check := &cobra.Command{
		Use:   "check --principal WHO --capability WHAT --model NAME",
		Short: "Say what the policy would make of a write",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("principal") || capability == "" || model == "" {
				return usageErrorf("--principal, --capability and --model are all required")
			}
			e, err := g.engine(configOptional, nil)
			if err != nil {
				return err
			}
			c, err := e.CheckPolicy(cmd.Context(), capability, model, modelsDir)
			if err != nil {
				return err
			}
			if g.JSON() {
				return g.PrintJSON(policyCheckOutput{headerOf("policy_check"), g.principal, capability, model, c.Effect, c.Rule, c.Reason, attributesOf(c)})
			}
			_, err = fmt.Fprintf(g.Stdout, "%s: %s.\n", c.Effect, c.Reason)
			return err
		},
	}
	check.Flags().Var(oneOf(&capability, engine.Capabilities()...), "capability", "what is done")
	check.Flags().Var(nonEmpty(&model, "NAME"), "model", "what it is done to")
	check.Flags().Var(nonEmpty(&modelsDir, "DIR"), "models", "where the models are")
	return group("policy", "Try the rules of [policy]", check)
}

type policyCheckOutput struct {
	header
	Principal  string          `json:"principal"`
	Capability string          `json:"capability"`
	Model      string          `json:"model"`
	Effect     string          `json:"effect"`
	Rule       *int            `json:"matched_rule"`
	Reason     string          `json:"reason"`
	Attributes modelAttributes `json:"model_attributes"`
}

type modelAttributes struct {
	Tags            map[string]string `json:"tags"`
	Layer           string            `json:"layer,omitempty"`
	Classifications []string          `json:"classifications"`
	Contracted      bool              `json:"contracted"`
	Readers         int               `json:"downstreams"`
	Downstream      int               `json:"reachable_downstreams"`
}

func attributesOf(c *engine.PolicyCheck) modelAttributes {
	out := modelAttributes{map[string]string{}, c.Tags["layer"], append([]string{}, c.Classifications...), c.Contracted, c.Readers, c.Downstream}
	maps.Copy(out.Tags, c.Tags)
	return out
}
