package engine

import (
	"context"

	"rockygo/engine/internal/planfile"
)

// classify says how the models of some work differ from the request's base.
func (e *Engine) classify(context.Context, work, Request) planfile.Changes { return planfile.Changes{} }

func (e *Engine) addFindings(context.Context, *Reviewed, Request) error { return nil }

// Breaking counts the findings that break a reader.
func (r *Reviewed) Breaking() int { return 0 }
