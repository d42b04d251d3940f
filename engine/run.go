package engine

import (
	"context"
	"time"

	"rockygo/engine/internal/history"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/store"
)

// Run builds the requested models. An error means that no model was started;
// models that fail, and an interruption, are in the Result.
func (e *Engine) Run(ctx context.Context, request Request) (_ *Result, err error) {
	defer e.conceal(&err)
	j, err := e.pipelineJob(ctx, request)
	if err != nil {
		return nil, err
	}
	if request.ContractsDir != "" && request.Model != "" && request.Pipeline != "" {
		if err := j.requireContract(); err != nil {
			return nil, err
		}
	}
	if !request.Selection.IsEmpty() && j.selectedNames() == nil {
		j.warn("the selection has no model to build")
		return j.newResult(time.Now(), ""), nil
	}
	if err := j.gate(); err != nil {
		return nil, err
	}
	return j.execute(ctx, "")
}

// pipelineJob is newJob for a request that has to name one pipeline.
func (e *Engine) pipelineJob(ctx context.Context, request Request) (*job, error) {
	pipeline, err := e.pipelineFor(request)
	if err != nil {
		return nil, err
	}
	if _, err := warehouseOf(e.config.Adapter(pipeline.Target.Adapter)); err != nil {
		return nil, err
	}
	request.Pipeline = pipeline.Name
	return e.newJob(ctx, request)
}

// execution is a job that holds the run lock and the warehouse.
type execution struct {
	*job
	conn   warehouse.Conn
	result *Result
}

func (j *job) newResult(start time.Time, planID string) *Result {
	return &Result{
		RunID: history.NewID(start), PlanID: planID, StartedAt: start, Parallel: j.request.Parallel,
		Pipeline: j.workspace.Pipeline.Name, PipelineType: j.workspace.Pipeline.Type,
	}
}

func (j *job) execute(ctx context.Context, planID string) (*Result, error) {
	if err := j.workspace.Adapter.Ready(); err != nil {
		return nil, err
	}
	j.warnOfIdleSettings()
	if err := j.workspace.SchemaFileErr; err != nil {
		j.warn("%v", err)
	}
	start, state := time.Now(), j.options.Project.State.State
	x := &execution{job: j, result: j.newResult(start, planID)}
	release, err := store.Lock(ctx, state, "rocky run "+x.result.RunID)
	if err != nil {
		return nil, err
	}
	defer release()
	if err := history.Prepare(state); err != nil {
		return nil, err
	}
	audit := history.Observe(ctx, j.config.Dir, j.options.Principal, j.options.PrincipalID)
	if err := x.runStages(ctx); err != nil && ctx.Err() == nil {
		return nil, err
	}
	x.conclude()
	if err := history.Record(state, x.record(audit)); err != nil {
		j.warn("the run is missing from the history: %v", err)
	}
	return x.result, nil
}

func (x *execution) runStages(ctx context.Context) (err error) {
	if x.conn, err = x.connect(ctx, x.workspace.Adapter, warehouse.ReadWrite); err != nil {
		return err
	}
	defer x.disconnect(x.conn)
	for _, stage := range []func(context.Context) error{
		x.describeSources,
		x.assess,
		x.prepareTargets,
		x.build,
	} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

// conclude lists the selected models in the result, and any other whose
// failure held them back.
func (x *execution) conclude() {
	x.result.Duration = time.Since(x.result.StartedAt)
	for _, s := range x.steps {
		if s.selected || s.result.Outcome == Failed {
			x.result.Models = append(x.result.Models, s.result)
			x.result.Interrupted = x.result.Interrupted || s.result.Outcome == NotStarted || s.result.Outcome == Interrupted
		}
	}
}

var recordedAs = map[Outcome]string{Built: history.Succeeded, Failed: history.Failed, Interrupted: history.Interrupted}

func (x *execution) record(audit history.Audit) *history.Run {
	r := x.result
	run := &history.Run{
		ID: r.RunID, StartedAt: r.StartedAt.UTC(), DurationMS: r.Duration.Milliseconds(), Status: string(r.Status()),
		Trigger: "Manual", Pipeline: r.Pipeline, PlanID: r.PlanID, Interrupted: r.Interrupted, Audit: audit,
	}
	for _, s := range x.steps {
		m := s.result
		if recordedAs[m.Outcome] == "" {
			continue
		}
		entry := history.Execution{
			Model: m.Name, Catalog: m.Target.Catalog, Schema: m.Target.Schema, Table: m.Target.Table,
			Strategy: m.Strategy, Status: recordedAs[m.Outcome], StartedAt: run.StartedAt,
			DurationMS: m.Duration.Milliseconds(), Rows: m.Rows, SQLHash: m.SQLHash,
		}
		if !m.StartedAt.IsZero() {
			entry.StartedAt, entry.RecipeHash, entry.HashScheme = m.StartedAt.UTC(), recipeHash(s), recipeScheme
		}
		run.Models = append(run.Models, entry)
	}
	return run
}
