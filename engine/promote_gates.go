package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"rockygo/engine/internal/approval"
	"rockygo/internal/change"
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

// breakingGate vetoes a change that would break a reader. If it cannot compare, it lets the promotion through, and says so.
func (p *promoter) breakingGate(ctx context.Context, request PromoteRequest) error {
	base := request.base()
	report, err := change.Compare(ctx, p.optionsFor(Request{Pipeline: p.pipeline.Name, ModelsDir: request.ModelsDir}), base)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, change.ErrBadRef):
		return err
	case err != nil:
		p.warn("the breaking-change gate did not run: %v", err)
		return p.note("breaking_changes_gate_skipped", err.Error(), nil)
	}
	p.Findings = report.Findings
	summary := fmt.Sprintf("breaking changes against %s: %d", base, report.Count(change.Breaking))
	for _, finding := range report.Findings {
		if finding.Severity == change.Breaking {
			summary += "\n  " + finding.Change.String()
		}
	}
	switch {
	case request.AllowBreaking:
		p.warn("--allow-breaking passes %s", summary)
		return p.note("breaking_changes_allowed", summary, report.Findings)
	case report.Count(change.Breaking) > 0:
		p.Refusal = p.redact(fmt.Sprintf("the branch %s is not promoted, for its %s\nmend them, or go ahead with --allow-breaking", p.Branch, summary))
		return p.note("breaking_changes_blocked", summary, report.Findings)
	}
	return nil
}
