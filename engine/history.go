package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"rockygo/engine/internal/history"
	"rockygo/internal/workspace"
)

type (
	// RunRecord is what is kept of a run.
	RunRecord = history.Run
	// ModelRecord is what is kept of one model in a run.
	ModelRecord = history.Execution
	// Audit says who made a run, where and with what.
	Audit = history.Audit
	// ModelStats sets a model's latest build against those before it.
	ModelStats = history.Stats
)

// HistoryQuery narrows the history. Its zero fields do not.
type HistoryQuery struct {
	Since   time.Time
	Model   string
	Recipe  string // a recipe hash, or the start of one
	Trigger string // what started the run, in any case
	Limit   int    // of runs
}

// History returns the recorded runs, newest first. With a model or a recipe,
// it returns the runs that have it, each holding only that model.
func (e *Engine) History(ctx context.Context, query HistoryQuery) (runs []*RunRecord, err error) {
	defer e.conceal(&err)
	e, done, err := e.withState(ctx, reads)
	if err != nil {
		return nil, err
	}
	defer done(&err)
	narrowed := query.Model != "" || query.Recipe != ""
	err = history.Walk(e.options.Project.State.State, query.Since, func(run *RunRecord) bool {
		if query.Trigger != "" && !strings.EqualFold(run.Trigger, query.Trigger) {
			return true
		}
		run.Models = slices.DeleteFunc(run.Models, func(m ModelRecord) bool {
			return query.Model != "" && m.Model != query.Model || !strings.HasPrefix(m.RecipeHash, query.Recipe)
		})
		if narrowed {
			run.Models = slices.Clone(run.Models) // lets go of the other models
		}
		if !narrowed || len(run.Models) > 0 {
			runs = append(runs, run)
		}
		return query.Limit == 0 || len(runs) < query.Limit
	})
	if err == nil && len(runs) == 0 && query.Model != "" && query.Since.IsZero() {
		// A model that never ran has an empty history; a misspelled one has none.
		if graphs, loadErr := workspace.LoadEach(e.optionsFor(Request{})); loadErr == nil {
			graph := workspace.Holding(graphs, query.Model)[0]
			if snapshot, loadErr := e.compile(ctx, graph); loadErr == nil {
				_, err = graph.Find(snapshot, query.Model)
			}
		}
	}
	return runs, err
}

// RollingStats describes a model's latest successful production builds, at most window of them.
func (e *Engine) RollingStats(model string, since time.Time, window int) (_ ModelStats, err error) {
	e, done, err := e.withState(context.Background(), reads)
	if err != nil {
		return ModelStats{}, err
	}
	defer done(&err)
	var successes []ModelRecord
	err = history.Walk(e.options.Project.State.State, since, func(run *RunRecord) bool {
		for _, m := range run.Models {
			if m.Model == model && m.Status == history.Succeeded && run.IsProduction() {
				successes = append(successes, m)
			}
		}
		return len(successes) < window
	})
	return history.Summarize(successes), err
}
