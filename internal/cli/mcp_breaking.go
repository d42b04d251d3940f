package cli

import (
	"cmp"
	"context"
	"errors"

	"rockygo/internal/change"
)

type breakingArguments struct {
	Base string `json:"base,omitempty" jsonschema:"the git ref to compare with, such as main; HEAD if left out"`
}

type breakingResult struct {
	BaseRef       string           `json:"base_ref"`
	BaseCommit    string           `json:"base_commit"`
	HasBreaking   bool             `json:"has_breaking" jsonschema:"about the tables' shapes alone; values may change without it"`
	BreakingCount int              `json:"breaking_count"`
	Findings      []change.Finding `json:"findings"`
	Changed       []changedModel   `json:"changed_models"`
	Affected      []affectedData   `json:"affected" jsonschema:"the data that may differ, downstream too"`
	Broken        []string         `json:"broken_models" jsonschema:"these do not compile, so the findings may be incomplete; call compile"`
}

type changedModel struct {
	Model      string            `json:"model"`
	Status     change.Status     `json:"status"`
	Capability change.Capability `json:"capability" jsonschema:"what a policy calls this change"`
}

type affectedData struct {
	Model  string `json:"model"`
	Column string `json:"column,omitempty" jsonschema:"absent if the model's rows may differ, and so any column"`
}

func (c *toolCall) breakingChange(ctx context.Context, args breakingArguments) (any, error) {
	if _, err := c.models(ctx, ""); err != nil && toolErrorOf(err).Code != emptyProject { // removing every model is a change too
		return nil, err
	}
	options, err := c.options(scope{})
	if err != nil {
		return nil, configInvalid.because(err)
	}
	switch report, err := change.Compare(ctx, options, cmp.Or(args.Base, "HEAD")); {
	case errors.Is(err, change.ErrNoRepository):
		return nil, invalidArgument.because(err).hint("With no git history, nothing can be compared. Do not take that to mean that nothing breaks.")
	case errors.Is(err, change.ErrBadRef), errors.Is(err, change.ErrUnknownRef), errors.Is(err, change.ErrBadBase):
		return nil, invalidArgument.because(err).hint("Give as base a branch, tag or commit at which the project loads.")
	case err != nil:
		return nil, err
	default:
		return breakingResultOf(report), nil
	}
}

func breakingResultOf(r *change.Report) breakingResult {
	count := r.Count(change.Breaking)
	out := breakingResult{
		BaseRef: r.BaseRef, BaseCommit: r.BaseCommit, HasBreaking: count > 0, BreakingCount: count, Findings: r.Findings,
		Changed:  each(r.Changed(), func(m *change.Model) changedModel { return changedModel{m.Name, m.Status, m.Capability} }),
		Affected: []affectedData{}, Broken: []string{},
	}
	for _, m := range r.Models {
		for _, effect := range m.Effects {
			out.Affected = append(out.Affected, affectedData{m.Name, effect.Column})
		}
		if m.Head != nil && m.Head.Broken {
			out.Broken = append(out.Broken, m.Name)
		}
	}
	return out
}
