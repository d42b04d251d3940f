package engine

import (
	"context"
	"fmt"

	"rockygo/engine/internal/discovery"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

// productionTarget is a table or view that a pipeline writes.
type productionTarget struct {
	name     warehouse.Name
	strategy string
	// One of these is set.
	step *step
	copy *tableCopy
}

// targetsOf lists the targets of a pipeline that a filter picks, upstream first, for a command that does not run it.
func (e *Engine) targetsOf(ctx context.Context, command, name, filter string) (*job, []productionTarget, error) {
	pipeline, err := e.config.Pipeline(name)
	if err != nil {
		return nil, nil, err
	}
	request := Request{Pipeline: pipeline.Name}
	if !hasModels(pipeline) {
		return nil, nil, fmt.Errorf("pipeline %s is a %s pipeline, and %s covers only transformation and replication pipelines", pipeline.Name, pipeline.Type, command)
	} else if pipeline.Type == project.ReplicationPipeline {
		request.Filter = filter
	}
	j, err := e.pipelineJob(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	if j.replication == nil {
		targets, err := j.modelTargets(filter)
		return j, targets, err
	}
	if err := j.discoverTables(ctx); err != nil {
		return nil, nil, err
	}
	var targets []productionTarget
	for _, c := range j.replication.copies {
		if c.Err != nil {
			return nil, nil, fmt.Errorf("%s: %w", c.Source, c.Err)
		}
		targets = append(targets, productionTarget{name: c.Target, strategy: c.Strategy, copy: c})
	}
	return j, targets, nil
}

// modelTargets narrows the job to the models that a filter picks.
func (j *job) modelTargets(written string) (targets []productionTarget, _ error) {
	filter, err := discovery.ParseFilter(written)
	if _, known := filterValues(&project.Model{})[filter.Key]; err != nil || !known {
		return nil, fmt.Errorf("the filter %q does not suit the transformation pipeline %s; write key=value, where the key is table, model, catalog or schema", written, j.pipeline.Name)
	}
	for _, s := range j.steps {
		def := s.model.Def
		if s.selected = s.selected && filterValues(def)[filter.Key] == filter.Value; s.selected {
			targets = append(targets, productionTarget{name: warehouse.Name(def.Target), strategy: def.Strategy.Type, step: s})
		}
	}
	if targets == nil && written != "" {
		j.warn("the filter %s matches no model", written)
	}
	return targets, nil
}

// filterValues gives what each key of a filter is for a model. The empty filter picks all.
func filterValues(def *project.Model) map[string]string {
	return map[string]string{"": "", "model": def.Name, "table": def.Target.Table, "schema": def.Target.Schema, "catalog": def.Target.Catalog}
}
