package cli

import (
	"cmp"
	"context"
	"errors"

	"rockygo/engine"
)

// This file has the tools that read the warehouse or the state.

// An agent's context is small, so it gets less than a person at the command line.
const (
	sampleLimit     = 50
	mcpHistoryLimit = 20
)

type sampleArguments struct {
	Model   string  `json:"model" jsonschema:"a model's name"`
	Percent float64 `json:"percent,omitempty" max:"100" jsonschema:"keep each row with this chance, to see more than the first rows of a large table"`
	Limit   int     `json:"limit,omitempty" max:"50" jsonschema:"the most rows to return; 50 if left out"`
}

func (c *toolCall) sampleRows(ctx context.Context, args sampleArguments) (any, error) {
	if _, err := c.models(ctx, args.Model); err != nil {
		return nil, err
	}
	request := engine.PreviewRequest{
		Request: engine.Request{Model: args.Model}, Limit: cmp.Or(args.Limit, sampleLimit), Percent: args.Percent, AllowWarehouse: c.server.allowWarehouse,
	}
	preview, err := c.engine.Preview(ctx, request)
	if failure, ok := errors.AsType[*engine.PreviewError](err); ok {
		return nil, previewToolError(failure)
	} else if err != nil {
		return nil, err
	}
	return previewOf(preview, request), nil
}

type historyArguments struct {
	Model   string `json:"model,omitempty" jsonschema:"list the builds of this model, in place of whole runs"`
	Trigger string `json:"trigger,omitempty" jsonschema:"only runs that were started this way, such as Manual"`
	Limit   int    `json:"limit,omitempty" max:"200" jsonschema:"the most runs to cover; 20 if left out"`
}

func (c *toolCall) history(ctx context.Context, args historyArguments) (any, error) {
	query := engine.HistoryQuery{Model: args.Model, Trigger: args.Trigger, Limit: cmp.Or(args.Limit, mcpHistoryLimit)}
	switch runs, err := c.engine.History(ctx, query); {
	case err != nil:
		return nil, err
	case args.Model == "":
		return runsJSON(runs, false), nil
	default:
		return buildsJSON(runs, query, false), nil
	}
}
