package policy

import (
	"fmt"
	"testing"

	"rockygo/internal/project"
)

func TestJudge(t *testing.T) {
	type scope = project.PolicyScope
	rule := func(capability, effect string, s scope) project.PolicyRule {
		return project.PolicyRule{Principal: Agent, Capability: capability, Effect: effect, Scope: s}
	}
	everywhere, facts, gold := scope{Any: true}, scope{Models: []string{"dim_*", "fct_?ives"}}, scope{Layer: "gold"}
	budgeted := rule(Apply, Allow, everywhere)
	budgeted.AutonomyBudget = &project.AutonomyBudget{Failures: 2, Window: "1h"}
	model := Subject{Name: "fct_hives", Tags: map[string]string{"layer": "gold"}, Classifications: []string{"pii"}, Reach: func() int { return 3 }}
	for name, c := range map[string]struct {
		rules      []project.PolicyRule
		capability string
		subject    Subject
		want       string
	}{
		"reading":                           {[]project.PolicyRule{rule(Read, Deny, everywhere)}, Read, model, "allow -1"},
		"no match":                          {[]project.PolicyRule{rule(Backfill, Allow, everywhere)}, Apply, model, "require_review -1"},
		"a broad deny beats a narrow allow": {[]project.PolicyRule{rule(Additive, Allow, facts), rule(Apply, Deny, everywhere)}, Additive, model, "deny 1"},
		"the narrower wins":                 {[]project.PolicyRule{rule(Apply, Review, everywhere), rule(Apply, Allow, facts)}, Apply, model, "allow 1"},
		"a refinement is narrower":          {[]project.PolicyRule{rule(Promote, Review, facts), rule(Additive, Allow, facts)}, Additive, model, "allow 1"},
		"a refinement is not its verb":      {[]project.PolicyRule{rule(Additive, Allow, facts)}, Apply, model, "require_review -1"},
		"neither is narrower":               {[]project.PolicyRule{rule(Apply, Allow, facts), rule(Apply, Review, gold)}, Apply, model, "require_review 1"},
		"file order":                        {[]project.PolicyRule{rule(Apply, Allow, facts), rule(Apply, Allow, gold)}, Apply, model, "allow 0"},
		"every tag":                         {[]project.PolicyRule{rule(Apply, Deny, scope{Tags: map[string]string{"layer": "gold", "team": ""}})}, Apply, model, "require_review -1"},
		"a classification":                  {[]project.PolicyRule{rule(Apply, Deny, scope{Classifications: []string{"card", "pii"}})}, Apply, model, "deny 0"},
		"an excluded classification":        {[]project.PolicyRule{rule(Apply, Allow, scope{ExcludeClassifications: []string{"pii"}})}, Apply, model, "require_review -1"},
		"no contract":                       {[]project.PolicyRule{rule(Apply, Allow, scope{Contracted: new(false)})}, Apply, model, "allow 0"},
		"within the ceiling":                {[]project.PolicyRule{rule(Apply, Allow, scope{MaxDownstreams: new(3)})}, Apply, model, "allow 0"},
		"a beaten rule's ceiling":           {[]project.PolicyRule{rule(Apply, Allow, scope{MaxDownstreams: new(2)}), rule(Apply, Allow, facts)}, Apply, model, "require_review 1"},
		"an unknown reach":                  {[]project.PolicyRule{rule(Apply, Allow, scope{MaxDownstreams: new(9)})}, Apply, Subject{Name: "hives"}, "require_review 0"},
		"a used budget":                     {[]project.PolicyRule{budgeted}, Apply, model, "require_review 0"},
		"a deny ignores case":               {[]project.PolicyRule{rule(Apply, Deny, facts)}, Apply, Subject{Name: "DIM_Sites"}, "deny 0"},
		"an unknown table may be denied":    {[]project.PolicyRule{rule(Apply, Deny, facts)}, Apply, Subject{Name: AnyTable}, "deny 0"},
		"and is not allowed by a glob":      {[]project.PolicyRule{rule(Apply, Allow, scope{Models: []string{"?"}})}, Apply, Subject{Name: AnyTable}, "require_review -1"},
	} {
		v := Judge(&project.Policy{DefaultAgentEffect: Review, Rules: c.rules}, Case{Agent, []string{c.capability}, c.subject, func(int, int64) int { return 2 }})
		decided := -1
		if v.Rule != nil {
			decided = *v.Rule
		}
		if got := fmt.Sprint(v.Effect, " ", decided); got != c.want {
			t.Errorf("%s: got %s (%s), want %s", name, got, v.Reason, c.want)
		}
	}
}
