package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"rockygo/engine/internal/planfile"
	"rockygo/internal/workspace"
)

// Plan is a run that has been checked and stored, for Apply to carry out.
type Plan struct {
	ID, Kind, Path string
	CreatedAt      time.Time
	Layers         [][]string  // the models to build, upstream first
	Statements     []Statement // of the tables, and of a model that was asked for by name
	Filter         string
	// Copies is true if it replicates, and Tables is then how many it copies.
	Copies  bool
	Tables  int
	Skipped []Skipped
	// Pipeline and PipelineType are set for a type that neither copies sources nor builds models.
	Pipeline, PipelineType string
}

// Skipped is a model that has no statement of its own.
type Skipped struct{ Model, Reason string }

// planRoot holds .rocky/plans: the working directory.
const planRoot = "."

// Plan checks a request and stores it. It connects only to discover tables, and
// then only reads. If any model it
// needs cannot be built, the error is a *Refusal and nothing is stored.
func (e *Engine) Plan(ctx context.Context, request Request) (_ *Plan, err error) {
	defer e.conceal(&err)
	j, err := e.pipelineJob(ctx, request)
	if err != nil {
		return nil, err
	}
	if !request.Selection.IsEmpty() {
		if err := j.narrowToModel(); err != nil {
			return nil, err
		}
	} else if j.replication == nil && hasModels(j.pipeline) && !request.All && request.Model == "" && request.ModelsDir == "" {
		return nil, fmt.Errorf("a bare plan covers replication, and pipeline %s is a transformation pipeline; "+
			"plan its models with --all, --models DIR or --model NAME, or with --select", j.request.Pipeline)
	}
	if j.workspace != nil {
		if err := j.assessOffline(ctx); err != nil {
			return nil, err
		}
	}
	if refusal := j.refusal(); refusal != nil {
		return nil, refusal
	}
	j.warnOfIdleSettings()
	plan := &Plan{Filter: request.Filter, Copies: j.replication != nil}
	if !hasModels(j.pipeline) {
		plan.Pipeline, plan.PipelineType = j.pipeline.Name, j.pipeline.Type
	}
	if j.replication != nil {
		err = j.previewCopies(ctx, plan)
	} else if j.request.Model != "" {
		plan.Statements, err = j.statements(ctx)
	}
	if err != nil {
		return nil, err
	}
	plan.Skipped = j.skipped()
	return plan, j.store(plan)
}

func (j *job) store(plan *Plan) error {
	payload := j.payload()
	file, err := planfile.New(j.planKind(), payload, j.options.Principal, time.Now())
	if err != nil {
		return err
	}
	plan.ID, plan.Kind, plan.CreatedAt, plan.Layers = file.ID, file.Kind, file.CreatedAt, payload.ExecutionLayers
	if plan.Path, err = file.Write(planRoot); err != nil {
		return fmt.Errorf("cannot write the plan: %w", err)
	}
	return nil
}

// planKind is "replication" for a project that has no models.
func (j *job) planKind() string {
	if j.workspace != nil {
		return planfile.KindRun
	}
	if ws, err := workspace.Load(j.optionsFor(j.request)); err == nil && len(ws.Models.List) > 0 {
		return planfile.KindRun
	}
	return planfile.KindReplication
}

func (j *job) payload() *planfile.Run {
	run := &planfile.Run{
		Pipeline: j.request.Pipeline, RunAll: j.request.All, Parallel: j.request.Parallel,
		Models: []string{}, ExecutionLayers: [][]string{}, Fingerprints: j.fingerprints(),
		Filter: j.request.Filter, Resume: j.request.Resume, ResumeLatest: j.request.ResumeLatest, IdempotencyKey: j.request.IdempotencyKey,
	}
	p := j.request.Partitions
	run.Partition, run.PartitionFrom, run.PartitionTo, run.Latest, run.Missing, run.Lookback = p.Key, p.From, p.To, p.Latest, p.Missing, p.Lookback
	if j.replication != nil {
		run.Sources = sourceSnapshot(j.replication.sources)
	}
	if j.request.Model != "" {
		run.Model = &j.request.Model
	}
	if j.request.ModelsDir != "" {
		run.ModelsDir = new(filepath.ToSlash(filepath.Clean(j.request.ModelsDir)))
	}
	if j.workspace == nil {
		return run
	}
	selected := map[string]bool{}
	for _, s := range j.steps {
		selected[s.model.Name] = s.selected
	}
	for _, layer := range j.snapshot.Layers() {
		if layer = slices.DeleteFunc(slices.Clone(layer), func(name string) bool { return !selected[name] }); len(layer) > 0 {
			run.Models = append(run.Models, layer...)
			run.ExecutionLayers = append(run.ExecutionLayers, layer)
		}
	}
	return run
}

func requestOf(run *planfile.Run) Request {
	request := Request{
		Pipeline: run.Pipeline, All: run.RunAll, Parallel: run.Parallel,
		Filter: run.Filter, Resume: run.Resume, ResumeLatest: run.ResumeLatest, IdempotencyKey: run.IdempotencyKey,
		Partitions: Partitions{run.Partition, run.PartitionFrom, run.PartitionTo, run.Latest, run.Missing, run.Lookback},
	}
	if run.Model != nil {
		request.Model = *run.Model
	}
	if run.ModelsDir != nil {
		request.ModelsDir = filepath.FromSlash(*run.ModelsDir)
	}
	return request
}

// Apply carries out a stored plan as Run would, provided that its models are
// as they were. For an agent the config must be as it was too.
func (e *Engine) Apply(ctx context.Context, id string) (_ *Result, err error) {
	defer e.conceal(&err)
	file, err := planfile.Read(planRoot, id)
	if err != nil {
		return nil, err
	}
	run, err := file.Run()
	if err != nil {
		return nil, err
	}
	planned := run.Fingerprints
	if planned == nil || planned.Scheme != fingerprintScheme {
		return nil, errors.New("plan_snapshot_missing: the plan holds no fingerprint of its models that this release can check; plan again")
	}
	j, err := e.pipelineJob(ctx, requestOf(run))
	switch {
	case errors.Is(err, workspace.ErrUnknownModel), errors.Is(err, workspace.ErrNoModels):
		return nil, modelsChanged(modelChanges(planned.Models, nil))
	case errors.Is(err, errDoesNotLoad): // they did when the plan was made
		return nil, modelsChanged("\n" + err.Error())
	case err != nil:
		return nil, err
	}
	if err := j.gate(); err != nil {
		return nil, err
	}
	if err := j.verify(planned); err != nil {
		return nil, err
	}
	if j.replication != nil && run.Sources == nil {
		return nil, fmt.Errorf("pipeline %s was not a replication pipeline when this plan was made; plan again", j.pipeline.Name)
	} else if j.replication != nil && file.Kind == planfile.KindReplication {
		j.replication.planned = run.Sources
	}
	return j.execute(ctx, id)
}

func (j *job) verify(planned *planfile.Fingerprints) error {
	current := j.fingerprints()
	if changes := modelChanges(planned.Models, current.Models); changes != "" {
		return modelsChanged(changes)
	}
	if j.options.Principal == agent && planned.Config != current.Config {
		return errors.New("plan_config_changed: the config changed since this plan was made; plan again")
	}
	if j.replication != nil && planned.Config != current.Config {
		j.warn("the config changed since this plan was made, so the copies may differ from those that it showed")
	}
	return nil
}

func modelsChanged(changes string) error {
	return fmt.Errorf("plan_models_changed: models changed since this plan was made; plan again%s", changes)
}
