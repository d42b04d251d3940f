package engine

import (
	"fmt"
	"slices"
	"strconv"

	"rockygo/internal/project"
)

const agent = "agent"

// writeCapabilities are those that a policy rule can judge a write by.
var writeCapabilities = []string{"apply", "schema_change.additive", "schema_change.breaking", "value_change"}

// gate stands before every write to a warehouse. It does not match rules to
// models, so it fails closed: a write goes ahead only if the policy would allow
// it whichever rules matched.
func (e *Engine) gate() error {
	policy, principal := e.config.Policy, e.options.Principal
	if policy == nil {
		return nil
	}
	refuse := func(keys ...string) error {
		return fmt.Errorf("%s: [policy] could gate this write for the principal %s, and enforcing a policy is not supported by this release; nothing was written",
			e.config.Where(keys...), principal)
	}
	allowed := principal != agent || policy.DefaultAgentEffect == "allow"
	for i, rule := range policy.Rules {
		if rule.Principal != principal || !slices.Contains(writeCapabilities, rule.Capability) {
			continue
		}
		if !isUnconditionalAllow(rule) {
			return refuse("policy", "rules", strconv.Itoa(i))
		}
		allowed = allowed || rule.Scope.Any && rule.Capability == "apply"
	}
	if !allowed {
		return refuse("policy", "default_agent_effect")
	}
	return nil
}

func isUnconditionalAllow(rule project.PolicyRule) bool {
	return rule.Effect == "allow" && rule.Scope.MaxDownstreams == nil && len(rule.VerifyAfter) == 0 && rule.AutonomyBudget == nil
}
