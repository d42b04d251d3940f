// Package dispatch runs independent tasks against a warehouse that may be busy or down.
//
// Tasks run side by side, fewer at once after the warehouse asks for that. A
// transient failure is tried again after a pause, until an allowance runs out or
// the circuit breaker opens. Tasks that failed then get further attempts, one at
// a time. A task must therefore be safe to repeat.
package dispatch

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

// adaptiveStart is how many tasks run at once until the warehouse objects.
const adaptiveStart = 32

// Pool runs one set of tasks.
type Pool struct {
	project.Execution
	Retrier *Retrier
	// Try makes one attempt at a task. attempt counts from 0.
	Try func(ctx context.Context, task, attempt int) error
	// Final reports whether a failure would only be repeated by another attempt.
	Final func(error) bool

	mu               sync.Mutex
	changed          sync.Cond
	running, streak  int
	finished, failed int
	report           Report
	attempts         []int
	cancel           context.CancelFunc
}

// Report is how the tasks ended.
type Report struct {
	// Errs holds each task's last error. It is ErrNotRun for one that was not started, and context.Canceled for one that was stopped.
	Errs []error
	// Aborted says why the rest were given up, or is "".
	Aborted string
	// Concurrency is the limit at the start, and FinalConcurrency at the end.
	Concurrency, FinalConcurrency, RateLimits int
}

// ErrNotRun is the error of a task that was never started.
var ErrNotRun = errors.New("not started")

// Run runs tasks 0 to count-1, in that order of starting.
func (p *Pool) Run(ctx context.Context, count int) Report {
	ctx, p.cancel = context.WithCancel(ctx)
	defer p.cancel()
	p.changed.L, p.attempts = &p.mu, make([]int, count)
	p.report = Report{Errs: make([]error, count), Concurrency: int(p.Concurrency)}
	if p.Concurrency == 0 {
		p.report.Concurrency = adaptiveStart
	}
	p.report.FinalConcurrency = p.report.Concurrency
	var running sync.WaitGroup
	for task := range count {
		if p.admit(ctx) {
			running.Go(func() { p.finish(task, p.attempt(ctx, task)) })
		} else {
			p.report.Errs[task] = ErrNotRun
		}
	}
	running.Wait()
	for task := range count {
		for try := 0; try < p.TableRetries && p.deservesRetry(ctx, task); try++ {
			if err := p.attempt(ctx, task); !errors.Is(err, context.Canceled) {
				p.report.Errs[task] = err
			}
		}
	}
	return p.report
}

func (p *Pool) deservesRetry(ctx context.Context, task int) bool {
	err := p.report.Errs[task]
	return err != nil && ctx.Err() == nil && p.report.Aborted == "" && !p.Final(err)
}

// admit waits for a free place, and reports whether a task may take it.
func (p *Pool) admit(ctx context.Context) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.running >= p.report.FinalConcurrency {
		p.changed.Wait()
	}
	if ctx.Err() != nil {
		return false
	}
	// The share is judged only when there is something left to give up.
	if pct := p.ErrorRateAbortPct; pct > 0 && p.report.Aborted == "" && p.finished >= fewestJudged && p.failed*100 >= pct*p.finished {
		p.report.Aborted = fmt.Sprintf("%d of the first %d tables failed, and error_rate_abort_pct is %d", p.failed, p.finished, pct)
	}
	if p.report.Aborted != "" {
		return false
	}
	p.running++
	return true
}

// fewestJudged is how many tasks must have finished before their error rate counts.
const fewestJudged = 4

func (p *Pool) attempt(ctx context.Context, task int) error {
	return p.Retrier.Do(ctx, func() error {
		err := p.Try(ctx, task, p.attempts[task])
		p.attempts[task]++
		if err != nil && ctx.Err() != nil {
			return context.Canceled
		}
		p.adapt(err)
		return err
	})
}

// adapt halves an adaptive limit when the warehouse asks for less, and raises it by one after as many successes as it allows.
func (p *Pool) adapt(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch limit := &p.report.FinalConcurrency; {
	case errors.Is(err, warehouse.ErrThrottled):
		if p.report.RateLimits++; p.Concurrency == 0 {
			*limit, p.streak = max(*limit/2, 1), 0
		}
	case err == nil:
		if p.streak++; p.streak >= *limit && *limit < p.report.Concurrency {
			*limit, p.streak = *limit+1, 0
		}
	}
}

func (p *Pool) finish(task int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.changed.Broadcast()
	p.report.Errs[task] = err
	p.running--
	p.finished++
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	if p.failed++; p.FailFast && p.report.Aborted == "" {
		p.report.Aborted = "a table failed, and fail_fast is set"
		p.cancel()
	}
}
