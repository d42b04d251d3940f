// Package parallel spreads independent, indexed work over every core.
//
// Callers write each result to its own index, so the order of their output
// never depends on timing.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work once for each index below n and returns when all calls have.
// A panic in work is raised again in the caller, where it can be recovered.
func For(n int, work func(i int)) {
	workers := min(runtime.GOMAXPROCS(0), n)
	if workers <= 1 {
		for i := range n {
			work(i)
		}
		return
	}
	var (
		next    atomic.Int64
		failure atomic.Pointer[any]
		group   sync.WaitGroup
	)
	for range workers {
		group.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.CompareAndSwap(nil, &cause)
				}
			}()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	group.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}
