package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/history"
	"rockygo/engine/internal/hook"
)

// withHooks gives a run its hooks, and tells them how it ended. By then it has
// let go of the warehouse and the lock, so a hook may start another run.
func (x *execution) withHooks(ctx context.Context, run func(context.Context) error) error {
	hooks, stages := x.newAnnouncer(ctx)
	x.hooks = hooks
	defer hooks.close()
	err := run(stages)
	if err == nil && x.result.Status() == StatusSuccess {
		count := x.result.Count(Built) + x.result.CountTables(Built, Checked)
		hooks.fire(hook.Event{Kind: hook.PipelineComplete, DurationMS: new(x.result.Duration.Milliseconds()), Metadata: hook.Metadata{"table_count": count}})
	}
	x.failLate(ctx)
	if err != nil || x.result.Status() != StatusSuccess {
		if ctx.Err() != nil {
			hooks.ctx = context.WithoutCancel(ctx)
		}
		hooks.fire(hook.Event{Kind: hook.PipelineError, Error: x.result.trouble(err)})
		for _, abort := range hooks.takeAborts() {
			x.warn("%s", abort) // the run has failed already
		}
	}
	return err
}

// failLate fails a run for a hook that aborted after the run was recorded.
func (x *execution) failLate(ctx context.Context) {
	aborts := x.hooks.takeAborts()
	if aborts == nil {
		return
	}
	x.result.Faults = append(x.result.Faults, aborts...)
	audit := history.Observe(ctx, x.config.Dir, x.options.Principal, x.options.PrincipalID)
	if err := history.Record(x.options.Project.State.State, x.record(audit)); err != nil {
		x.warn("the history does not show that the run failed: %v", err)
	}
}

// announceStart returns an error if the run is not to begin.
func (x *execution) announceStart() error {
	x.hooks.fire(hook.Event{Kind: hook.PipelineStart})
	if aborts := x.hooks.takeAborts(); aborts != nil {
		return errors.New(aborts[0])
	}
	return x.hooks.ctx.Err()
}

// settle adds the verdicts of hooks and budgets to a concluded result. What an
// abort has stopped was given up, and not interrupted.
func (x *execution) settle() {
	r := x.result
	if x.hooks.aborted && x.hooks.ctx.Err() == nil {
		giveUp := func(m *ModelResult) {
			if m.Outcome == NotStarted || m.Outcome == Interrupted {
				m.Outcome = Cancelled
			}
		}
		for i := range r.Models {
			giveUp(&r.Models[i])
		}
		for i := range r.Tables {
			giveUp(&r.Tables[i].ModelResult)
		}
		r.Interrupted = false
	}
	x.enforceBudgets()
	r.Faults = append(x.hooks.takeAborts(), r.Faults...)
}

// trouble says in a few lines why a run did not succeed.
func (r *Result) trouble(err error) string {
	if r.Interrupted || errors.Is(err, context.Canceled) {
		return "the run was interrupted"
	} else if err != nil {
		return err.Error()
	}
	lines := slices.Clone(r.Faults)
	note := func(m *ModelResult) {
		if m.Failure != nil {
			lines = append(lines, m.Failure.Model+" failed: "+m.Failure.Message)
		}
	}
	for i := range r.Tables {
		t := &r.Tables[i]
		note(&t.ModelResult)
		for _, c := range t.Checks {
			if !c.Passed && c.Severity == "error" {
				lines = append(lines, fmt.Sprintf("%s failed the check %s: %s", t.Target, c.Name, c.Summary))
			}
		}
	}
	for i := range r.Models {
		note(&r.Models[i])
	}
	const shown = 10
	if len(lines) > shown {
		lines = append(lines[:shown], fmt.Sprintf("and %d more", len(lines)-shown))
	}
	return strings.Join(lines, "\n")
}

func (x *execution) announceDiscovery(ctx context.Context) error {
	x.hooks.fire(hook.Event{Kind: hook.DiscoverComplete, Metadata: hook.Metadata{"connector_count": len(x.replication.sources)}})
	return ctx.Err()
}

func (x *execution) announceCompile(ctx context.Context) error {
	x.hooks.fire(hook.Event{Kind: hook.CompileComplete, Metadata: hook.Metadata{"model_count": len(x.selectedNames())}})
	return ctx.Err()
}

// announceRejects tells of the models that have failed without being run.
func (x *execution) announceRejects(ctx context.Context) error {
	for _, s := range x.steps {
		x.afterModel(&s.result)
	}
	x.hooks.flush()
	return ctx.Err()
}

func (x *execution) announceState() { x.hooks.fire(hook.Event{Kind: hook.StateSynced}) }

// beforeModel reports whether the model may be built.
func (x *execution) beforeModel(m *ModelResult) bool {
	return x.hooks.fireMidway(hook.Event{Kind: hook.BeforeModelRun, Model: m.Name})
}

func (x *execution) afterModel(m *ModelResult) {
	switch m.Outcome {
	case Built:
		x.hooks.fireMidway(hook.Event{Kind: hook.AfterModelRun, Model: m.Name, DurationMS: new(m.Duration.Milliseconds())})
	case Failed:
		x.hooks.fireMidway(hook.Event{Kind: hook.ModelError, Model: m.Name, Error: m.Failure.Message})
	}
}

// beforeTable reports whether the table may be written.
func (x *execution) beforeTable(t *TableResult) bool {
	return x.hooks.fireMidway(hook.Event{Kind: hook.BeforeMaterialize, Table: t.Target.String()})
}

// afterTable follows a table's last attempt.
func (x *execution) afterTable(t *TableResult) {
	switch t.Outcome {
	case Built:
		facts := hook.Metadata{}
		if t.Rows != nil {
			facts["row_count"] = *t.Rows
		}
		x.hooks.fireMidway(hook.Event{Kind: hook.AfterMaterialize, Table: t.Target.String(), DurationMS: new(t.Duration.Milliseconds()), Metadata: facts})
	case Failed:
		x.hooks.fireMidway(hook.Event{Kind: hook.MaterializeError, Table: t.Target.String(), Error: t.Failure.Message})
	}
}

// beforeDrift reports whether the table may be made to follow its source's columns.
func (x *execution) beforeDrift(t *TableResult, columns []string) bool {
	return x.hooks.fireMidway(hook.Event{Kind: hook.DriftDetected, Table: t.Target.String(), Metadata: hook.Metadata{"drifted_columns": columns}})
}

func (x *execution) beforeChecks(tables int) bool {
	return x.hooks.fire(hook.Event{Kind: hook.BeforeChecks, Metadata: hook.Metadata{"table_count": tables}})
}

// afterChecks tells of each result and anomaly, and then of them all, unless a hook aborts first.
func (x *execution) afterChecks(tables []*TableResult) {
	var events []hook.Event
	passed := 0
	for _, t := range tables {
		for _, c := range t.Checks {
			facts := hook.Metadata{"check_name": c.Name, "passed": c.Passed, "severity": c.Severity, "table": t.Target.String()}
			if events = append(events, hook.Event{Kind: hook.CheckResult, Metadata: facts}); c.Passed {
				passed++
			}
		}
	}
	totals := hook.Event{Kind: hook.AfterChecks, Metadata: hook.Metadata{"total": len(events), "passed": passed, "failed": len(events) - passed}}
	for _, anomaly := range x.result.Anomalies {
		events = append(events, hook.Event{Kind: hook.AnomalyDetected, Table: anomaly.Table, Metadata: hook.Metadata{"description": anomaly.Reason}})
	}
	for _, e := range append(events, totals) {
		if !x.hooks.fire(e) {
			return
		}
	}
}
