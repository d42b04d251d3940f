package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rockygo/engine/internal/history"
	"rockygo/engine/internal/ledger"
	"rockygo/engine/internal/planfile"
	"rockygo/engine/internal/policy"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/boundary"
	"rockygo/internal/change"
	"rockygo/internal/git"
)

// PromoteRequest says which of a branch's tables are to replace production's, and past which gates.
type PromoteRequest struct {
	Branch, Pipeline, Filter string
	// Base is the git ref that the models in ModelsDir, or else the pipeline's, must not break.
	Base, ModelsDir             string
	AllowBreaking, SkipApproval bool
}

func (r PromoteRequest) base() string { return cmp.Or(r.Base, "main") }

// BranchEvent is one entry in the audit trail of a branch's promotions.
type BranchEvent = ledger.BranchEvent

// BranchEvents returns a branch's audit trail, oldest first.
func (e *Engine) BranchEvents(name string) (_ []BranchEvent, err error) {
	e, done, err := e.withState(context.Background(), reads)
	if err != nil {
		return nil, err
	}
	defer done(&err)
	return e.ledger().BranchEvents(name)
}

// Clearance is what the approval gate and the breaking-change gate made of a branch.
type Clearance struct {
	StateHash string             `json:"branch_state_hash"`
	Used      []Approval         `json:"approvals_used"`
	Rejected  []RejectedApproval `json:"approvals_rejected"`
	// Findings is nil if the breaking-change gate did not run.
	Findings []change.Finding `json:"breaking_changes,omitzero"`
}

// Promotion is what a promote did.
type Promotion struct {
	Branch, PlanID string
	Clearance
	Audit   []BranchEvent
	Targets []PromoteTarget // upstream first
	// Refusal says why no target was attempted, or is "".
	Refusal     string
	Interrupted bool
}

// What became of a PromoteTarget.
const (
	Replaced      = "replaced"
	ReplaceFailed = "failed"
	Unattempted   = "unattempted"
)

// PromoteTarget is one production table or view, and its counterpart on the branch.
type PromoteTarget struct {
	Source, Target, Statement string
	Status, Error             string
}

// Succeeded reports whether every target was replaced.
func (p *Promotion) Succeeded() bool {
	return p.Refusal == "" && !slices.ContainsFunc(p.Targets, func(t PromoteTarget) bool { return t.Status != Replaced })
}

// With names the targets that have a status.
func (p *Promotion) With(status string) (names []string) {
	for _, t := range p.Targets {
		if t.Status == status {
			names = append(names, t.Target)
		}
	}
	return names
}

// promoter carries one promotion from its gates to its writes.
type promoter struct {
	*job
	*Promotion
	replacements []replacement // one for each of Targets
	changes      planfile.Changes
	actor        git.Person
}

func (e *Engine) newPromoter(ctx context.Context, branch, pipeline, filter string) (*promoter, []productionTarget, error) {
	if err := checkBranchName(branch); err != nil {
		return nil, nil, err
	}
	j, targets, err := e.targetsOf(ctx, "promote", pipeline, filter)
	if err != nil {
		return nil, nil, err
	}
	// A plan is applied where the branch may never have been created, so its record is not asked for.
	j.shadow = e.shadowingOf(Shadow{Branch: branch, Schema: branchSchema(branch)}, j.pipeline)
	promotion := &Promotion{Branch: branch, Clearance: Clearance{Used: []Approval{}, Rejected: []RejectedApproval{}}}
	return &promoter{job: j, Promotion: promotion, actor: git.Identity(ctx, e.config.Dir)}, targets, nil
}

// preparePromotion works out the statements, and puts the branch to its two gates. Either may set Refusal.
func (e *Engine) preparePromotion(ctx context.Context, request PromoteRequest) (*promoter, error) {
	state, err := e.branchState(request.Branch)
	if err != nil {
		return nil, err
	}
	p, targets, err := e.newPromoter(ctx, request.Branch, request.Pipeline, request.Filter)
	if err != nil {
		return nil, err
	}
	p.StateHash = state
	for _, t := range targets {
		query, err := p.viewQuery(ctx, t)
		if err != nil {
			return nil, err
		}
		version := ""
		if t.step != nil {
			version = versionOf(t.step.model)
		}
		if err := p.add(t, query, version); err != nil {
			return nil, err
		}
	}
	if err := p.checkTargets(); err != nil {
		return nil, err
	}
	if err := p.approvalGate(request.SkipApproval); err != nil || p.Refusal != "" {
		return p, err
	}
	p.changes = e.classify(ctx, p.job, Request{Pipeline: p.pipeline.Name, Base: request.base()})
	return p, p.breakingGate(ctx, request)
}

// Promote replaces production's tables with a branch's. An error means that none was touched. A gate's veto and a failed write are in the result.
func (e *Engine) Promote(ctx context.Context, request PromoteRequest) (_ *Promotion, err error) {
	defer e.conceal(&err)
	e, done, err := e.withState(ctx, edits)
	if err != nil {
		return nil, err
	}
	defer done(&err)
	p, err := e.preparePromotion(ctx, request)
	if err != nil {
		return nil, err
	}
	if p.Refusal != "" {
		return p.Promotion, nil
	}
	return p.carryOut(ctx, nil)
}

// note adds to the audit trail, in the result and in the state file.
func (p *promoter) note(kind, reason string, findings []change.Finding) error {
	event := BranchEvent{
		Kind: kind, At: time.Now().UTC().Truncate(time.Microsecond), Actor: p.actor,
		Branch: p.Branch, StateHash: p.StateHash, Reason: p.redact(reason), Findings: findings,
	}
	p.Audit = append(p.Audit, event)
	if err := p.shadow.owned.AddBranchEvent(event); err != nil {
		return fmt.Errorf("the audit trail cannot be written: %w", err)
	}
	return nil
}

func (p *promoter) carryOut(ctx context.Context, plan *planfile.File) (*Promotion, error) {
	subjects, err := p.subjects(ctx, p.changes)
	if err != nil {
		return nil, err
	}
	if _, err := p.gate(ctx, proposal{action: policy.Promote, plan: plan, subjects: subjects}); err != nil {
		return nil, err
	}
	release, err := p.lock(ctx, history.NewID(time.Now()))
	if err != nil {
		return nil, err
	}
	defer release()
	conn, err := p.connect(ctx, p.adapter, warehouse.ReadWrite)
	if err != nil {
		return nil, err
	}
	defer p.disconnect(conn)
	if err := p.inspect(ctx, conn); err != nil {
		return nil, err
	}
	if err := errors.Join(p.forgetBuilds(), p.note("promote_started", "", nil)); err != nil {
		return nil, err
	}
	if err := p.uploadAhead(ctx, true); err != nil {
		return nil, err
	}
	p.replace(ctx, conn)
	kind, reason := "promote_completed", ""
	if !p.Succeeded() {
		kind, reason = "promote_failed", p.Tally()
	}
	if err := p.note(kind, reason, nil); err != nil {
		p.warn("%v", err)
	}
	return p.Promotion, nil
}

// Tally names the targets by what became of them.
func (p *Promotion) Tally() string {
	var parts []string
	for _, status := range []string{Replaced, ReplaceFailed, Unattempted} {
		if names := p.With(status); names != nil {
			parts = append(parts, status+": "+strings.Join(names, ", "))
		}
	}
	return strings.Join(parts, "; ")
}

// forgetBuilds voids what would let the next run pass over a target, which no longer holds what a run put there.
func (p *promoter) forgetBuilds() error {
	var models, copies []string
	for _, r := range p.replacements {
		if r.step != nil {
			models = append(models, p.identity(r.step))
		} else {
			copies = append(copies, r.name.String())
		}
	}
	_, err := p.ledger().TakeBuilds(models)
	return errors.Join(err, p.ledger().ForgetCopies(copies))
}

// replace stops at the first failure, since what follows may read the target that failed.
func (p *promoter) replace(ctx context.Context, conn warehouse.Conn) {
	for i, r := range p.replacements {
		if p.Interrupted = ctx.Err() != nil; p.Interrupted {
			return
		}
		if _, err := conn.Write(ctx, r.statements...); err != nil {
			p.Targets[i].Status, p.Targets[i].Error, p.Interrupted = ReplaceFailed, p.redact(err.Error()), ctx.Err() != nil
			return
		}
		p.Targets[i].Status = Replaced
		boundary.Pass("promoted")
	}
}
