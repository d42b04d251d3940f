package engine

import (
	"cmp"
	"context"
	"errors"

	"rockygo/internal/change"
)

// SemanticVerdict is what the breaking-change classifier makes of a plan's project. It gates nothing.
type SemanticVerdict struct {
	BaseRef  string           `json:"base_ref"`
	Caveat   string           `json:"caveat"`
	Findings []change.Finding `json:"findings"`
}

const semanticCaveat = "This verdict diffs output schema only and is blind to schema-stable value changes " +
	"(a WHERE / JOIN-key / CASE rewrite that changes values but not the schema). An empty findings list is not a safety signal. " +
	"rocky ci-diff reports the values that may change."

// addVerdicts compares the project with its base, if the request asks. A base that cannot be read fails nothing.
func (d *draft) addVerdicts(ctx context.Context) (err error) {
	request := d.request
	if !request.Semantic && request.Intent == "" {
		return nil
	}
	if j, single := d.work.(*job); single {
		request = j.request
	} else if request.Intent != "" {
		return errors.New("--intent checks the models of one pipeline, so it cannot be used with --dag")
	}
	e, ref := d.engine, cmp.Or(request.Base, "main")
	report, unavailable := change.Compare(ctx, e.optionsFor(request), ref)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !request.Semantic:
	case unavailable != nil:
		e.warn("--semantic gives no verdict: %v", unavailable)
	default:
		d.Semantic = &SemanticVerdict{ref, semanticCaveat, report.Findings}
	}
	if request.Intent != "" {
		d.Intent, err = e.checkIntent(ctx, request, ref, report, unavailable)
	}
	return err
}
