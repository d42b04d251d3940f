package ledger

import (
	"crypto/rand"
	"fmt"
	"time"

	"rockygo/internal/change"
	"rockygo/internal/git"
	"rockygo/internal/store"
)

// BranchEvent is one entry in the audit trail of a branch's promotions.
type BranchEvent struct {
	Kind      string     `json:"kind"`
	At        time.Time  `json:"at"`
	Actor     git.Person `json:"actor"`
	Branch    string     `json:"branch"`
	StateHash string     `json:"branch_state_hash"`
	Reason    string     `json:"reason,omitempty"`
	// Findings is the list of the breaking-change gate, if the event is its decision.
	Findings []change.Finding `json:"breaking_changes,omitzero"`
}

// branchEvents is keyed by the branch's name, a serial number, and a tag that keeps two machines' events apart. It outlives the branch.
const branchEvents bucket[BranchEvent] = "branch_events"

func eventsOf(tx *store.Tx, branch string) (events []BranchEvent, err error) {
	err = tx.ForEach(string(branchEvents), branch+" ", store.Forwards, func(key string, raw []byte) error {
		event, err := branchEvents.decode(key, raw)
		events = append(events, event)
		return err
	})
	return events, err
}

// BranchEvents returns a branch's audit trail, oldest first.
func (l Ledger) BranchEvents(branch string) (events []BranchEvent, err error) {
	err = l.view(func(tx *store.Tx) error {
		events, err = eventsOf(tx, branch)
		return err
	})
	return events, err
}

// AddBranchEvent extends a branch's audit trail.
func (l Ledger) AddBranchEvent(event BranchEvent) error {
	return l.update(func(tx *store.Tx) error {
		earlier, err := eventsOf(tx, event.Branch)
		if err != nil {
			return err
		}
		return branchEvents.put(tx, fmt.Sprintf("%s %010d %s", event.Branch, len(earlier), rand.Text()[:6]), event)
	})
}

// ForgetCopies voids the watermarks and change markers of targets that are about to be replaced by other means than a copy.
func (l Ledger) ForgetCopies(targets []string) error {
	return l.update(func(tx *store.Tx) error {
		for _, target := range targets {
			for _, name := range []string{string(watermarks), string(markers)} {
				if err := tx.Delete(name, target); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
