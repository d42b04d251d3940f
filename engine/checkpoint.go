package engine

import (
	"context"
	"fmt"
	"slices"

	"rockygo/engine/internal/ledger"
	"rockygo/internal/boundary"
)

// resume marks as done the tables that the run to be resumed has copied.
func (x *execution) resume() error {
	if x.request.Resume == "" && !x.request.ResumeLatest {
		return nil
	}
	earlier, err := x.checkpointToResume()
	if err != nil {
		return err
	}
	copied := map[string]bool{}
	for _, target := range earlier.Copied {
		copied[target] = true
	}
	for _, c := range x.replication.copies {
		if copied[c.Target.String()] {
			c.result.Outcome = Resumed
		}
	}
	x.result.ResumedFrom = earlier.RunID
	return nil
}

func (x *execution) checkpointToResume() (*ledger.Checkpoint, error) {
	if x.stateIsBehind() {
		return nil, fmt.Errorf("%s, so it is not known what is left to resume; run without a resume flag", notDownloaded)
	}
	all, err := x.ledger().Checkpoints()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(all, func(c ledger.Checkpoint) bool {
		return c.RunID == x.request.Resume || x.request.ResumeLatest && c.Pipeline == x.pipeline.Name && c.Filter == x.request.Filter
	})
	if i < 0 && x.request.ResumeLatest {
		return nil, fmt.Errorf("there is no run of pipeline %s %s to resume", x.pipeline.Name, underFilter(x.request.Filter))
	} else if i < 0 {
		return nil, fmt.Errorf("there is no checkpoint of the run %s in %s; rocky history lists the runs", x.request.Resume, x.ledger())
	}
	switch c := &all[i]; {
	case c.Pipeline != x.pipeline.Name || c.Filter != x.request.Filter:
		return nil, fmt.Errorf("%s was a run of pipeline %s %s; resume it with the same --pipeline and --filter", c.RunID, c.Pipeline, underFilter(c.Filter))
	case c.Endpoint != x.adapter.Connection():
		return nil, fmt.Errorf("%s wrote to another warehouse than adapter %s now names; run without a resume flag", c.RunID, x.adapter.Name)
	case c.Status == string(StatusSuccess):
		return nil, fmt.Errorf("%s succeeded, so there is nothing to resume; run without a resume flag", c.RunID)
	case c.SupersededBy != "":
		return nil, fmt.Errorf("%s was superseded by %s, so there is nothing to resume", c.RunID, c.SupersededBy)
	case c.Unchecked():
		return nil, fmt.Errorf("%s copied every table and then stopped with no run record, so resuming it would skip its checks; "+
			"run again without a resume flag, which copies only new rows and then checks them", c.RunID)
	default:
		return c, nil
	}
}

func underFilter(filter string) string {
	if filter == "" {
		return "with no filter"
	}
	return "with --filter " + filter
}

// openCheckpoint records which tables the run is about to copy.
func (x *execution) openCheckpoint(ctx context.Context) error {
	r := x.replication
	if len(r.copies) == 0 || x.shadow != nil {
		return nil
	}
	r.checkpoint = ledger.Checkpoint{
		RunID: x.result.RunID, StartedAt: x.result.StartedAt.UTC(), Pipeline: x.pipeline.Name, Filter: x.request.Filter, Endpoint: x.adapter.Connection(),
	}
	for _, c := range r.copies {
		if r.checkpoint.Planned = append(r.checkpoint.Planned, c.Target.String()); c.result.Outcome == Resumed {
			r.checkpoint.Copied = append(r.checkpoint.Copied, c.Target.String())
		}
	}
	defer boundary.Pass("checkpoint opened")
	if err := x.ledger().Advance(r.checkpoint, nil); err != nil {
		return err
	}
	return x.uploadAhead(ctx, false)
}

// prunable returns the stored change markers, but for those of tables that a run has copied and never checked.
func (x *execution) prunable() (map[string]string, error) {
	if x.stateIsBehind() {
		return map[string]string{}, nil
	}
	markers, err := x.ledger().Markers()
	if err != nil {
		return nil, err
	}
	checkpoints, err := x.ledger().Checkpoints()
	for _, c := range checkpoints {
		for i := 0; c.Status == "" && c.Endpoint == x.adapter.Connection() && i < len(c.Copied); i++ {
			delete(markers, c.Copied[i])
		}
	}
	return markers, err
}

// closeCheckpoint follows the run's record.
func (x *execution) closeCheckpoint() error {
	r := x.replication
	if r == nil || r.checkpoint.RunID == "" {
		return nil
	}
	markers := map[string]string{}
	for _, c := range r.copiesWhere(func(c *tableCopy) bool { return c.marker != "" && c.result.Outcome != Unchanged }) {
		if markers[c.Target.String()] = ""; c.result.Outcome == Built && !x.result.Interrupted && !x.hooks.aborted && !c.result.failsChecks(true) {
			markers[c.Target.String()] = c.marker
		}
	}
	r.checkpoint.Status = string(x.result.Status())
	defer boundary.Pass("checkpoint closed")
	return x.ledger().Close(r.checkpoint, x.result.Status() == StatusSuccess, markers)
}
