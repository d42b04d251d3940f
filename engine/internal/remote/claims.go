package remote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"rockygo/engine/internal/ledger"
	"rockygo/engine/internal/objstore"
	"rockygo/internal/project"
)

// Claims keeps each idempotency key of a namespace in an object of its own. Every write to one
// is conditional, a take-over and a release too, so of any number of claimants exactly one wins.
type Claims struct {
	*Backend
	namespace string
	// own notes the claims of this checkout. Host names and process ids repeat from
	// one container to the next, so only here can a holder be known to have died.
	own ledger.Ledger
}

// Claims gives the keys of a namespace, which may be "".
func (b *Backend) Claims(namespace string, own ledger.Ledger) Claims {
	return Claims{b, namespace, own}
}

// claimRecord is a claim's object.
type claimRecord struct {
	Key string `json:"key"`
	ledger.Claim
	// Released stands for a deletion, which not every store can make conditional.
	Released bool `json:"released,omitempty"`
}

func (c Claims) nameOf(key string) string {
	sum := sha256.Sum256([]byte(key))
	return nameIn(c.namespace, "claims/"+hex.EncodeToString(sum[:]))
}

// change replaces a key's record by what decide makes of it, unless that is nil. A key that was never claimed is released.
func (c Claims) change(ctx context.Context, key string, rules project.Idempotency, decide func(claimRecord) *claimRecord) error {
	name := c.nameOf(key)
	err := c.transfer(ctx, func(ctx context.Context) error {
		found, err := c.objects.Get(ctx, name)
		if err != nil {
			return err
		}
		old := claimRecord{Released: found.Version == ""}
		if found.Version != "" && (json.Unmarshal(found.Data, &old) != nil || old.RunID == "") {
			return fmt.Errorf("%w; delete it to free the key", ErrDamaged)
		}
		next := decide(old)
		if next == nil {
			return nil
		}
		next.Key = key
		data, _ := json.Marshal(next) // it holds only strings, numbers and the present time
		keep := time.Duration(max(24*rules.RetentionDays, rules.InFlightTTLHours)+1) * time.Hour
		return c.put(ctx, name, objstore.Write{Data: data, Over: found.Version, Keep: keep}, func(now objstore.Object) bool { return bytes.Equal(now.Data, data) })
	})
	if err != nil {
		return fmt.Errorf("cannot use the idempotency key at %s: %w", c.objects.Address(name), err)
	}
	return nil
}

// Claim takes a key for a run, or returns the claim that holds it.
func (c Claims) Claim(ctx context.Context, key, runID string, rules project.Idempotency) (holder *ledger.Claim, err error) {
	dead, err := c.own.Abandoned(key)
	if err != nil {
		return nil, err
	}
	tried := false
	err = c.change(ctx, key, rules, func(old claimRecord) *claimRecord {
		switch holder = nil; {
		case old.RunID == runID: // an earlier attempt has landed after all
			return nil
		case !old.Released && old.IsCurrent(rules) && (old.Finished || old.RunID != dead):
			holder = &old.Claim
			return nil
		}
		tried = true
		return &claimRecord{Claim: ledger.NewClaim(runID)}
	})
	if tried && holder == nil { // a write that seems to have failed may have landed
		_ = c.own.NoteClaim(key, runID) // without it, a take-over only waits for the claim to age
	}
	return holder, err
}

// Release ends a run's claim, unless another has taken it over. A key that is used up keeps later runs out.
func (c Claims) Release(ctx context.Context, key, runID string, usedUp bool, rules project.Idempotency) error {
	err := c.change(ctx, key, rules, func(old claimRecord) *claimRecord {
		if old.RunID != runID || old.Finished {
			return nil
		}
		return &claimRecord{Claim: ledger.Claim{RunID: runID, At: time.Now().UTC(), Finished: true}, Released: !usedUp}
	})
	if err != nil {
		return err
	}
	return c.own.Release(key, runID, false)
}
