package ledger

import (
	"os"
	"time"

	"rockygo/internal/project"
	"rockygo/internal/store"
)

// Claim is the use of an idempotency key by a run.
type Claim struct {
	RunID string    `json:"run_id"`
	At    time.Time `json:"at"`
	// Finished is false while the run goes on, and Host and PID then say where.
	Finished bool   `json:"finished"`
	Host     string `json:"host,omitempty"`
	PID      int    `json:"pid,omitempty"`
}

const claims bucket[Claim] = "idempotency"

// NewClaim is that of a run which begins now, in this process.
func NewClaim(runID string) Claim {
	host, _ := os.Hostname()
	return Claim{RunID: runID, At: time.Now().UTC(), Host: host, PID: os.Getpid()}
}

// IsCurrent reports whether a claim is too young to be taken over.
func (c Claim) IsCurrent(rules project.Idempotency) bool {
	if c.Finished {
		return time.Since(c.At) < time.Duration(rules.RetentionDays)*24*time.Hour
	}
	return time.Since(c.At) < time.Duration(rules.InFlightTTLHours)*time.Hour
}

func (c Claim) diedOn(host string) bool { return !c.Finished && c.Host == host && !isRunning(c.PID) }

// holds reports whether a claim still keeps other runs from its key.
func (c Claim) holds(rules project.Idempotency, host string) bool {
	return c.IsCurrent(rules) && !c.diedOn(host)
}

// NoteClaim records a claim that has been won elsewhere.
func (l Ledger) NoteClaim(key, runID string) error {
	return l.update(func(tx *store.Tx) error { return claims.put(tx, key, NewClaim(runID)) })
}

// Abandoned returns the run that claimed a key on this host and died, or "".
func (l Ledger) Abandoned(key string) (runID string, err error) {
	host, _ := os.Hostname()
	err = l.view(func(tx *store.Tx) error {
		claim, found, err := claims.get(tx, key)
		if found && claim.diedOn(host) {
			runID = claim.RunID
		}
		return err
	})
	return runID, err
}

// Claim takes a key for a run, or returns the claim that holds it. One whose process has died on this host is taken over.
func (l Ledger) Claim(key, runID string, rules project.Idempotency) (holder *Claim, err error) {
	host, _ := os.Hostname()
	err = l.update(func(tx *store.Tx) error {
		old, found, err := claims.get(tx, key)
		if found && err == nil && old.holds(rules, host) {
			holder = &old
		}
		if err != nil || holder != nil {
			return err
		}
		return claims.put(tx, key, NewClaim(runID))
	})
	return holder, err
}

// Release ends a run's claim. A key that is used up keeps later runs out.
func (l Ledger) Release(key, runID string, usedUp bool) error {
	return l.update(func(tx *store.Tx) error {
		switch own, _, err := claims.get(tx, key); {
		case err != nil, own.RunID != runID:
			return err
		case usedUp:
			return claims.put(tx, key, Claim{RunID: runID, At: time.Now().UTC(), Finished: true})
		}
		return tx.Delete(string(claims), key)
	})
}

// ForgetClaims removes the claims that no longer hold.
func (l Ledger) ForgetClaims(rules project.Idempotency) error {
	host, _ := os.Hostname()
	return l.update(func(tx *store.Tx) error {
		keys, all, err := claims.all(tx)
		for i := 0; i < len(all) && err == nil; i++ {
			if !all[i].holds(rules, host) {
				err = tx.Delete(string(claims), keys[i])
			}
		}
		return err
	})
}

const sweeps bucket[time.Time] = "sweeps"

// SweepIsDue reports whether the last sweep at the end of a run was longer ago than interval, and if so records one now.
func (l Ledger) SweepIsDue(interval time.Duration) (due bool, err error) {
	err = l.view(func(tx *store.Tx) error {
		last, _, err := sweeps.get(tx, "last")
		due = time.Since(last) >= interval
		return err
	})
	if due && err == nil {
		err = l.update(func(tx *store.Tx) error { return sweeps.put(tx, "last", time.Now().UTC()) })
	}
	return due, err
}
