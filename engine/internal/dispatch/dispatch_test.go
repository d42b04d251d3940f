package dispatch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

var errRefused = errors.New("refused")

func poolOf(settings project.Execution, retry project.Retry, try func(ctx context.Context, task, attempt int) error) *Pool {
	return &Pool{Execution: settings, Retrier: NewRetrier(retry, nil), Try: try, Final: func(error) bool { return false }}
}

func wantErrs(t *testing.T, report Report, want ...error) {
	t.Helper()
	if !slices.EqualFunc(report.Errs, want, errors.Is) {
		t.Errorf("the tasks ended with %v, want %v", report.Errs, want)
	}
}

func TestTasksRunAsManyAtOnceAsAllowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for limit, want := range map[project.Concurrency]time.Duration{0: 2, 1: 64, 8: 8} {
			start := time.Now()
			poolOf(project.Execution{Concurrency: limit}, project.Retry{}, func(context.Context, int, int) error {
				time.Sleep(time.Nanosecond)
				return nil
			}).Run(t.Context(), 64)
			if rounds := time.Since(start); rounds != want {
				t.Errorf("a limit of %d took %d rounds, want %d", limit, rounds, want)
			}
		}
	})
}

func TestFailFastStopsWhatRunsAndStartsNoMore(t *testing.T) {
	report := poolOf(project.Execution{Concurrency: 2, FailFast: true, TableRetries: 1}, project.Retry{}, func(ctx context.Context, task, _ int) error {
		if task == 0 {
			<-ctx.Done()
		}
		return errRefused
	}).Run(t.Context(), 3)
	wantErrs(t, report, context.Canceled, errRefused, ErrNotRun)
}

func TestTheErrorRateCountsFromFourTasks(t *testing.T) {
	for pct, last := range map[int]error{50: ErrNotRun, 51: nil, 0: nil} {
		report := poolOf(project.Execution{Concurrency: 1, ErrorRateAbortPct: pct}, project.Retry{}, func(_ context.Context, task, _ int) error {
			return []error{errRefused, errRefused, nil, nil, nil}[task]
		}).Run(t.Context(), 5)
		wantErrs(t, report, errRefused, errRefused, nil, nil, last)
	}
}

func TestFailedTasksAreTriedAgainAfterTheRest(t *testing.T) {
	var order []int
	report := poolOf(project.Execution{Concurrency: 1, TableRetries: 2}, project.Retry{}, func(_ context.Context, task, attempt int) error {
		if order = append(order, task); task == 1 || task == 0 && attempt == 0 {
			return errRefused
		}
		return nil
	}).Run(t.Context(), 3)
	wantErrs(t, report, nil, errRefused, nil)
	if want := []int{0, 1, 2, 0, 1, 1}; !slices.Equal(order, want) {
		t.Errorf("tried %v, want %v", order, want)
	}
}

func TestOnlyAnAdaptiveLimitShrinksAndGrowsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct{ limit, tasks, want int }{{0, 1, 4}, {0, 600, 32}, {8, 1, 8}} {
			var calls atomic.Int64
			report := poolOf(project.Execution{Concurrency: project.Concurrency(c.limit)}, project.Retry{MaxRetries: 3}, func(context.Context, int, int) error {
				if calls.Add(1) <= 3 {
					return warehouse.ErrThrottled
				}
				time.Sleep(time.Second) // so that every rate limit is heard of before any success
				return nil
			}).Run(t.Context(), c.tasks)
			if report.FinalConcurrency != c.want || report.RateLimits != 3 {
				t.Errorf("%+v: the limit is %d after %d rate limits", c, report.FinalConcurrency, report.RateLimits)
			}
		}
	})
}

// pauses returns when each call of one Do was made, in milliseconds.
func pauses(t *testing.T, r *Retrier, result error) (times []int64, err error) {
	start := time.Now()
	err = r.Do(t.Context(), func() error {
		times = append(times, time.Since(start).Milliseconds())
		return result
	})
	return times, err
}

func TestBackOffGrowsToItsCapWithinTheAllowance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRetrier(project.Retry{MaxRetries: 3, InitialBackoffMS: 100, BackoffMultiplier: 3, MaxBackoffMS: 500}, new(4))
		for _, c := range []struct {
			result error
			want   []int64
		}{{errRefused, []int64{0}}, {warehouse.ErrTransient, []int64{0, 100, 400, 900}}, {warehouse.ErrTransient, []int64{0, 100}}} {
			if times, err := pauses(t, r, c.result); !slices.Equal(times, c.want) || !errors.Is(err, c.result) {
				t.Errorf("called at %v and gave %v, want %v", times, err, c.want)
			}
		}
	})
}

func TestTheBreakerOpensAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRetrier(project.Retry{MaxRetries: 9, CircuitBreakerThreshold: 2, CircuitBreakerRecoveryTimeoutSecs: new(int64(30))}, nil)
		if times, _ := pauses(t, r, warehouse.ErrTransient); len(times) != 2 {
			t.Errorf("%d calls before the breaker opened, want 2", len(times))
		}
		if times, err := pauses(t, r, nil); times != nil || !strings.Contains(err.Error(), "circuit breaker is open") {
			t.Errorf("an open breaker let %d calls through: %v", len(times), err)
		}
		time.Sleep(30 * time.Second)
		for range 2 {
			if _, err := pauses(t, r, nil); err != nil {
				t.Errorf("after the time-out: %v", err)
			}
		}
	})
}
