package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"rockygo/engine/internal/history"
	"rockygo/engine/internal/ledger"
	"rockygo/engine/internal/planfile"
)

type (
	// PolicyDecision is what the gate made of one model or table.
	PolicyDecision = ledger.Decision
	// Verification is whether the checks of one rule's verify_after passed.
	Verification = ledger.Verification
)

// Trail is all that the gate has recorded, oldest first.
type Trail struct {
	Decisions     []PolicyDecision
	Verifications []Verification
}

// AuditTrail returns what has been recorded since a time.
func (e *Engine) AuditTrail(since time.Time) (t Trail, err error) {
	e, done, err := e.withState(context.Background(), reads)
	if err != nil {
		return t, err
	}
	defer done(&err)
	if t.Decisions, err = e.ledger().Decisions(); err == nil {
		t.Verifications, err = e.ledger().Verifications()
	}
	t.Decisions = slices.DeleteFunc(t.Decisions, func(d PolicyDecision) bool { return d.At.Before(since) })
	t.Verifications = slices.DeleteFunc(t.Verifications, func(v Verification) bool { return v.At.Before(since) })
	return t, err
}

// Custody is the story of one model, run or plan.
type Custody struct {
	Kind string // "model", "run" or "plan"
	Trail
	// PlanID is the subject's plan, or its latest. Plan is nil if there is none, or PlanErr says why it cannot be read.
	PlanID  string
	Plan    *PlanFacts
	PlanErr error
	Runs    []*RunRecord // newest first
	// Models are those of the subject that the project has. Readers read one of them, and Downstream at any distance.
	Models, Readers, Downstream []string
}

// PlanFacts is what a stored plan says of itself.
type PlanFacts struct {
	Kind, Principal string
	Models          []string
	// Changed gives each changed model's capability, if Compared.
	Compared bool
	Changed  map[string]string
}

// CustodyOf gathers what is known of a model's name, a run's id or a plan's id.
func (e *Engine) CustodyOf(ctx context.Context, subject, modelsDir string) (_ *Custody, err error) {
	defer e.conceal(&err)
	e, done, err := e.withState(ctx, reads)
	if err != nil {
		return nil, err
	}
	defer done(&err)
	c := &Custody{Kind: "model"}
	if planfile.IsID(subject) {
		c.Kind, c.PlanID = "plan", subject
	} else if strings.HasPrefix(subject, "run-") {
		c.Kind = "run"
	}
	if c.Trail, err = e.AuditTrail(time.Time{}); err != nil {
		return nil, err
	}
	err = history.Walk(e.options.Project.State.State, time.Time{}, func(run *RunRecord) bool {
		if run.ID == subject || run.PlanID == subject || slices.ContainsFunc(run.Models, func(m ModelRecord) bool { return m.Model == subject }) {
			c.Runs = append(c.Runs, run)
		}
		return true
	})
	models := c.narrowTo(subject)
	if c.PlanID != "" {
		c.Plan, c.PlanErr = factsOf(c.PlanID)
	}
	if c.Kind == "plan" && c.Plan != nil {
		models = c.Plan.Models
	}
	c.addReach(models, e.everyReader(ctx, modelsDir))
	return c, err
}

// narrowTo keeps the records of the subject, and returns the models that they are about.
func (c *Custody) narrowTo(subject string) (models []string) {
	if c.Kind == "run" && c.Runs != nil {
		c.PlanID = c.Runs[0].PlanID
		for _, m := range c.Runs[0].Models {
			models = append(models, m.Model)
		}
	}
	c.Decisions = slices.DeleteFunc(c.Decisions, func(d PolicyDecision) bool { return d.Model != subject && (c.PlanID == "" || d.PlanID != c.PlanID) })
	c.Verifications = slices.DeleteFunc(c.Verifications, func(v Verification) bool {
		return v.RunID != subject && v.PlanID != subject && !slices.Contains(v.Models, subject)
	})
	if c.Kind != "model" {
		return models
	}
	for _, d := range c.Decisions {
		c.PlanID = cmp.Or(d.PlanID, c.PlanID)
	}
	if c.PlanID == "" && c.Runs != nil {
		c.PlanID = c.Runs[0].PlanID
	}
	return []string{subject}
}

func (c *Custody) addReach(models []string, readers readersOf) {
	for _, name := range models {
		if direct, known := readers[name]; known {
			c.Models, c.Readers = append(c.Models, name), append(c.Readers, direct...)
		}
	}
	own := setOf(c.Models)
	isOwn := func(name string) bool { return own[name] }
	c.Readers = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(c.Readers))), isOwn)
	c.Downstream = slices.DeleteFunc(readers.downstream(c.Models...), isOwn)
}

func factsOf(planID string) (*PlanFacts, error) {
	file, err := planfile.Read(planRoot, planID)
	if err != nil {
		return nil, err
	}
	facts := &PlanFacts{Kind: file.Kind, Principal: file.Principal}
	if run, err := file.Run(); err == nil && run.Fingerprints != nil {
		facts.Models, facts.Compared, facts.Changed = run.Models, run.Fingerprints.Known, run.Fingerprints.Changed
	}
	return facts, nil
}
