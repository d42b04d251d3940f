package engine

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"rockygo/engine/internal/hook"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

// BudgetBreach is a limit of a [budget] that the run, or one model, went over.
type BudgetBreach struct {
	Key    string  `json:"limit_type"`
	Limit  float64 `json:"limit"`
	Actual float64 `json:"actual"`
	Model  string  `json:"model,omitempty"` // "" for the whole run
}

func (b BudgetBreach) String() string {
	plain := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	return fmt.Sprintf("%s went over its budget: %s is %s, and it used %s", cmp.Or(b.Model, "the run"), b.Key, plain(b.Limit), plain(b.Actual))
}

// enforceBudgets holds the finished run against the project's budget, and each
// model that ran and has a budget against that, completed from the project's.
func (x *execution) enforceBudgets() {
	shared := x.config.Budget
	x.enforce(shared, "", x.result.Duration)
	for _, s := range x.steps {
		if own := extras(s.model.Def).Budget; own != nil && !s.result.StartedAt.IsZero() {
			x.enforce(project.Budget{
				MaxUSD: cmp.Or(own.MaxUSD, shared.MaxUSD), MaxDurationMS: cmp.Or(own.MaxDurationMS, shared.MaxDurationMS), OnBreach: cmp.Or(own.OnBreach, shared.OnBreach),
			}, s.model.Name, s.result.Duration)
		}
	}
	if shared.MaxBytesScanned != nil {
		x.options.Log.Info("max_bytes_scanned is not held against the run, since the warehouse does not report that figure", "adapter", x.adapter.Name)
	}
}

func (x *execution) enforce(budget project.Budget, model string, took time.Duration) {
	judge := func(key string, limit, actual float64) {
		if actual > limit {
			x.breach(BudgetBreach{key, limit, actual, model}, budget.OnBreach)
		}
	}
	if pricer, ok := x.warehouse.(warehouse.Pricer); ok && budget.MaxUSD != nil {
		judge("max_usd", *budget.MaxUSD, pricer.USD(took))
	}
	if budget.MaxDurationMS != nil {
		judge("max_duration_ms", float64(*budget.MaxDurationMS), float64(took.Milliseconds()))
	}
}

func (x *execution) breach(b BudgetBreach, onBreach string) {
	if x.result.Breaches = append(x.result.Breaches, b); onBreach == "error" {
		x.result.Faults = append(x.result.Faults, b.String())
	} else {
		x.warn("%s", b)
	}
	facts := hook.Metadata{"limit_type": b.Key, "limit": b.Limit, "actual": b.Actual}
	if b.Model != "" {
		facts["model"] = b.Model
	}
	x.hooks.fire(hook.Event{Kind: hook.BudgetBreach, Metadata: facts})
}
