package engine

import (
	"context"
	"log/slog"
	"sync"

	"rockygo/engine/internal/hook"
)

// announcer fires the hooks of one run. One that aborts cancels the run's
// context, so every stage stops for it as it would for Ctrl-C.
type announcer struct {
	set *hook.Set
	// ctx ends with Ctrl-C alone: what was written before an abort is still told of.
	ctx    context.Context
	cancel context.CancelFunc
	result *Result

	mu sync.Mutex
	// aborts holds the failures that ended the run, until the result takes them.
	aborts  []string
	aborted bool
	// held is what waits to be logged until no progress is on display.
	held []func()
}

// newAnnouncer also returns the context for the run's stages.
func (x *execution) newAnnouncer(ctx context.Context) (*announcer, context.Context) {
	a := &announcer{ctx: ctx, result: x.result}
	ctx, a.cancel = context.WithCancel(ctx)
	a.set = hook.New(x.config, func(level slog.Level, message string) {
		a.mu.Lock()
		defer a.mu.Unlock()
		if x.options.Progress == nil {
			x.log(level, message)
		} else {
			a.held = append(a.held, func() { x.log(level, message) })
		}
	})
	return a, ctx
}

// fire is for an event between stages. It reports whether the run may go on.
func (a *announcer) fire(e hook.Event) bool {
	defer a.flush()
	return a.fireMidway(e)
}

// fireMidway is fire for an event of one table or model, of which several may be under way.
func (a *announcer) fireMidway(e hook.Event) bool {
	e.RunID, e.Pipeline = a.result.RunID, a.result.Pipeline
	err := a.set.Fire(a.ctx, e)
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		a.aborts, a.aborted = append(a.aborts, err.Error()), true
		a.cancel()
	}
	return !a.aborted && a.ctx.Err() == nil
}

func (a *announcer) flush() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, log := range a.held {
		log()
	}
	a.held = nil
}

// takeAborts returns the aborts since the last call. No event may be under way.
func (a *announcer) takeAborts() (aborts []string) {
	aborts, a.aborts = a.aborts, nil
	return aborts
}

// close waits for the async deliveries.
func (a *announcer) close() {
	a.set.Wait()
	a.flush()
	a.cancel()
}
