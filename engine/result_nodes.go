package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// NodeResult is the part of one seed, model or pipeline in a DAG.
type NodeResult struct {
	ID, Kind, Name string
	Layer          int // counted from 0
	Outcome        Outcome
	Duration       time.Duration
	RunID          string // "" for a seed, and for a node that was not run
	Error          string // set if Failed
	Cause          string // the failed node that holds back one that is Contained
}

// takeModel copies a model's part in its pipeline's run, if it had one.
func (n *NodeResult) takeModel(run *Result) bool {
	i := slices.IndexFunc(run.Models, func(m ModelResult) bool { return m.Name == n.Name })
	if i < 0 {
		return false
	}
	m := run.Models[i]
	n.Outcome, n.Duration, n.RunID = m.Outcome, m.Duration, run.RunID
	if m.Outcome == Contained {
		n.Cause = n.Kind + ":" + m.Cause
	}
	if m.Failure != nil {
		n.Error = firstError(m.Failure)
	}
	return true
}

func (n *NodeResult) takePipeline(run *Result) {
	n.Duration, n.RunID = run.Duration, run.RunID
	switch {
	case run.Interrupted:
		n.Outcome = Interrupted
	case run.Status() == StatusSuccess:
		n.Outcome = Built
	default:
		n.Outcome, n.Error = Failed, firstFault(run)
	}
}

func firstFault(run *Result) string {
	if run.Faults != nil {
		return fmt.Sprint("first error: ", run.Faults[0])
	}
	for _, t := range run.Tables {
		if t.Failure != nil {
			return firstError(t.Failure)
		}
		if t.failsChecks(run.FailOnCheck) {
			var failed []string
			for _, check := range t.Checks {
				if !check.Passed {
					failed = append(failed, check.Name)
				}
			}
			return fmt.Sprintf("first error: %s: these checks failed: %s", t.Target, strings.Join(failed, ", "))
		}
	}
	return "the run ended as " + string(run.Status())
}

func firstError(f *Failure) string {
	if f.Diagnostics == nil {
		return "first error: " + f.Model + ": " + f.Message
	}
	d := f.Diagnostics[0]
	return fmt.Sprintf("first error: %s: [%s] %s (%s)", f.Model, d.Code, d.Message, d.At)
}

// CountNodes says how many nodes ended in one of some ways.
func (r *Result) CountNodes(outcomes ...Outcome) (n int) {
	for _, node := range r.Nodes {
		if slices.Contains(outcomes, node.Outcome) {
			n++
		}
	}
	return n
}

func (r *Result) statusOfNodes() Status {
	switch done := r.CountNodes(Built, Unchanged); {
	case done == len(r.Nodes):
		return StatusSuccess
	case done > 0:
		return StatusPartial
	}
	return StatusFailure
}
