package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"rockygo/engine/internal/approval"
)

// approvalGate holds the branch to [branch.approval].
func (p *promoter) approvalGate(skip bool) error {
	rules := p.config.Branch.Approval
	switch {
	case skip && rules.Required && p.options.Principal == agent:
		return errors.New("an agent cannot skip the approvals that [branch.approval] requires; have a person run rocky branch approve " + p.Branch)
	case skip:
		p.warn("the approval gate was skipped")
		return p.note("approval_skipped", "--skip-approval or ROCKY_BRANCH_APPROVAL_SKIP was set", nil)
	case !rules.Required:
		return nil
	}
	used, rejected, err := approval.Standard{Approval: rules, Branch: p.Branch, StateHash: p.StateHash, Now: time.Now()}.Judge(planRoot)
	if err != nil {
		return fmt.Errorf("cannot read the approvals: %w", err)
	}
	p.Used, p.Rejected = append(p.Used, used...), append(p.Rejected, rejected...)
	if len(used) >= rules.MinApprovers {
		for _, r := range rejected {
			p.warn("an approval does not count (%s): %s", r.Reason, r.Detail)
		}
		return nil
	}
	p.Refusal = fmt.Sprintf("the branch %s has %d of the %d valid approvals that [branch.approval] requires; have a person run rocky branch approve %[1]s",
		p.Branch, len(used), rules.MinApprovers)
	for _, r := range rejected {
		p.Refusal += fmt.Sprintf("\n  %s: %s", r.Reason, r.Detail)
	}
	return p.note("promote_failed", p.Refusal, nil)
}

func (p *promoter) breakingGate(ctx context.Context, request PromoteRequest) error {
	const reason = "this release has no breaking-change classifier"
	p.warn("the breaking-change gate did not run: %s", reason)
	return p.note("breaking_changes_gate_skipped", reason, nil)
}
