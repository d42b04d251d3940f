package engine

import (
	"log/slog"
	"slices"
	"sync"
)

// tracker turns the starts and ends of concurrent builds into Progress reports.
type tracker struct {
	mu     sync.Mutex
	now    Progress
	report func(Progress)
	noun   string
	log    *slog.Logger // takes the place of report if that is nil
}

func (x *execution) newTracker() *tracker {
	t := &tracker{report: x.options.Progress, log: x.options.Log, noun: "model"}
	for _, s := range x.steps {
		if s.selected {
			t.now.Total++
			t.now.count(s.result.Outcome)
		}
	}
	return t
}

func (t *tracker) update(change func(*Progress)) {
	if t.report == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.now.Running = slices.Clone(t.now.Running) // the last report is the listener's to keep
	change(&t.now)
	t.report(t.now)
}

func (t *tracker) started(m *ModelResult) {
	t.update(func(p *Progress) {
		if p.Running = append(p.Running, RunningModel{m.Name, m.StartedAt}); m.Outcome == Failed {
			p.Failed-- // it is being tried again
		}
	})
}

func (t *tracker) finished(m *ModelResult) {
	if t.report == nil {
		t.log.Info(t.noun+" finished", t.noun, m.Name, "status", recordedAs[m.Outcome], "duration_ms", m.Duration.Milliseconds())
	}
	t.update(func(p *Progress) {
		p.Running = slices.DeleteFunc(p.Running, func(r RunningModel) bool { return r.Name == m.Name })
		p.count(m.Outcome)
	})
}

func (p *Progress) count(outcome Outcome) {
	switch outcome {
	case Built, Unchanged:
		p.Built++
	case Failed:
		p.Failed++
	}
}
