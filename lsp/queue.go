package lsp

import (
	"context"
	"sync"
)

// change is news for the worker.
type change struct {
	editor  *editorState // nil if it is as it was
	edited  []*document  // opened, changed or closed
	onDisk  []string     // real paths that were written, made or removed
	expired bool         // a cache entry has aged
	lost    bool         // events were missed, so anything may have changed
}

func (c *change) add(later change) {
	if later.editor != nil {
		c.editor = later.editor
	}
	c.edited = append(c.edited, later.edited...)
	c.onDisk = append(c.onDisk, later.onDisk...)
	c.expired = c.expired || later.expired
	c.lost = c.lost || later.lost
}

// revision is a snapshot that may not have been built yet.
type revision struct {
	change change // from the revision before
	pinned bool   // a request needs it as it is

	built    chan struct{}
	snapshot *snapshot
}

func (r *revision) complete(snap *snapshot) {
	r.snapshot = snap
	close(r.built)
}

func (r *revision) await(ctx context.Context) (*snapshot, error) {
	select {
	case <-r.built:
		return r.snapshot, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// queue carries changes to the worker. Those that arrive while it is busy merge
// into one revision, so it keeps up with any typist without a fixed delay.
type queue struct {
	wake chan struct{}

	mu        sync.Mutex
	waiting   []*revision
	latest    *revision
	interrupt context.CancelFunc // stops work on the revisions last taken
}

func newQueue() *queue {
	first := &revision{built: make(chan struct{})}
	first.complete(&snapshot{})
	return &queue{wake: make(chan struct{}, 1), latest: first, interrupt: func() {}}
}

func (q *queue) push(c change) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 || q.latest.pinned {
		q.latest = &revision{built: make(chan struct{})}
		q.waiting = append(q.waiting, q.latest)
	}
	q.latest.change.add(c)
	q.interrupt()
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// pin returns the revision that holds every change so far and no later one.
func (q *queue) pin() *revision {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.latest.pinned = true
	return q.latest
}

// take returns the waiting revisions, and a context that ends when the last of
// them goes stale.
func (q *queue) take(ctx context.Context) ([]*revision, context.Context) {
	q.mu.Lock()
	defer q.mu.Unlock()
	taken := q.waiting
	q.waiting = nil
	q.interrupt()
	ctx, q.interrupt = context.WithCancel(ctx)
	return taken, ctx
}
