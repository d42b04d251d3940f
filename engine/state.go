package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rockygo/engine/internal/history"
	"rockygo/engine/internal/ledger"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
	"rockygo/internal/store"
	"rockygo/internal/text"
	"rockygo/schemacache"
)

// Watermark is the newest timestamp that a target held after its last good copy.
type Watermark = ledger.Watermark

// Watermarks lists the stored watermarks by table, and gives the state file's format, which is 0 if there is none.
func (e *Engine) Watermarks() (marks []Watermark, format int, err error) {
	e, done, err := e.withState(context.Background(), reads)
	if err != nil {
		return nil, 0, err
	}
	defer done(&err)
	if format, err = store.FormatOf(string(e.ledger())); err == nil {
		marks, err = e.ledger().Watermarks()
	}
	return marks, format, err
}

func editsUnless(dryRun bool) stateUse {
	if dryRun {
		return reads
	}
	return edits
}

// ClearSchemaCache forgets the cached columns of every source, in the remote state too if they are replicated.
func (e *Engine) ClearSchemaCache(ctx context.Context, dryRun bool) (tables int, err error) {
	if e.config != nil && e.config.Cache.Schemas.Replicate {
		var done func(*error)
		if e, done, err = e.withState(ctx, editsUnless(dryRun)); err != nil {
			return 0, err
		}
		defer done(&err)
	}
	return schemacache.Clear(e.options.Project.State.SchemaCache, dryRun)
}

// Reconciled is a stored watermark and what its target says. Either is "" if there is none.
type Reconciled struct{ Table, Previous, Value string }

// ReconcileWatermarks sets the stored watermarks of some incremental tables of a
// pipeline, or of all, to their targets' maxima. It only reads the warehouse.
func (e *Engine) ReconcileWatermarks(ctx context.Context, pipeline string, tables []string, dryRun bool) (_ []Reconciled, err error) {
	defer e.conceal(&err)
	e, done, err := e.withState(ctx, editsUnless(dryRun))
	if err != nil {
		return nil, err
	}
	defer done(&err)
	j, err := e.copyingJob(ctx, pipeline)
	if err != nil {
		return nil, err
	}
	if !dryRun {
		release, err := store.Lock(ctx, string(j.ledger()), "rocky state reconcile-watermark")
		if err != nil {
			return nil, err
		}
		defer release()
	}
	if err := j.discoverTables(ctx); err != nil {
		return nil, err
	}
	copies, err := j.incrementalTables(tables)
	if err != nil {
		return nil, err
	}
	list, err := j.readWatermarks(ctx, copies)
	if err != nil || dryRun {
		return list, err
	}
	marks := make([]Watermark, len(list))
	for i, r := range list {
		marks[i] = Watermark{Table: r.Table, Value: r.Value, UpdatedAt: time.Now().UTC().Truncate(time.Second)}
	}
	return list, j.ledger().SetWatermarks(marks)
}

func (e *Engine) copyingJob(ctx context.Context, name string) (*job, error) {
	pipeline, err := e.config.Pipeline(name)
	if err != nil {
		return nil, err
	} else if pipeline.Type != project.ReplicationPipeline {
		return nil, fmt.Errorf("pipeline %s is a %s pipeline, and only a replication pipeline has watermarks", pipeline.Name, pipeline.Type)
	}
	return e.pipelineJob(ctx, Request{Pipeline: pipeline.Name})
}

func (j *job) incrementalTables(named []string) ([]*tableCopy, error) {
	copies := j.replication.copiesWhere(func(c *tableCopy) bool { return c.Strategy == project.Incremental && c.Err == nil })
	var targets []string
	for _, c := range copies {
		targets = append(targets, c.Target.String())
	}
	for _, name := range named {
		if slices.ContainsFunc(targets, func(target string) bool { return strings.EqualFold(target, name) }) {
			continue
		}
		if nearest := text.Nearest(name, slices.Values(targets)); nearest != "" {
			return nil, fmt.Errorf("%s is not an incremental target of pipeline %s; did you mean %s?", name, j.pipeline.Name, nearest)
		}
		return nil, fmt.Errorf("%s is not an incremental target of pipeline %s; name one as catalog.schema.table", name, j.pipeline.Name)
	}
	return slices.DeleteFunc(copies, func(c *tableCopy) bool {
		return named != nil && !slices.ContainsFunc(named, func(name string) bool { return strings.EqualFold(name, c.Target.String()) })
	}), nil
}

func (j *job) readWatermarks(ctx context.Context, copies []*tableCopy) (list []Reconciled, _ error) {
	stored, err := j.ledger().Watermarks()
	if err != nil {
		return nil, err
	}
	conn, err := j.connect(ctx, j.adapter, warehouse.ReadOnly)
	if err != nil {
		return nil, err
	}
	defer j.disconnect(conn)
	copier := j.copier(conn, "")
	if err := describeTables(ctx, copier, copies); err != nil {
		return nil, err
	}
	for _, c := range copies {
		r := Reconciled{Table: c.Target.String()}
		if i, found := slices.BinarySearchFunc(stored, r.Table, func(w Watermark, table string) int { return strings.Compare(w.Table, table) }); found {
			r.Previous = stored[i].Value
		}
		if !errors.Is(c.found.Target.Err, warehouse.ErrNotFound) {
			values, err := copier.Watermarks(ctx, c.Table)
			if err != nil {
				return nil, fmt.Errorf("cannot read the watermark of %s: %w", c.Target, err)
			}
			r.Value = values[0]
		}
		list = append(list, r)
	}
	return list, nil
}

// Sweep is what applying [state.retention] did, or would do.
type Sweep struct {
	project.StateRetention
	RunsDeleted, RunsKept           int
	DecisionsDeleted, DecisionsKept int
}

// SweepState deletes the records of runs and of policy decisions that [state.retention] no longer keeps.
func (e *Engine) SweepState(dryRun bool) (sweep Sweep, err error) {
	e, done, err := e.withState(context.Background(), editsUnless(dryRun))
	if err != nil {
		return sweep, err
	}
	defer done(&err)
	sweep.StateRetention = e.config.State.Retention
	before := func(domain string) time.Time {
		if !slices.Contains(sweep.AppliesTo, domain) {
			return time.Time{}
		}
		return time.Now().AddDate(0, 0, -sweep.MaxAgeDays)
	}
	if sweep.RunsDeleted, sweep.RunsKept, err = history.Sweep(string(e.ledger()), before("history"), sweep.MinRunsKept, dryRun); err == nil {
		sweep.DecisionsDeleted, sweep.DecisionsKept, err = e.ledger().SweepDecisions(before("audit"), sweep.MinRunsKept, dryRun)
	}
	return sweep, err
}

// sweepAfterRun keeps the state file from growing for ever. It never fails a run.
func (e *Engine) sweepAfterRun() {
	settings, start := e.config.State, time.Now()
	due, err := e.ledger().SweepIsDue(time.Duration(settings.Retention.SweepIntervalSeconds) * time.Second)
	if due && err == nil {
		_, err = e.SweepState(false)
		err = errors.Join(err, e.ledger().ForgetClaims(settings.Idempotency))
	}
	if err != nil {
		e.warn("old state was not swept: %v", err)
	} else if took := time.Since(start); due && took.Milliseconds() > settings.Retention.SweepBudgetMS {
		e.warn("sweeping old state took %s, which is over sweep_budget_ms", took.Round(time.Millisecond))
	}
}
