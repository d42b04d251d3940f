// Package schedule runs tasks that depend on one another.
//
// A task starts as soon as all that it needs is done and a slot is free. It
// never waits for an unrelated task, as it would if the graph ran layer by
// layer. Tasks that are ready together start in the order given.
package schedule

import "context"

// Task is one node of the graph.
type Task struct {
	Needs []int // indexes of other tasks
	// Broken marks a task already known to fail: it is not started, and holds
	// back whatever needs it.
	Broken bool
}

// Verdict is how a task ended, and so what may follow it.
type Verdict uint8

// The verdicts. Work returns any but NotStarted.
const (
	NotStarted Verdict = iota
	Done
	Failed // holds back the tasks that need this one
	Fatal  // holds back every task that has not started
)

// Run calls work for each task that can start, on at most limit goroutines at
// once, and returns every task's verdict when the last call has returned.
// Nothing starts once ctx is cancelled, and nothing on a cycle ever does.
func Run(ctx context.Context, tasks []Task, limit int, work func(task int) Verdict) []Verdict {
	type ending struct {
		task    int
		verdict Verdict
	}
	var (
		queue    = newQueue(tasks)
		verdicts = make([]Verdict, len(tasks))
		endings  = make(chan ending)
		running  int
		halted   bool
	)
	for {
		for running < max(limit, 1) && len(queue.ready) > 0 && !halted && ctx.Err() == nil {
			task := queue.take()
			running++
			go func() { endings <- ending{task, work(task)} }()
		}
		if running == 0 {
			return verdicts
		}
		end := <-endings
		running--
		verdicts[end.task] = end.verdict
		halted = halted || end.verdict == Fatal
		if end.verdict == Done {
			queue.release(end.task)
		}
	}
}

// queue tracks which tasks have all that they need.
type queue struct {
	tasks   []Task
	waiting []int   // how many of each task's needs are not done
	readers [][]int // the tasks that need each task
	ready   []int
}

func newQueue(tasks []Task) *queue {
	q := &queue{tasks: tasks, waiting: make([]int, len(tasks)), readers: make([][]int, len(tasks))}
	for i, task := range tasks {
		q.waiting[i] = len(task.Needs)
		for _, need := range task.Needs {
			q.readers[need] = append(q.readers[need], i)
		}
		q.offer(i)
	}
	return q
}

func (q *queue) offer(task int) {
	if q.waiting[task] == 0 && !q.tasks[task].Broken {
		q.ready = append(q.ready, task)
	}
}

func (q *queue) take() int {
	task := q.ready[0]
	q.ready = q.ready[1:]
	return task
}

func (q *queue) release(done int) {
	for _, reader := range q.readers[done] {
		q.waiting[reader]--
		q.offer(reader)
	}
}
