package engine

import (
	"context"

	"rockygo/engine/internal/ledger"
	"rockygo/engine/internal/strategy"
	"rockygo/engine/internal/warehouse"
)

// A machine can write a table and then fail to upload, or vanish, and nothing in the remote state
// shows it. So a record that has been shared saves work only if the warehouse bears it out.

// confirmSkip holds a decision to skip a model against what its table now holds.
func (x *execution) confirmSkip(ctx context.Context, s *step, now *recipe, d *Decision) *Decision {
	switch {
	case x.team == nil || d == nil || !d.Skip:
		return d
	case s.work.Existing == warehouse.View:
		now.RunID = s.made.RunID // it will be what it was, so its readers may still be skipped
		return &Decision{Reason: "with remote state a view is always replaced, since its rows do not show its query"}
	case s.made.Output == "":
		return &Decision{Reason: "its last build took no note of its rows"}
	case s.made.Output != x.outputOf(ctx, s):
		return &Decision{Reason: "its table is not as its last recorded build left it"}
	}
	return d
}

// noteOutput gives a model's new record what confirmSkip needs.
func (x *execution) noteOutput(ctx context.Context, s *step, now *recipe) {
	switch {
	case x.team == nil || s.made == nil:
	case s.result.Outcome != Built:
		s.made = nil // it is an old record that nothing has borne out
	case x.asksToSkip() && now.doubt == "":
		s.made.Output = x.outputOf(ctx, s)
	}
}

// outputOf measures a model's table, or gives "" if it cannot.
func (x *execution) outputOf(ctx context.Context, s *step) string {
	x.contents.Delete(s.work.Target)
	defer x.contents.Delete(s.work.Target)
	contents, err := x.contentsOf(ctx, s.work.Target)
	if err != nil {
		return ""
	}
	return contents
}

// dropVacant forgets each partition that is recorded as built with rows, and has none.
func (x *execution) dropVacant(ctx context.Context, s *step, how strategy.Partitioned, known map[string]ledger.Partition) error {
	if x.team == nil {
		return nil
	}
	var filled []string
	for key, p := range known {
		if p.Status == ledger.Computed && (p.Rows == nil || *p.Rows > 0) {
			filled = append(filled, key)
		}
	}
	vacant, err := how.Vacant(ctx, x.warehouse, x.conn, s.work.Target, filled)
	for _, key := range vacant {
		delete(known, key)
	}
	return err
}
