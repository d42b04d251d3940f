package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"rockygo/engine/internal/history"
)

// onOwnFile does some work on the engine's own state file.
func (e *Engine) onOwnFile(work func(*teamFile) error) error {
	e.team.mu.Lock()
	defer e.team.mu.Unlock()
	return work(e.team.files[string(e.ledger())])
}

func (e *Engine) mustUpload() bool {
	return e.team.use == edits || e.config.State.OnUploadFailure == "fail"
}

// uploadAhead shares what has been recorded of a write that is about to be made, so that a machine
// which then vanishes does not take it along. An error forbids the write. Unless the upload is
// essential, on_upload_failure says whether there is one, and a store that has just failed is left alone.
func (e *Engine) uploadAhead(ctx context.Context, essential bool) error {
	if e.team == nil {
		return nil
	}
	e.team.mu.Lock()
	defer e.team.mu.Unlock()
	essential = essential || e.mustUpload()
	for _, f := range e.team.files {
		if f.behind == nil && (essential || f.stumbled == nil) {
			f.stumbled = f.Upload(ctx)
		}
		if err := cmp.Or(f.behind, f.stumbled); essential && err != nil {
			f.gaveUp = true
			return err
		}
	}
	return ctx.Err()
}

// joinTeam brings the state up to date for a run that holds the lock, and notes which runs came before it.
func (x *execution) joinTeam(ctx context.Context) error {
	if x.config.State.Backend == "local" && x.config.State.ConcurrencyControl == "cas" {
		x.warn("%s: concurrency_control has no effect on local state", x.config.Where("state", "concurrency_control"))
	}
	if x.team == nil {
		return nil
	}
	if err := x.uploadAhead(ctx, false); err != nil {
		return err
	}
	return x.onOwnFile(func(f *teamFile) error {
		if x.team.own[x.result.RunID] = true; f.earlier == nil {
			f.earlier = f.Keys(history.Bucket)
		}
		return nil
	})
}

// uploadRun follows a run's record, and reports whether the team now has it. Under cas the
// run fails if another has ended beside it, for the two may have written the same tables.
func (x *execution) uploadRun(ctx context.Context, audit history.Audit) (shared bool) {
	if x.team == nil {
		return true
	}
	fault := x.onOwnFile(func(f *teamFile) error {
		if f.behind != nil {
			return nil //nolint:nilerr // the run was warned of it when it began
		}
		err := f.Upload(context.WithoutCancel(ctx)) // what Ctrl-C has cut short is shared too
		shared, f.gaveUp = err == nil, err != nil
		switch rivals := x.rivals(f); {
		case err != nil && x.mustUpload():
			return err
		case err != nil:
			x.warn("%v; this run's records stay on this machine, whose next upload takes them along", err)
		case rivals != nil && x.config.State.ConcurrencyControl == "cas":
			return fmt.Errorf("the state %s was changed during this run by %s, which may have written the same tables; "+
				"the records of both are kept: run again, or give runs that overlap their own --state-namespace", f.Address(), someOf(rivals))
		}
		return nil
	})
	if fault != nil {
		x.result.Faults = append(x.result.Faults, x.redact(fault.Error()))
		if err := history.Record(string(x.ledger()), x.record(audit)); err != nil {
			x.warn("the history does not show that the run failed: %v", err)
		}
	}
	return shared
}

// rivals lists the runs of other commands that have reached the remote state since this one's began.
func (x *execution) rivals(f *teamFile) (ids []string) {
	for key := range f.Keys(history.Bucket) {
		if id := history.IDIn(key); f.earlier != nil && !f.earlier[key] && !x.team.own[id] {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// uploadRest ends a command by sharing whatever it has recorded and not yet uploaded.
func (e *Engine) uploadRest(ctx context.Context) (failed error) {
	for _, f := range e.team.files {
		if e.team.use < edits || f.behind != nil || f.gaveUp {
			continue
		}
		changed, err := f.HasChanges()
		if changed && err == nil {
			err = f.Upload(ctx)
		}
		if err == nil {
			continue
		}
		if err = fmt.Errorf("%w; what this command has done is recorded on this machine alone, whose next upload takes it along", err); e.mustUpload() {
			failed = errors.Join(failed, err)
		} else {
			e.warn("%v", err)
		}
	}
	return failed
}
