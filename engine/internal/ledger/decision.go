package ledger

import (
	"crypto/rand"
	"fmt"
	"time"

	"rockygo/internal/store"
)

// Decision is what the gate made of one model or table.
type Decision struct {
	At          time.Time `json:"timestamp"`
	PlanID      string    `json:"plan_id"` // "" for a write that had no plan
	Principal   string    `json:"principal"`
	PrincipalID string    `json:"principal_id,omitempty"`
	Capability  string    `json:"capability"`
	Model       string    `json:"model"`
	Effect      string    `json:"effect"`
	Rule        *int      `json:"rule_id"`
	Reason      string    `json:"reason"`
}

// Verification is whether the checks of one rule's verify_after passed.
type Verification struct {
	At     time.Time `json:"timestamp"`
	PlanID string    `json:"plan_id"`
	RunID  string    `json:"run_id"`
	Rule   int       `json:"rule_id"`
	Models []string  `json:"models"`
	Checks []string  `json:"checks"`
	Passed bool      `json:"passed"`
	Reason string    `json:"reason"`
}

// Both are keyed by time, so they list oldest first.
const (
	decisions     bucket[Decision]     = "policy_decisions"
	verifications bucket[Verification] = "policy_verifications"
)

func timeKey(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000000000Z") }

// appendAll adds records that were made at one time, and keeps their order.
func appendAll[T any](l Ledger, b bucket[T], at time.Time, records []T) error {
	batch := rand.Text()[:6]
	return l.update(func(tx *store.Tx) (err error) {
		for i := 0; i < len(records) && err == nil; i++ {
			err = b.put(tx, fmt.Sprintf("%s %s %08d", timeKey(at), batch, i), records[i])
		}
		return err
	})
}

func listAll[T any](l Ledger, b bucket[T]) (all []T, err error) {
	err = l.view(func(tx *store.Tx) error {
		_, all, err = b.all(tx)
		return err
	})
	return all, err
}

// AddDecisions records one or more that were made together.
func (l Ledger) AddDecisions(made []Decision) error { return appendAll(l, decisions, made[0].At, made) }

// Decisions lists them all, oldest first.
func (l Ledger) Decisions() ([]Decision, error) { return listAll(l, decisions) }

// AddVerifications records one or more that were made together.
func (l Ledger) AddVerifications(made []Verification) error {
	return appendAll(l, verifications, made[0].At, made)
}

// Verifications lists them all, oldest first.
func (l Ledger) Verifications() ([]Verification, error) { return listAll(l, verifications) }

// SweepDecisions deletes those from before a time, but for the newest few. Verifications
// stay, since an autonomy budget that is used up must not be given back by a sweep.
func (l Ledger) SweepDecisions(before time.Time, spared int, dryRun bool) (deleted, kept int, err error) {
	return store.Sweep(string(l), string(decisions), timeKey(before), spared, dryRun)
}
