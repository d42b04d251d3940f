package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"rockygo/engine"
	"rockygo/internal/project"
)

// This file has the tool that shows a plan, and the one that proposes it.

type planPreviewResult struct {
	Statements []plannedStatement `json:"statements"`
	Skipped    []skippedModel     `json:"skipped"`
}

func (c *toolCall) planPreview(ctx context.Context, args oneOrEveryModel) (any, error) {
	if err := c.checkBuildable(ctx, args.Model); err != nil {
		return nil, err
	}
	script, err := c.engine.EmitSQL(ctx, engine.Request{Model: args.Model})
	if err != nil {
		return nil, configInvalid.unless(err)
	}
	for _, failure := range script.Refused {
		script.Skipped = append(script.Skipped, engine.Skipped{Model: failure.Model, Reason: failure.Message})
	}
	shown := planJSON(&engine.Plan{Statements: script.Statements, Skipped: script.Skipped})
	return planPreviewResult{shown.Statements, shown.Skipped}, nil
}

// checkBuildable refuses a project that does not load, or the name of a model that has no table to build.
func (c *toolCall) checkBuildable(ctx context.Context, name string) error {
	l, err := c.models(ctx, name)
	if err == nil && name != "" && l.graphs[0].Snapshot.Model(name).Def.Strategy.Type == project.Ephemeral {
		return invalidArgument.because(fmt.Errorf("%s is ephemeral, so there is nothing to build", name)).hint("Name a model that reads it; dependents lists them.")
	}
	return err
}

type proposeArguments struct {
	Model          string `json:"model,omitempty" jsonschema:"build only this model, taking those that it reads as built; leave it out for every model"`
	ProductID      string `json:"product_id,omitempty" jsonschema:"the data product that the change is for; it needs spec_digest"`
	SpecDigest     string `json:"spec_digest,omitempty" jsonschema:"the digest of that product's specification, which apply must then be given; it needs product_id"`
	IdempotencyKey string `json:"idempotency_key,omitempty" jsonschema:"applying the plan does nothing if a run with this key has succeeded"`
}

type proposeResult struct {
	PlanID     string   `json:"plan_id"`
	PlanPath   string   `json:"plan_path"`
	Models     []string `json:"models"`
	ProductID  string   `json:"product_id,omitempty"`
	SpecDigest string   `json:"spec_digest,omitempty"`
}

func (c *toolCall) propose(ctx context.Context, args proposeArguments) (any, error) {
	if (args.ProductID == "") != (args.SpecDigest == "") {
		return nil, invalidArgument.because(errors.New("product_id and spec_digest come together"))
	}
	if err := c.checkBuildable(ctx, args.Model); err != nil {
		return nil, err
	}
	plan, err := c.engine.Propose(ctx, engine.ProposeRequest(args))
	if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(plan.Path)
	return proposeResult{plan.ID, path, append([]string{}, slices.Concat(plan.Layers...)...), args.ProductID, args.SpecDigest}, err
}
