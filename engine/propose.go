package engine

import (
	"context"
	"errors"
	"strings"

	"rockygo/engine/internal/planfile"
	"rockygo/engine/internal/policy"
	"rockygo/internal/project"
	"rockygo/internal/workspace"
)

// ProposeRequest is an agent's request to build one model, or all. The product's two fields come together.
type ProposeRequest struct {
	Model                 string
	ProductID, SpecDigest string
	IdempotencyKey        string
}

// ErrModelNeeded is the error of a proposal for every model, where no one pipeline builds them all.
var ErrModelNeeded = errors.New("several pipelines build models, so name the model")

// Propose stores a plan that only a person's review lets through. If the policy denies it, none is
// stored. If the policy asks for a review, it is stored and returned beside the *PolicyError.
func (e *Engine) Propose(ctx context.Context, request ProposeRequest) (_ *Plan, err error) {
	defer e.conceal(&err)
	e, done, err := e.withState(ctx, edits)
	if err != nil {
		return nil, err
	}
	defer done(&err)
	if (strings.TrimSpace(request.ProductID) == "") != (strings.TrimSpace(request.SpecDigest) == "") {
		return nil, errors.New("product_id and spec_digest come together, and neither is blank")
	}
	pipeline, err := e.pipelineOfModel(Request{Model: request.Model})
	if err != nil {
		return nil, err
	}
	d, err := e.draft(ctx, Request{Pipeline: pipeline, Model: request.Model, All: request.Model == "", Parallel: 1, IdempotencyKey: request.IdempotencyKey})
	if err != nil {
		return nil, err
	}
	d.payload.ProductID, d.payload.SpecDigest = request.ProductID, request.SpecDigest
	return d.submit(ctx, planfile.KindAIAuthored, policy.Propose)
}

// submit stores a plan of a kind that is always reviewed, unless the policy denies it.
func (d *draft) submit(ctx context.Context, kind, action string) (*Plan, error) {
	file, err := d.seal(kind)
	if err != nil {
		return nil, err
	}
	verdict := admit(ctx, d.work, action, file, d.payload.Fingerprints.Changes)
	if refusal, ok := errors.AsType[*PolicyError](verdict); ok && refusal.Effect == policy.Deny {
		refusal.PlanID = ""
		return nil, refusal
	} else if !ok && verdict != nil {
		return nil, verdict
	}
	if err := d.write(file); err != nil {
		return nil, err
	}
	return d.Plan, verdict
}

// pipelineOfModel names the pipeline that builds a request's model or, with none, the only one that builds any.
func (e *Engine) pipelineOfModel(request Request) (string, error) {
	graphs, err := workspace.LoadEach(e.optionsFor(request))
	if err != nil {
		return "", err
	}
	builders := map[*project.Pipeline]bool{}
	var builder *project.Pipeline
	for _, ws := range graphs {
		for _, m := range ws.Models.List {
			if builder = ws.PipelineOf(m); m.Name == request.Model && builder != nil {
				return builder.Name, nil
			}
			builders[builder] = true
		}
	}
	switch {
	case builder == nil:
		return "", nil // whatever is wrong is told when the request is resolved
	case len(builders) > 1 && request.Model == "":
		return "", ErrModelNeeded
	}
	return builder.Name, nil
}
