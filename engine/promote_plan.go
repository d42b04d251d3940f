package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"rockygo/engine/internal/history"
	"rockygo/engine/internal/planfile"
)

// promotePayload is the payload of a promote plan: the verdicts of its gates, which apply does not repeat, and its targets.
type promotePayload struct {
	Branch   string `json:"branch_name"`
	Pipeline string `json:"pipeline"`
	Base     string `json:"base_ref"`
	Head     string `json:"head_ref"`
	Clearance
	AllowBreaking bool             `json:"allow_breaking"`
	Audit         []BranchEvent    `json:"plan_audit"`
	Targets       []plannedTarget  `json:"targets"`
	CreatedAt     time.Time        `json:"created_at"`
	Changes       planfile.Changes `json:"policy_capabilities,omitzero"`
}

type plannedTarget struct {
	Source    string `json:"source"`
	Target    string `json:"target"`
	Statement string `json:"statement"`
	// Query is a view's. One that holds a secret is left out, and compiled again.
	Query string `json:"query,omitempty"`
	// Version is that of the model that the gates judged.
	Version string `json:"model_version,omitempty"`
}

// PlanPromote puts a branch to the approval gate and the breaking-change gate, and stores its promotion for Apply.
func (e *Engine) PlanPromote(ctx context.Context, request PromoteRequest) (_ *Plan, err error) {
	defer e.conceal(&err)
	e, done, err := e.withState(ctx, edits)
	if err != nil {
		return nil, err
	}
	defer done(&err)
	p, err := e.preparePromotion(ctx, request)
	if err != nil {
		return nil, err
	} else if p.Refusal != "" {
		return nil, errors.New(p.Refusal)
	}
	if err := p.note("promote_plan_created", "", nil); err != nil {
		return nil, err
	}
	now := time.Now().UTC()
	payload := promotePayload{
		Branch: p.Branch, Pipeline: p.pipeline.Name, Base: request.base(), Head: history.Observe(ctx, e.config.Dir, "", "").GitCommit,
		Clearance: p.Clearance, AllowBreaking: request.AllowBreaking, Audit: p.Audit, CreatedAt: now.Truncate(time.Second), Changes: p.changes,
	}
	plan := &Plan{Filter: request.Filter, Layers: [][]string{}}
	for i, t := range p.Targets {
		planned := plannedTarget{Source: t.Source, Target: t.Target, Statement: t.Statement, Version: p.replacements[i].judged}
		if query := p.replacements[i].query; query == p.redact(query) {
			planned.Query = query
		}
		payload.Targets = append(payload.Targets, planned)
		plan.Statements = append(plan.Statements, Statement{Purpose: planfile.KindPromote, Target: t.Target, SQL: t.Statement})
	}
	file, err := planfile.New(planfile.KindPromote, payload, e.options.Principal, now)
	if err != nil {
		return nil, err
	}
	return plan, (&draft{Plan: plan}).write(file)
}

// PromotePlanned is Apply for a plan that must promote that branch, and that pipeline unless it is "".
func (e *Engine) PromotePlanned(ctx context.Context, planID, branch, pipeline string) (_ *Promotion, err error) {
	defer e.conceal(&err)
	e, done, err := e.withState(ctx, edits)
	if err != nil {
		return nil, err
	}
	defer done(&err)
	file, err := planfile.Read(planRoot, planID)
	if err != nil {
		return nil, err
	} else if file.Kind != planfile.KindPromote {
		return nil, fmt.Errorf("plan %s is a %s plan, and not one that rocky plan promote wrote", planID, file.Kind)
	}
	var payload promotePayload
	switch err := file.Decode(&payload); {
	case err != nil:
		return nil, err
	case payload.Branch != branch:
		return nil, fmt.Errorf("the plan promotes the branch %s, and not %s", payload.Branch, branch)
	case pipeline != "" && payload.Pipeline != pipeline:
		return nil, fmt.Errorf("the plan promotes pipeline %s, and not %s; leave --pipeline out", payload.Pipeline, pipeline)
	}
	return e.applyPromotion(ctx, file)
}

// applyPromotion sends no stored statement. It spells each again, for a target that the pipeline
// has, and refuses a plan that says anything else. Only a view's query is taken from the file.
func (e *Engine) applyPromotion(ctx context.Context, file *planfile.File) (*Promotion, error) {
	var payload promotePayload
	if err := file.Decode(&payload); err != nil {
		return nil, err
	}
	p, targets, err := e.newPromoter(ctx, payload.Branch, payload.Pipeline, "")
	if err != nil {
		return nil, err
	}
	p.PlanID, p.Clearance, p.Audit, p.changes = file.ID, payload.Clearance, payload.Audit, payload.Changes
	byName := map[string]productionTarget{}
	for _, t := range targets {
		byName[t.name.String()] = t
	}
	for _, planned := range payload.Targets {
		if err := p.addPlanned(ctx, planned, byName); err != nil {
			return nil, err
		}
	}
	p.narrowToReplacements()
	if err := p.checkTargets(); err != nil {
		return nil, err
	}
	return p.carryOut(ctx, file)
}

func (p *promoter) addPlanned(ctx context.Context, planned plannedTarget, targets map[string]productionTarget) (err error) {
	t, known := targets[planned.Target]
	if !known {
		return fmt.Errorf("the plan replaces %s, which is not a target of pipeline %s; plan again", planned.Target, p.pipeline.Name)
	}
	query := planned.Query
	if query == "" || !t.isModelView() {
		query, err = p.viewQuery(ctx, t)
	} else if err = p.snapshot.CheckQuery(query); err != nil {
		err = fmt.Errorf("the plan's query for the view %s %w; plan again", planned.Target, err)
	}
	if err != nil {
		return err
	}
	if err := p.add(t, query, planned.Version); err != nil {
		return err
	}
	if spelled := p.Targets[len(p.Targets)-1]; spelled.Source != planned.Source || spelled.Statement != planned.Statement {
		return fmt.Errorf("the plan's statement for %s is not the one that promotes it from %s; plan again", planned.Target, spelled.Source)
	}
	return nil
}

// narrowToReplacements leaves the policy only the targets that the plan has.
func (p *promoter) narrowToReplacements() {
	for _, s := range p.steps {
		s.selected = false
	}
	var copies []*tableCopy
	for _, r := range p.replacements {
		if r.step != nil {
			r.step.selected = true
		} else {
			copies = append(copies, r.copy)
		}
	}
	if p.replication != nil {
		p.replication.copies = copies
	}
}
