package engine

import (
	"context"
	"slices"
	"time"

	"rockygo/engine/internal/policy"
	"rockygo/internal/project"
)

// Capabilities lists what a policy rule can be about.
func Capabilities() []string { return slices.Clone(policy.Capabilities) }

// PolicyCheck is what the policy would make of a write, and the facts about the model that it went by.
type PolicyCheck struct {
	Effect, Reason  string
	Rule            *int
	Tags            map[string]string
	Classifications []string
	Contracted      bool
	// Readers counts the models that read it, and Downstream those at any distance.
	Readers, Downstream int
}

// CheckPolicy judges the engine's principal doing something to a model. It records nothing.
func (e *Engine) CheckPolicy(ctx context.Context, capability, model, modelsDir string) (_ *PolicyCheck, err error) {
	defer e.conceal(&err)
	e, done, err := e.withState(ctx, reads)
	if err != nil {
		return nil, err
	}
	defer done(&err)
	graphs, err := e.graphs(ctx, Request{Model: model, ModelsDir: modelsDir})
	if err != nil {
		return nil, err
	}
	m, err := graphs[0].Find(graphs[0].Snapshot, model)
	if err != nil {
		return nil, err
	}
	failures, err := e.failedVerifications(time.Now())
	if err != nil {
		return nil, err
	}
	var rules *project.Policy
	if e.config != nil {
		rules = e.config.Policy
	}
	readers := newReadersOf(graphs[0].Snapshot)
	s := readers.subject(m)
	v := policy.Judge(rules, policy.Case{Principal: e.options.Principal, Capabilities: []string{capability}, Subject: s, Failures: failures})
	if rules == nil {
		v.Reason += "; with no [policy] at all, no write is gated"
	}
	return &PolicyCheck{v.Effect, v.Reason, v.Rule, s.Tags, s.Classifications, s.Contracted, len(readers[m.Name]), s.Reach()}, nil
}
