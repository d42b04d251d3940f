package engine

import (
	"context"
	"errors"
	"strconv"

	"rockygo/engine/internal/remote"
)

// onBackend runs a check that needs the remote backend.
func (d *doctor) onBackend(check func(*remote.Backend) []Finding) []Finding {
	backend, err := d.openBackend()
	if err != nil {
		return unwell(Critical, err.Error(), "mend valkey_url")
	}
	defer backend.Close()
	return check(backend)
}

const checkTheBackend = "check the settings under [state], and the credentials"

func (d *doctor) checkBackend(ctx context.Context) []Finding {
	if !d.hasRemoteState() {
		return healthy("state is local, so there is nothing to sync")
	}
	return d.onBackend(func(backend *remote.Backend) []Finding {
		mirror := d.mirrorOf(backend, string(d.ledger()))
		switch uploads, records, err := mirror.Inspect(ctx); {
		case errors.Is(err, remote.ErrDamaged):
			return unwell(Critical, err.Error(), "restore it, or set it aside with rocky run --assume-fresh-state")
		case errors.Is(err, remote.ErrNewer):
			return unwell(Critical, err.Error(), "upgrade rocky")
		case err != nil:
			return unwell(Critical, err.Error(), checkTheBackend)
		case uploads == 0:
			return healthy("the backend answers, and there is no %s yet; the first run makes it", mirror.Address())
		default:
			return []Finding{{Message: "the state " + mirror.Address() + " can be read", Details: [][2]string{
				{"backend", d.config.State.Backend}, {"uploads", strconv.Itoa(uploads)}, {"records", strconv.Itoa(records)},
			}}}
		}
	})
}

func (d *doctor) checkConcurrency(ctx context.Context) []Finding {
	settings := d.config.State
	switch {
	case !d.hasRemoteState() && settings.ConcurrencyControl == "cas":
		return unwell(Ailing, "concurrency_control = \"cas\" has no effect on local state", "remove concurrency_control")
	case !d.hasRemoteState():
		return healthy("a lock file keeps the runs on this machine apart")
	}
	return d.onBackend(func(backend *remote.Backend) []Finding {
		switch conditional, err := backend.Probe(ctx); {
		case err != nil:
			return unwell(Critical, err.Error(), checkTheBackend)
		case !conditional:
			return unwell(Critical, "the store does not enforce conditional writes, so two runs can take one idempotency key, and an upload can replace another",
				"use a store that does")
		case settings.ConcurrencyControl == "cas":
			return healthy("the store enforces conditional writes, and a run that another overlaps fails")
		case settings.Backend == "valkey":
			return healthy("the store enforces conditional writes, so runs that overlap keep each other's records")
		}
		return unwell(Ailing, "concurrency_control is off, so an upload can replace one made at the same moment", "set concurrency_control = \"cas\", which this store enforces")
	})
}

// checkRemoteWritable returns nil unless there is a remote backend that cannot be written.
func (d *doctor) checkRemoteWritable(ctx context.Context) []Finding {
	if !d.hasRemoteState() {
		return nil
	}
	return d.onBackend(func(backend *remote.Backend) []Finding {
		if _, err := backend.Probe(ctx); err != nil {
			return unwell(Critical, err.Error(), checkTheBackend)
		}
		return nil
	})
}
