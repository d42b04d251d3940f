package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rockygo/compiler"
	"rockygo/engine/internal/strategy"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
	"rockygo/internal/workspace"
)

// errDoesNotLoad starts an error that Apply tells apart.
var errDoesNotLoad = errors.New("the project's files do not load")

// job is a Request resolved against one reading of the project's files.
type job struct {
	*Engine
	request   Request
	workspace *workspace.Workspace
	warehouse warehouse.Warehouse
	snapshot  *compiler.Snapshot
	steps     []*step // the selected models and all that they read, upstream first
}

// step is one model of a job. Each stage fills in more of it.
type step struct {
	model    *compiler.Model
	selected bool // to be built, and not only read as it exists
	strategy strategy.Strategy
	work     strategy.Work
	result   ModelResult
}

func (s *step) fail(kind, message string) {
	s.result.Outcome = Failed
	s.result.Failure = &Failure{Model: s.model.Name, Kind: kind, Message: message}
}

// buildable reports whether the model is selected and no stage has failed it.
func (s *step) buildable() bool { return s.selected && s.result.Failure == nil }

// newJob reads the project and selects models. It connects to nothing.
func (e *Engine) newJob(ctx context.Context, request Request) (*job, error) {
	ws, snapshot, err := e.load(ctx, request)
	if err != nil {
		return nil, err
	}
	return e.jobOn(ws, snapshot, request)
}

func (e *Engine) jobOn(ws *workspace.Workspace, snapshot *compiler.Snapshot, request Request) (j *job, err error) {
	j = &job{Engine: e, request: request, workspace: ws, snapshot: snapshot}
	if j.warehouse, err = warehouseOf(ws.Adapter); err != nil {
		return nil, err
	}
	return j, j.selectModels()
}

func (e *Engine) optionsFor(request Request) workspace.Options {
	options := e.options.Project
	options.Pipeline, options.ModelsDir, options.Vars = request.Pipeline, request.ModelsDir, request.Vars
	options.KeepGoing = true // only a command that relies on the schema file fails with it
	return options
}

func (e *Engine) load(ctx context.Context, request Request) (*workspace.Workspace, *compiler.Snapshot, error) {
	ws, err := workspace.Load(e.optionsFor(request))
	if err != nil {
		return nil, nil, err
	}
	snapshot, err := e.compile(ctx, ws)
	return ws, snapshot, err
}

// compile checks a project against its stored source schemas, and refuses one
// whose files do not load.
func (e *Engine) compile(ctx context.Context, ws *workspace.Workspace) (*compiler.Snapshot, error) {
	for _, warning := range ws.Warnings {
		e.warn("%s", warning)
	}
	snapshot := compiler.New(ws.Inputs())
	diagnostics, err := snapshot.Diagnostics(ctx)
	if err != nil {
		return nil, err
	}
	if faults := slices.DeleteFunc(diagnostics, func(d compiler.Diagnostic) bool { return !d.Code.FailsLoad() }); len(faults) > 0 {
		return nil, fmt.Errorf("%w:\n%s", errDoesNotLoad, listDiagnostics(faults))
	}
	return snapshot, nil
}

// pipelineFor names the pipeline whose models a request builds.
func (e *Engine) pipelineFor(request Request) (*project.Pipeline, error) {
	pipeline, err := e.config.Pipeline(request.Pipeline)
	switch {
	case err != nil:
		return nil, err
	case pipeline.Type == project.TransformationPipeline, pipeline.Type == project.ReplicationPipeline && request.Model != "":
		return pipeline, nil
	case pipeline.Type == project.ReplicationPipeline:
		return nil, fmt.Errorf(`%w; build models with --model, or in a pipeline with type = "transformation"`, unsupportedPipeline(pipeline))
	default:
		return nil, unsupportedPipeline(pipeline)
	}
}

func unsupportedPipeline(pipeline *project.Pipeline) error {
	return fmt.Errorf("pipeline %s is a %s pipeline, which is not supported by this release", pipeline.Name, pipeline.Type)
}

// selectModels makes a step of each model to build, and of all that those read.
func (j *job) selectModels() error {
	wanted, err := j.wantedModels()
	if err != nil {
		return err
	}
	needed := withAncestors(j.snapshot, wanted)
	for _, name := range slices.Concat(j.snapshot.Layers()...) {
		if m := j.snapshot.Model(name); needed[name] {
			j.steps = append(j.steps, &step{
				model:    m,
				selected: wanted[name] && !isEphemeral(m),
				result:   ModelResult{Name: name, Target: m.Def.Target, Strategy: m.Def.Strategy.Type},
			})
		}
	}
	return nil
}

func (j *job) wantedModels() (map[string]bool, error) {
	only := j.request.Model
	if only == "" {
		wanted := map[string]bool{}
		for _, m := range j.snapshot.Models() {
			if j.workspace.Selects(m.Def) {
				wanted[m.Name] = true
			}
		}
		return wanted, nil
	}
	switch m, err := j.workspace.Find(j.snapshot, only); {
	case err != nil:
		return nil, err
	case isEphemeral(m):
		return nil, fmt.Errorf("model %s is ephemeral, so there is nothing to build (E038)", only)
	}
	return map[string]bool{only: true}, nil
}

func isEphemeral(m *compiler.Model) bool { return m.Def.Strategy.Type == project.Ephemeral }

func withAncestors(snapshot *compiler.Snapshot, names map[string]bool) map[string]bool {
	found := maps.Clone(names)
	for queue := slices.Collect(maps.Keys(names)); len(queue) > 0; queue = queue[1:] {
		for _, upstream := range snapshot.Model(queue[0]).Upstream {
			if !found[upstream] {
				found[upstream] = true
				queue = append(queue, upstream)
			}
		}
	}
	return found
}

// models returns the model of every step.
func (j *job) models() []*compiler.Model {
	models := make([]*compiler.Model, len(j.steps))
	for i, s := range j.steps {
		models[i] = s.model
	}
	return models
}

// someOf lists the first few names, and counts the rest.
func someOf(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
