package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/planfile"
	"rockygo/internal/change"
)

// classify says how the models of some work differ from the request's base. Any doubt is left for the gate to hold against them.
func (e *Engine) classify(ctx context.Context, w work, request Request) (changes planfile.Changes) {
	if !slices.ContainsFunc(w.jobs(), func(j *job) bool { return j.workspace != nil }) {
		return changes
	}
	base := cmp.Or(request.Base, "main")
	report, err := change.Compare(ctx, e.optionsFor(request), base)
	if err != nil {
		if e.config.Policy != nil && ctx.Err() == nil {
			e.warn("the models cannot be compared with %s, so the policy takes each for a breaking change: %v", base, err)
		}
		return changes
	}
	now, before := map[string][32]byte{}, map[string]planfile.Labels{}
	for _, m := range report.Models {
		if m.Head != nil {
			now[m.Name] = m.Head.Def.Fingerprint()
		}
		if m.Base != nil {
			before[m.Name] = labelsOf(m.Base.Def)
		}
	}
	changes = planfile.Changes{Known: true, Changed: map[string]string{}, Was: map[string]planfile.Labels{}}
	for _, j := range w.jobs() {
		for _, s := range j.steps {
			capability := report.Capability(s.model.Name)
			// The comparison read the files again, and one may have been saved in between.
			if now[s.model.Name] != s.model.Def.Fingerprint() {
				capability = change.SchemaBreaking
			}
			if capability != change.Unchanged && (s.selected || isEphemeral(s.model)) {
				changes.Changed[s.model.Name] = string(capability)
				if was, ok := before[s.model.Name]; ok && !was.Equal(labelsOf(s.model.Def)) {
					changes.Was[s.model.Name] = was
				}
			}
		}
	}
	return changes
}

// addFindings leaves a note in their place if the base cannot be read.
func (e *Engine) addFindings(ctx context.Context, r *Reviewed, scope Request) error {
	switch report, err := change.Compare(ctx, e.optionsFor(scope), scope.Base); {
	case errors.Is(err, change.ErrBadRef):
		return err
	case err != nil:
		r.Note = strings.TrimSpace(e.redact(fmt.Sprintf("%s\nThe models were not compared with %s: %v", r.Note, scope.Base, err)))
	default:
		r.Findings = report.Findings
	}
	return ctx.Err()
}
