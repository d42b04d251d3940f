package engine

import (
	"fmt"
	"slices"
	"strconv"

	"rockygo/internal/project"
)

const agent = "agent"

// writeCapabilities are the kinds of write that a policy rule can name. A rule on apply covers them all.
var writeCapabilities = []string{"schema_change.additive", "schema_change.breaking", "value_change"}

// gate stands before every write to a warehouse. It does not match rules to
// models, so it fails closed: a write goes ahead only if the policy would allow
// it whichever rules matched.
func (e *Engine) gate() error { return e.gateFor(e.options.Principal, writeCapabilities...) }

// gateFor is gate for some principal, and for writes of some kinds.
func (e *Engine) gateFor(principal string, kinds ...string) error {
	policy := e.config.Policy
	if policy == nil {
		return nil
	}
	refuse := func(keys ...string) error {
		return fmt.Errorf("%s: [policy] could gate this write for the principal %s, and enforcing a policy is not supported by this release; nothing was written",
			e.config.Where(keys...), principal)
	}
	allowed := principal != agent || policy.DefaultAgentEffect == "allow"
	for i, rule := range policy.Rules {
		if rule.Principal != principal || rule.Capability != "apply" && !slices.Contains(kinds, rule.Capability) {
			continue
		}
		if !isUnconditionalAllow(rule) {
			return refuse("policy", "rules", strconv.Itoa(i))
		}
		allowed = allowed || rule.Scope.Any && (rule.Capability == "apply" || len(kinds) == 1)
	}
	if !allowed {
		return refuse("policy", "default_agent_effect")
	}
	return nil
}

func isUnconditionalAllow(rule project.PolicyRule) bool {
	return rule.Effect == "allow" && rule.Scope.MaxDownstreams == nil && len(rule.VerifyAfter) == 0 && rule.AutonomyBudget == nil
}
