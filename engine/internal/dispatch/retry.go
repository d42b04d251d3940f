package dispatch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

// Retrier repeats calls to one warehouse that fail for the moment. It is safe for concurrent use.
type Retrier struct {
	settings project.Retry
	// triesAll is true if an open breaker only stops the retries, and lets each call be made once.
	triesAll bool

	mu sync.Mutex
	// allowance is how many retries the run has left.
	allowance int
	// failures counts the transient failures in a row. opened is when they last opened the breaker.
	failures int
	opened   time.Time
	cause    error
}

// NewRetrier follows an adapter's settings. shared is the allowance of the whole run, or nil.
func NewRetrier(settings project.Retry, shared *int) *Retrier {
	r := &Retrier{settings: settings, allowance: math.MaxInt}
	for _, limit := range []*int{settings.MaxRetriesPerRun, shared} {
		if limit != nil {
			r.allowance = min(r.allowance, *limit)
		}
	}
	return r
}

// NewModelRetrier follows [resilience]. However many models have failed, the next is still tried.
func NewModelRetrier(s project.Resilience) *Retrier {
	r := &Retrier{triesAll: true, settings: project.Retry{
		MaxRetries: s.TransientMaxRetries, InitialBackoffMS: s.InitialBackoffMS, BackoffMultiplier: s.BackoffMultiplier,
		MaxBackoffMS: s.MaxBackoffMS, Jitter: s.Jitter, CircuitBreakerThreshold: s.CircuitBreakerThreshold,
	}}
	if s.Enabled {
		r.allowance = s.MaxRetriesPerRun
	}
	return r
}

// Do makes a call, and again after a pause for as long as it fails transiently and may be retried.
func (r *Retrier) Do(ctx context.Context, call func() error) error {
	for retry := 0; ; retry++ {
		if err := r.refusal(); err != nil {
			return err
		}
		err := call()
		if !r.note(err, retry) {
			return err
		}
		select {
		case <-time.After(r.backoff(retry)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *Retrier) isOpen() bool {
	return r.settings.CircuitBreakerThreshold > 0 && r.failures >= r.settings.CircuitBreakerThreshold
}

// refusal is the error of a call that the breaker does not let through. After each recovery time-out it lets one.
func (r *Retrier) refusal() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.triesAll || !r.isOpen() {
		return nil
	}
	if wait := r.settings.CircuitBreakerRecoveryTimeoutSecs; wait != nil && time.Since(r.opened) >= time.Duration(*wait)*time.Second {
		r.opened = time.Now()
		return nil
	}
	return fmt.Errorf("not tried: the circuit breaker is open after %d failures in a row, the last being: %w", r.failures, r.cause)
}

// note records how a call ended, and reports whether to make it again.
func (r *Retrier) note(err error, retries int) (again bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !errors.Is(err, warehouse.ErrTransient) {
		r.failures = 0 // the warehouse answered, if only to refuse
		return false
	}
	r.failures, r.opened, r.cause = r.failures+1, time.Now(), err
	if r.isOpen() || retries >= r.settings.MaxRetries || r.allowance == 0 {
		return false
	}
	r.allowance--
	return true
}

func (r *Retrier) backoff(retry int) time.Duration {
	s := r.settings
	ms := min(float64(s.InitialBackoffMS)*math.Pow(s.BackoffMultiplier, float64(retry)), float64(s.MaxBackoffMS))
	if s.Jitter {
		ms *= 0.5 + rand.Float64()/2
	}
	return time.Duration(ms * float64(time.Millisecond))
}
