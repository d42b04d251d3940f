package compiler

import (
	"cmp"
	"fmt"

	"rockygo/compiler/internal/diag"
	"rockygo/internal/dialect"
	"rockygo/internal/project"
)

// The compiler sees no data, so an estimate takes every table to be of one size.
const (
	assumedRows        = 10_000
	assumedColumnBytes = 16
	assumedColumns     = 16 // of a table whose own are not known
)

// CostHint is a guess at one build of a model. It serves to compare models, and predicts no invoice.
type CostHint struct {
	Rows  int64 // that it gives
	Bytes int64 // that it scans
	USD   float64
}

// CostHint guesses what it takes to build the model of one of the snapshot's results.
func (s *Snapshot) CostHint(r *Result) CostHint { return s.costOf(r.analysis) }

func (s *Snapshot) costOf(a *analysis) CostHint {
	hint := CostHint{Rows: 1}
	for _, in := range a.inputs {
		hint.Rows = assumedRows
		hint.Bytes += assumedRows * assumedColumnBytes * int64(cmp.Or(len(in.schema.Columns), assumedColumns))
	}
	hint.USD = float64(hint.Bytes) * dialect.ScanRate(s.in.Warehouse)
	return hint
}

// budget holds a model's own [budget], completed from the project's, against an estimate.
func (r *review) budget(own *project.Budget) {
	if own == nil {
		return
	}
	var shared project.Budget
	if r.in.Config != nil {
		shared = r.in.Config.Budget
	}
	hint := r.costOf(r.found)
	exceeds := func(key, estimate string) {
		at := r.def.Where("budget", key)
		if !r.def.Sets("budget", key) {
			at = r.in.Config.Where("budget", key)
		}
		r.report(diag.OverBudget, at, "`"+r.model.Name+"` is estimated to "+estimate+", and `"+key+"` is "+written(at),
			fmt.Sprintf("raise the limit, or read less; the estimate assumes %d rows in each table", assumedRows))
	}
	if limit := cmp.Or(own.MaxBytesScanned, shared.MaxBytesScanned); limit != nil && hint.Bytes > *limit {
		exceeds("max_bytes_scanned", fmt.Sprintf("scan %d bytes", hint.Bytes))
	}
	if limit := cmp.Or(own.MaxUSD, shared.MaxUSD); limit != nil && hint.USD > *limit {
		exceeds("max_usd", fmt.Sprintf("cost $%.7f", hint.USD))
	}
}
