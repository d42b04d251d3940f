package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"rockygo/engine/internal/freshness"
	"rockygo/engine/internal/history"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
	"rockygo/internal/text"
	"rockygo/internal/workspace"
)

// Freshness is how old each declared source and model is.
type Freshness struct {
	CheckedAt       time.Time
	Sources, Models []FreshnessCheck
}

// FreshnessCheck is the age of one table, and its grade.
type FreshnessCheck struct {
	Name          string     `json:"name"`
	Pipeline      string     `json:"pipeline"`
	Table         string     `json:"table"`
	LoadedAtField string     `json:"loaded_at_field,omitempty"`
	MeasuredFrom  string     `json:"measured_from"` // warehouse or state_store
	MaxLoadedAt   *time.Time `json:"max_loaded_at,omitempty"`
	AgeSeconds    *int64     `json:"age_seconds,omitempty"`
	WarnAfter     *int64     `json:"warn_after_seconds,omitempty"`
	ErrorAfter    *int64     `json:"error_after_seconds,omitempty"`
	Status        string     `json:"status"` // pass, warn, error or runtime_error
	Message       string     `json:"message,omitempty"`
}

// Count returns how many checks have a status.
func (f *Freshness) Count(status string) (n int) {
	for _, check := range slices.Concat(f.Sources, f.Models) {
		if check.Status == status {
			n++
		}
	}
	return n
}

// Passed reports whether every check was measured, and at worst warns.
func (f *Freshness) Passed() bool {
	return f.Count(freshness.Error)+f.Count(freshness.RuntimeError) == 0
}

// Freshness checks the sources and models of one transformation pipeline, or with "" of all. It only reads.
func (e *Engine) Freshness(ctx context.Context, pipelineName string) (_ *Freshness, err error) {
	defer e.conceal(&err)
	e, done, err := e.withState(ctx, consults)
	if err != nil {
		return nil, err
	}
	defer done(&err)
	pipelines, err := e.pipelinesToMeasure(pipelineName)
	if err != nil {
		return nil, err
	}
	report, readers := &Freshness{CheckedAt: time.Now().UTC().Truncate(time.Second)}, e.newReaders()
	defer readers.close()
	for _, pipeline := range pipelines {
		g := &gauge{Engine: e, pipeline: pipeline, adapter: e.config.Adapter(pipeline.Target.Adapter), readers: readers, now: report.CheckedAt}
		if g.models, err = g.measuredModels(); err != nil {
			return nil, err
		}
		g.builds = sync.OnceValues(g.lastBuilds)
		for i, source := range pipeline.Sources {
			if source.Freshness != nil {
				report.Sources = append(report.Sources, g.source(ctx, source, e.config.Where("pipeline", pipeline.Name, "sources", strconv.Itoa(i), "freshness")))
			}
		}
		for _, def := range g.models {
			report.Models = append(report.Models, g.model(ctx, def))
		}
	}
	return report, ctx.Err()
}

func (e *Engine) pipelinesToMeasure(name string) ([]*project.Pipeline, error) {
	if name == "" {
		return slices.DeleteFunc(slices.Clone(e.config.Pipelines), func(p *project.Pipeline) bool { return p.Type != project.TransformationPipeline }), nil
	}
	switch pipeline, err := e.config.Pipeline(name); {
	case err != nil:
		return nil, err
	case pipeline.Type == project.ReplicationPipeline:
		return nil, fmt.Errorf("pipeline %s is a replication pipeline, which checks freshness with [checks.freshness] during rocky run", name)
	case pipeline.Type != project.TransformationPipeline:
		return nil, fmt.Errorf("pipeline %s is a %s pipeline, and only a transformation pipeline declares freshness", name, pipeline.Type)
	default:
		return []*project.Pipeline{pipeline}, nil
	}
}

// gauge measures the tables of one pipeline.
type gauge struct {
	*Engine
	pipeline *project.Pipeline
	adapter  *project.Adapter
	readers  readers
	now      time.Time
	models   []*project.Model
	builds   func() (map[project.Target]time.Time, error)
}

// measuredModels lists those that have a table and say how fresh it must be. Their SQL is not read.
func (g *gauge) measuredModels() (models []*project.Model, _ error) {
	ws, err := workspace.Load(g.optionsFor(Request{Pipeline: g.pipeline.Name}))
	if errors.Is(err, workspace.ErrNoModels) && len(g.pipeline.Sources) > 0 {
		g.warn("only the sources of pipeline %s are checked: %v", g.pipeline.Name, err)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var faults []error
	problems := slices.Clone(ws.Models.Problems)
	for _, def := range ws.Models.List {
		if !ws.Selects(def) {
			continue
		}
		if problems = append(problems, def.Problems...); def.Freshness != nil && def.Strategy.Type != project.Ephemeral {
			models = append(models, def)
		}
	}
	for _, problem := range problems {
		faults = append(faults, problem)
	}
	if faults != nil {
		return nil, fmt.Errorf("%w:\n%w", errDoesNotLoad, errors.Join(faults...))
	}
	slices.SortStableFunc(models, func(a, b *project.Model) int { return cmp.Compare(a.Name, b.Name) })
	return models, nil
}

func (g *gauge) source(ctx context.Context, source project.DeclaredSource, at text.Location) FreshnessCheck {
	f := source.Freshness
	column := freshness.Column{Table: warehouse.Name{Catalog: source.Catalog, Schema: source.Schema, Table: source.Table}, Name: f.LoadedAtField, Filter: f.Filter}
	check := FreshnessCheck{Name: column.Table.String(), Table: column.Table.String(), LoadedAtField: column.Name, MeasuredFrom: "warehouse"}
	limits, err := freshness.ThresholdsOf(project.Freshness{WarnAfter: f.WarnAfter, ErrorAfter: f.ErrorAfter})
	if err = cmp.Or(err, column.Check()); err != nil {
		return g.grade(check, limits, freshness.Load{}, fmt.Errorf("%s: %w", at, err))
	}
	var load freshness.Load
	from, err := g.readers.on(ctx, g.adapter)
	if err == nil {
		load, err = column.Newest(ctx, from, from)
	}
	return g.grade(check, limits, load, err)
}

func (g *gauge) model(ctx context.Context, def *project.Model) FreshnessCheck {
	column := freshness.Column{Table: warehouse.Name(def.Target), Name: def.Freshness.TimeColumn}
	check := FreshnessCheck{Name: def.Name, Table: def.Target.String(), LoadedAtField: column.Name, MeasuredFrom: "warehouse"}
	limits, err := freshness.ThresholdsOf(*def.Freshness)
	if column.Name == "" {
		check.MeasuredFrom = "state_store"
	} else {
		err = cmp.Or(err, column.Check())
	}
	if err != nil {
		return g.grade(check, limits, freshness.Load{}, fmt.Errorf("%s: %w", def.Where("freshness"), err))
	}
	if column.Name != "" {
		// A warehouse that cannot be reached says nothing about the column.
		from, err := g.readers.on(ctx, g.builtOn(def, g.adapter))
		if err != nil {
			return g.grade(check, limits, freshness.Load{}, err)
		}
		load, err := column.Newest(ctx, from, from)
		if err == nil || def.Sets("freshness", "time_column") {
			return g.grade(check, limits, load, err)
		}
		cause, _, _ := strings.Cut(err.Error(), "\n")
		check.LoadedAtField, check.MeasuredFrom = "", "state_store"
		check.Message = fmt.Sprintf("the inherited time_column %s cannot be read (%s), so the last successful build is measured", column.Name, cause)
	}
	builds, err := g.builds()
	load := freshness.Load{At: builds[g.targetKey(def.Target)]}
	if load.At.IsZero() {
		load.Never = "the state holds no successful build"
	}
	return g.grade(check, limits, load, err)
}

func (g *gauge) targetKey(t project.Target) project.Target {
	usual, _ := g.adapter.Defaults()
	return project.Target{Catalog: strings.ToLower(cmp.Or(t.Catalog, usual)), Schema: strings.ToLower(t.Schema), Table: strings.ToLower(t.Table)}
}

// lastBuilds says when each model's target was last written on the pipeline's warehouse.
func (g *gauge) lastBuilds() (builds map[project.Target]time.Time, err error) {
	path := g.options.Project.State.State
	if g.options.StateOf != nil {
		if path, err = g.options.StateOf(g.pipeline.Name); err != nil {
			return nil, err
		}
	}
	builds, sought := map[project.Target]time.Time{}, map[project.Target]bool{}
	for _, def := range g.models {
		sought[g.targetKey(def.Target)] = true
	}
	return builds, history.Walk(path, time.Time{}, func(run *history.Run) bool {
		if by, err := g.config.Pipeline(run.Pipeline); !run.IsProduction() || err == nil && by.Target.Adapter != g.pipeline.Target.Adapter {
			return true
		}
		for _, m := range run.Models {
			key := g.targetKey(project.Target{Catalog: m.Catalog, Schema: m.Schema, Table: m.Table})
			if m.Status == history.Succeeded && sought[key] {
				builds[key] = m.StartedAt.Add(time.Duration(m.DurationMS) * time.Millisecond).UTC().Truncate(time.Second)
				delete(sought, key)
			}
		}
		return len(sought) > 0
	})
}

// grade completes a check from what was measured, or from why nothing was.
func (g *gauge) grade(check FreshnessCheck, limits freshness.Thresholds, load freshness.Load, err error) FreshnessCheck {
	var remark string
	switch {
	case err != nil:
		check.Status, remark = freshness.RuntimeError, err.Error()
	case load.Never != "":
		check.Status, remark = limits.Worst(), "never loaded: "+load.Never
	default:
		check.MaxLoadedAt, check.AgeSeconds = &load.At, new(g.now.Unix()-load.At.Unix())
		check.Status, remark = limits.Grade(*check.AgeSeconds)
	}
	if check.Message != "" && remark != "" {
		check.Message += "; "
	}
	check.Pipeline, check.WarnAfter, check.ErrorAfter, check.Message = g.pipeline.Name, limits.Warn, limits.Error, g.redact(check.Message+remark)
	return check
}
