package engine

import (
	"time"

	"rockygo/compiler"
	"rockygo/internal/project"
)

// Result is what a run did.
type Result struct {
	RunID          string
	PlanID         string // "" unless a plan was applied
	Pipeline       string
	PipelineType   string
	Parallel       int
	StartedAt      time.Time
	Duration       time.Duration
	Interrupted    bool
	SchemasCreated int
	Models         []ModelResult // upstream first, whatever order they ran in
}

// Outcome is how a run left one model.
type Outcome uint8

// Only a model that is Built has had its target changed.
const (
	NotStarted Outcome = iota // the run was interrupted first
	Built
	Failed
	Contained   // held back by another model's failure
	Interrupted // stopped while it was being built
)

// ModelResult is one model's part in a run.
type ModelResult struct {
	Name      string
	Target    project.Target
	Strategy  string
	Outcome   Outcome
	StartedAt time.Time // zero if it was never sent to the warehouse
	Duration  time.Duration
	Rows      *int64 // nil where none are written, as for a view
	SQLHash   string
	Failure   *Failure // set if Failed
	// BlockedBy names the failed or contained models that a Contained model
	// waited for, and Cause the failed model at the root of them.
	BlockedBy []string
	Cause     string
}

// Failure says why a model was not built.
type Failure struct {
	Model   string
	Kind    string // compile-error, not-found or query-rejected
	Message string
	// Diagnostics are the compile errors that Message lists, if that is the cause.
	Diagnostics []compiler.Diagnostic
}

const (
	compileError  = "compile-error"
	notFound      = "not-found"
	queryRejected = "query-rejected"
)

// Status is the verdict on a whole run.
type Status string

// A run that fell short is partial if it built anything.
const (
	StatusSuccess Status = "Success"
	StatusPartial Status = "PartialFailure"
	StatusFailure Status = "Failure"
)

// Status gives the verdict on the run.
func (r *Result) Status() Status {
	switch built := r.Count(Built); {
	case built == len(r.Models) && !r.Interrupted:
		return StatusSuccess
	case built > 0:
		return StatusPartial
	default:
		return StatusFailure
	}
}

// Count says how many models ended that way.
func (r *Result) Count(outcome Outcome) int {
	n := 0
	for _, m := range r.Models {
		if m.Outcome == outcome {
			n++
		}
	}
	return n
}

// Progress is the state of a run at one moment.
type Progress struct {
	Total, Built, Failed int
	Running              []RunningModel // oldest first
	Over                 bool           // this is the last report
}

// RunningModel is a model that the warehouse is working on.
type RunningModel struct {
	Name  string
	Since time.Time
}
