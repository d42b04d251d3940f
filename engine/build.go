package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rockygo/engine/internal/schedule"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/boundary"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// build sends each model to the warehouse as soon as its inputs are built.
func (x *execution) build(ctx context.Context) error {
	tasks := x.tasks()
	progress := x.newTracker()
	defer progress.update(func(p *Progress) { p.Over = true })
	verdicts := schedule.Run(ctx, tasks, x.request.Parallel, func(i int) schedule.Verdict {
		s := x.steps[i]
		if !s.selected {
			return schedule.Done
		}
		if !x.beforeModel(&s.result) {
			return schedule.Failed
		}
		s.result.StartedAt = time.Now()
		progress.started(&s.result)
		x.buildStep(ctx, s)
		s.result.Duration = time.Since(s.result.StartedAt)
		progress.finished(&s.result)
		x.afterModel(&s.result)
		return x.verdictOn(s)
	})
	x.contain(tasks, verdicts)
	return nil
}

// holdBackReaders keeps models from reading a table that this run has failed to copy, or whose checks have failed.
func (x *execution) holdBackReaders(context.Context) error {
	if x.replication == nil {
		return nil
	}
	unsound := map[warehouse.Name]string{}
	key := func(schema, table string) warehouse.Name {
		return warehouse.Name{Schema: x.conn.Fold(schema), Table: x.conn.Fold(table)}
	}
	for _, c := range x.replication.copies {
		if r := &c.result; r.Outcome == Failed || r.Outcome == Cancelled || r.failsChecks(x.result.FailOnCheck) {
			unsound[key(c.Target.Schema, c.Target.Table)] = c.Target.String()
		}
	}
	for _, s := range x.steps {
		for _, read := range s.model.External {
			if cause := unsound[key(read.Schema, read.Table)]; cause != "" && (s.selected || isEphemeral(s.model)) && s.result.Failure == nil {
				s.result.blockOn(&ModelResult{Name: cause, Outcome: Failed})
			}
		}
	}
	return nil
}

func (x *execution) tasks() []schedule.Task {
	index := make(map[string]int, len(x.steps))
	for i, s := range x.steps {
		index[s.model.Name] = i
	}
	tasks := make([]schedule.Task, len(x.steps))
	for i, s := range x.steps {
		tasks[i].Broken = s.result.Outcome == Failed || s.result.Outcome == Contained
		for _, upstream := range s.model.Upstream {
			tasks[i].Needs = append(tasks[i].Needs, index[upstream])
		}
	}
	return tasks
}

func (x *execution) buildStep(ctx context.Context, s *step) {
	switch err := x.write(ctx, s); {
	case err == nil:
		boundary.Pass("built")
		s.result.Outcome, s.result.Watermark = Built, x.watermarkOf(ctx, s.model.Def)
	case ctx.Err() != nil:
		s.result.Outcome = Interrupted
	case errors.Is(err, warehouse.ErrNotFound):
		x.reject(s, fmt.Errorf("%w%s", err, x.hintAtMissingInput(s)))
	default:
		x.reject(s, err)
	}
}

func (x *execution) write(ctx context.Context, s *step) error {
	s.work.Conn = x.conn
	statements, err := s.strategy.Statements(ctx, x.warehouse, s.work)
	if _, inQuery := errors.AsType[*warehouse.LineError](err); inQuery {
		return fmt.Errorf("%s: %w", s.model.Def.File.Path, err)
	} else if err != nil {
		return err
	}
	if s.result.Rows, err = x.conn.Write(ctx, statements...); err != nil {
		return fmt.Errorf("%s: %w", x.placeOf(s, err, statements), err)
	}
	return nil
}

// watermarkOf gives an incremental model's newest timestamp, or "". It is only for the report.
func (x *execution) watermarkOf(ctx context.Context, def *project.Model) string {
	if def.Strategy.Type != project.Incremental {
		return ""
	}
	column, target := x.warehouse.Identifier(def.Strategy.Keys.TimestampColumn), x.warehouse.Relation(warehouse.Name(def.Target))
	if rows, err := x.conn.Query(ctx, "SELECT max("+column+") FROM "+target); err == nil {
		if newest, ok := rows[0][0].(time.Time); ok {
			return newest.UTC().Format(time.RFC3339Nano)
		}
	}
	return ""
}

// placeOf gives the model's file or, if the warehouse named a line of the query, the file and line that it came from.
func (x *execution) placeOf(s *step, err error, statements []string) string {
	if fault, ok := errors.AsType[*warehouse.LineError](err); ok && s.model.Def.Language == project.SQL {
		// What fills a marker in has no line break, so the text before the first places the query.
		head, _, _ := strings.Cut(s.work.Query, "@incremental_filter")
		for _, statement := range statements {
			before, _, found := strings.Cut(statement, head)
			if line := fault.Line - strings.Count(before, "\n"); found && line > 0 {
				whole, _ := x.snapshot.Excerpt(s.model, "")
				at := whole.Line(line)
				return fmt.Sprintf("%s:%d", at.File.Path, at.File.Position(at.Start, text.Bytes).Line+1)
			}
		}
	}
	return s.model.Def.File.Path
}

// hintAtMissingInput gives a line on the likeliest reason that a model found
// nothing to read, or "".
func (x *execution) hintAtMissingInput(s *step) string {
	for _, name := range s.model.Upstream {
		if def := x.snapshot.Model(name).Def; !x.workspace.Selects(def) {
			return fmt.Sprintf("\nit reads %s as already built; run pipeline %s first", name, x.workspace.PipelineOf(def).Name)
		}
	}
	switch {
	case x.request.Model != "" && len(s.model.Upstream) > 0:
		return fmt.Sprintf("\n--model reads %s as already built; run without it to build them too", someOf(s.model.Upstream))
	case x.request.isNarrowed() && slices.ContainsFunc(s.model.Upstream, func(name string) bool { return !slices.Contains(x.selectedNames(), name) }):
		return fmt.Sprintf("\nthe models that are not selected are read as already built; select +%s to build them too", s.model.Name)
	case x.readsSeed(s):
		return "\nit reads a seed; load that with rocky seed"
	case x.workspace.SeedScript != "" && len(s.model.External) > 0:
		return fmt.Sprintf("\nif its sources come from %s, load them with rocky seed --script", x.workspace.SeedScript)
	default:
		return ""
	}
}

func (x *execution) verdictOn(s *step) schedule.Verdict {
	switch {
	case s.result.Outcome == Built:
		return schedule.Done
	case s.result.Outcome == Failed && !x.config.Resilience.ContainFailures:
		return schedule.Fatal
	default:
		return schedule.Failed
	}
}

// contain says what held back each model that did not start. Steps come
// upstream first, so one pass carries a failure all the way down.
func (x *execution) contain(tasks []schedule.Task, verdicts []schedule.Verdict) {
	fatal := slices.Index(verdicts, schedule.Fatal)
	for i, s := range x.steps {
		r := &s.result
		if r.Outcome != NotStarted || verdicts[i] == schedule.Done {
			continue
		}
		for _, need := range tasks[i].Needs {
			r.blockOn(&x.steps[need].result)
		}
		if r.Outcome == NotStarted && fatal >= 0 {
			r.blockOn(&x.steps[fatal].result)
		}
	}
}

func (r *ModelResult) blockOn(other *ModelResult) {
	cause := other.Cause
	if other.Outcome == Failed {
		cause = other.Name
	}
	if cause == "" {
		return
	}
	if r.Outcome != Contained {
		r.Outcome, r.Cause = Contained, cause
	}
	r.BlockedBy = append(r.BlockedBy, other.Name)
}
