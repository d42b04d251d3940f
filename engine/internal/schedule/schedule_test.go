package schedule

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// The clock in these tests is synctest's, so durations are exact and cost nothing.

func TestATaskDoesNotWaitForAnUnrelatedOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Task 0 is slow and shares a layer with 1, which heads the chain 1, 2, 3.
		tasks := []Task{{}, {}, {Needs: []int{1}}, {Needs: []int{2}}, {Needs: []int{0, 3}}}
		takes := []time.Duration{10, 1, 1, 1, 1}
		began, starts := time.Now(), make([]time.Duration, len(tasks))
		Run(t.Context(), tasks, 2, func(task int) Verdict {
			starts[task] = time.Since(began)
			time.Sleep(takes[task])
			return Done
		})
		if want := []time.Duration{0, 0, 1, 2, 10}; !slices.Equal(starts, want) {
			t.Errorf("tasks started at %d, want %d", starts, want)
		}
	})
}

func TestWhatIsHeldBack(t *testing.T) {
	chainAndLoner := []Task{{}, {Needs: []int{0}}, {Needs: []int{1}}, {}}
	cases := map[string]struct {
		tasks []Task
		first Verdict // of task 0; the others succeed
		want  []Verdict
	}{
		"failure": {chainAndLoner, Failed, []Verdict{Failed, NotStarted, NotStarted, Done}},
		"fatal":   {chainAndLoner, Fatal, []Verdict{Fatal, NotStarted, NotStarted, NotStarted}},
		"broken": {
			[]Task{{}, {Needs: []int{0}, Broken: true}, {Needs: []int{1}}},
			Done, []Verdict{Done, NotStarted, NotStarted},
		},
		"cycle": {
			[]Task{{}, {Needs: []int{2}}, {Needs: []int{1}}},
			Done, []Verdict{Done, NotStarted, NotStarted},
		},
	}
	for name, c := range cases {
		got := Run(t.Context(), c.tasks, 1, func(task int) Verdict {
			if task == 0 {
				return c.first
			}
			return Done
		})
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: verdicts are %v, want %v", name, got, c.want)
		}
	}
}

func TestCancellationStartsNothingAndWaitsForWhatRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		got := Run(ctx, make([]Task, 3), 2, func(int) Verdict {
			time.Sleep(time.Minute)
			return Done
		})
		if want := []Verdict{Done, Done, NotStarted}; !slices.Equal(got, want) {
			t.Errorf("verdicts are %v, want %v", got, want)
		}
	})
}

func TestOrderAndLimitHoldOnRandomGraphs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for limit := 1; limit <= 8; limit++ {
			tasks, takes := make([]Task, 200), make([]time.Duration, 200)
			for i := range tasks {
				takes[i] = time.Duration(1 + random.IntN(9))
				for range min(i, random.IntN(3)) {
					tasks[i].Needs = append(tasks[i].Needs, random.IntN(i))
				}
			}
			var mu sync.Mutex
			running, peak, done := 0, 0, make([]bool, len(tasks))
			Run(t.Context(), tasks, limit, func(task int) Verdict {
				mu.Lock()
				running++
				peak = max(peak, running)
				if slices.ContainsFunc(tasks[task].Needs, func(need int) bool { return !done[need] }) {
					t.Errorf("task %d started before its needs were done", task)
				}
				mu.Unlock()
				time.Sleep(takes[task])
				mu.Lock()
				defer mu.Unlock()
				running--
				done[task] = true
				return Done
			})
			if peak != limit || slices.Contains(done, false) {
				t.Errorf("limit %d: peak %d, first task left out %d", limit, peak, slices.Index(done, false))
			}
		}
	})
}
