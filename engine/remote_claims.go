package engine

import (
	"context"

	"rockygo/engine/internal/ledger"
	"rockygo/engine/internal/remote"
)

func (e *Engine) teamClaims() remote.Claims {
	return e.team.backend.Claims(e.options.Project.State.NamespaceOf(string(e.ledger())), e.ledger())
}

// claim takes an idempotency key for a run, or returns the claim that holds it. With
// a remote backend only that can say, so a run that cannot reach it does not begin.
func (e *Engine) claim(ctx context.Context, key, runID string) (holder *ledger.Claim, _ error) {
	if e.team == nil {
		return e.ledger().Claim(key, runID, e.config.State.Idempotency)
	}
	return e.teamClaims().Claim(ctx, key, runID, e.config.State.Idempotency)
}

func (e *Engine) releaseClaim(ctx context.Context, key, runID string, usedUp bool) error {
	if e.team == nil {
		return e.ledger().Release(key, runID, usedUp)
	}
	return e.teamClaims().Release(context.WithoutCancel(ctx), key, runID, usedUp, e.config.State.Idempotency)
}
