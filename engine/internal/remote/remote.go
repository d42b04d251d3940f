// Package remote keeps a state file in step with an object that a team shares.
//
// Neither side ever replaces the other. Each transfer is a three-way merge of records,
// against what the file last had from the object, so a download keeps what was never
// uploaded and an upload keeps what others have added. An object that cannot be read in
// full is an error: it is not taken as empty, and not written over. A write whose answer
// is lost is followed by a read, which tells whether it landed.
package remote

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"rockygo/engine/internal/dispatch"
	"rockygo/engine/internal/objstore"
	"rockygo/internal/project"
)

// Backend is the place that [state] names.
type Backend struct {
	objects objstore.Store
	retrier *dispatch.Retrier
	timeout time.Duration
	// blind is true if uploads of the state set no condition.
	blind bool
}

// Open connects to nothing yet. warn hears of faults that fail no transfer.
func Open(settings *project.State, warn func(error)) (*Backend, error) {
	objects, err := objstore.Open(settings, warn)
	if err != nil {
		return nil, err
	}
	return newBackend(objects, settings), nil
}

func newBackend(objects objstore.Store, settings *project.State) *Backend {
	return &Backend{
		objects: objects, retrier: dispatch.NewRetrier(settings.Retry, nil), timeout: time.Duration(settings.TransferTimeoutSeconds) * time.Second,
		// Turning conditions off is for stores that lack them, and every Valkey has them.
		blind: settings.ConcurrencyControl == "off" && settings.Backend != "valkey",
	}
}

// Close ends the connections.
func (b *Backend) Close() { b.objects.Close() }

// nameIn gives the name of an object of a namespace, which may be "".
func nameIn(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return "namespaces/" + namespace + "/" + name
}

// transfer repeats an attempt after a conflict or a passing failure, within the time-out.
// An attempt that has failed to write must start its next turn by reading.
func (b *Backend) transfer(ctx context.Context, attempt func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := b.retrier.Do(limited, func() error { return attempt(limited) })
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case limited.Err() != nil:
			return fmt.Errorf("it took over %s, which is transfer_timeout_seconds", b.timeout)
		case !errors.Is(err, objstore.ErrConflict):
			return err
		}
		select {
		case <-time.After(pause/2 + rand.N(pause)): //nolint:gosec // it only spreads the writers out
		case <-limited.Done():
		}
	}
}

// put writes an object. If the answer is lost, it looks: landed says whether what it finds shows the write.
func (b *Backend) put(ctx context.Context, name string, w objstore.Write, landed func(objstore.Object) bool) error {
	_, err := b.objects.Put(ctx, name, w)
	if err == nil || errors.Is(err, objstore.ErrConflict) {
		return err
	}
	// The look is worth a moment even when the time is up, or the user has pressed Ctrl-C.
	brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), min(b.timeout, 5*time.Second))
	defer cancel()
	if found, lookErr := b.objects.Get(brief, name); lookErr == nil && landed(found) {
		return nil
	}
	return err
}

// Probe writes a small object of its own, and reports whether the store then refuses a write whose condition is false.
func (b *Backend) Probe(ctx context.Context) (conditional bool, err error) {
	const name = "probe"
	err = b.transfer(ctx, func(ctx context.Context) error {
		write := func(w objstore.Write) (string, error) {
			w.Data, w.Keep = fmt.Appendf(nil, "rocky doctor %d\n", rand.Uint64()), time.Minute //nolint:gosec // it only has to differ
			return b.objects.Put(ctx, name, w)
		}
		old, err := write(objstore.Write{Blind: true})
		if err == nil {
			_, err = write(objstore.Write{Blind: true})
		}
		if err != nil {
			return err
		}
		_, overOld := write(objstore.Write{Over: old})
		_, overNone := write(objstore.Write{})
		conditional = errors.Is(overOld, objstore.ErrConflict) && errors.Is(overNone, objstore.ErrConflict)
		return nil
	})
	if err != nil {
		return false, fmt.Errorf("cannot write %s: %w", b.objects.Address(name), err)
	}
	return conditional, nil
}
