package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"rockygo/engine/internal/objstore"
	"rockygo/internal/store"
)

// Mirror joins one state file to its object. It is safe for concurrent use.
type Mirror struct {
	*Backend
	path, name string
	private    string // a bucket that stays on this machine, or ""

	mu sync.Mutex
	// seen is what the object held at the last look.
	seen *document
	// discard is the version of a damaged object that has been set aside, and may be written over.
	discard string
}

// Mirror joins the state file at path to the object of a namespace, which may be "".
// The bucket private is neither uploaded nor downloaded, and what others share of it is kept.
func (b *Backend) Mirror(path, namespace, private string) *Mirror {
	return &Mirror{Backend: b, path: path, name: nameIn(namespace, "state.gz"), private: private}
}

// Address says where the object is.
func (m *Mirror) Address() string { return m.objects.Address(m.name) }

// Keys returns the keys that a bucket had in the object at the last look, or nil if none has succeeded.
func (m *Mirror) Keys(bucket string) map[string]bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.seen == nil {
		return nil
	}
	keys := map[string]bool{}
	for at := range m.seen.records {
		if at.bucket == bucket {
			keys[at.key] = true
		}
	}
	return keys
}

// look reads the object, and changes nothing.
func (m *Mirror) look(ctx context.Context) (*document, string, error) {
	found, err := m.objects.Get(ctx, m.name)
	if err != nil {
		return nil, "", err
	} else if found.Version == "" || found.Version == m.discard {
		return &document{}, found.Version, nil
	}
	d, err := decode(found.Data)
	return d, found.Version, err
}

// exclusively makes a transfer while no other process of this machine makes one for the file,
// which could otherwise merge in a document that is older than the one it already has.
func (m *Mirror) exclusively(ctx context.Context, verb string, attempt func(context.Context) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	release, err := store.LockTransfers(ctx, m.path, m.timeout)
	if err == nil {
		defer release()
		err = m.transfer(ctx, attempt)
	}
	if err != nil {
		return fmt.Errorf("cannot %s the state %s: %w", verb, m.Address(), err)
	}
	return nil
}

// Inspect counts the object's uploads and records, and touches no file.
func (m *Mirror) Inspect(ctx context.Context) (uploads, records int, err error) {
	err = m.transfer(ctx, func(ctx context.Context) error {
		d, _, err := m.look(ctx)
		if err == nil {
			uploads, records = d.Serial, len(d.records)
		}
		return err
	})
	if err != nil {
		err = fmt.Errorf("cannot read the state %s: %w", m.Address(), err)
	}
	return uploads, records, err
}

// Download merges the object into the file.
func (m *Mirror) Download(ctx context.Context) error {
	return m.exclusively(ctx, "download", func(ctx context.Context) error {
		_, _, err := m.pull(ctx)
		return err
	})
}

func (m *Mirror) pull(ctx context.Context) (all records, version string, err error) {
	theirs, version, err := m.look(ctx)
	if err != nil {
		return nil, "", err
	}
	m.seen = theirs
	all, err = m.absorb(theirs)
	return all, version, err
}

// Upload downloads, and then writes the object if the file has something to add.
func (m *Mirror) Upload(ctx context.Context) error {
	return m.exclusively(ctx, "upload", func(ctx context.Context) error {
		all, version, err := m.pull(ctx)
		if err != nil || maps.EqualFunc(all, m.seen.records, bytes.Equal) && (version == "" || version != m.discard) {
			return err
		}
		next := m.seen.successor(all)
		err = m.put(ctx, m.name, objstore.Write{Data: next.encode(), Over: version, Blind: m.blind}, func(found objstore.Object) bool {
			d, err := decode(found.Data)
			return err == nil && slices.Contains(d.Uploads, next.Uploads[0])
		})
		if err != nil {
			return err
		}
		m.seen = next
		return store.Update(m.path, func(tx *store.Tx) error {
			l, err := m.read(tx)
			if err != nil {
				return err
			}
			return m.rebase(tx, l, next)
		})
	})
}

// HasChanges reports whether the file has been written to since the object was last seen.
func (m *Mirror) HasChanges() (changed bool, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	err = store.View(m.path, func(tx *store.Tx) error {
		l, err := m.read(tx)
		changed = m.seen == nil || !m.equal(l.records, m.seen.records)
		return err
	})
	return changed, err
}

// SetAside copies a damaged object to another name, whose address it returns, and from then on
// takes that version of it as empty. It returns "" if the object is not damaged.
func (m *Mirror) SetAside(ctx context.Context) (address string, err error) {
	name := m.name + ".damaged-" + time.Now().UTC().Format("20060102T150405.000Z")
	err = m.exclusively(ctx, "set aside", func(ctx context.Context) error {
		found, err := m.objects.Get(ctx, m.name)
		if err != nil || found.Version == "" {
			return err
		}
		if _, err := decode(found.Data); !errors.Is(err, ErrDamaged) {
			return nil
		}
		if _, err := m.objects.Put(ctx, name, objstore.Write{Data: found.Data, Blind: true}); err != nil {
			return err
		}
		address, m.discard = m.objects.Address(name), found.Version
		return nil
	})
	return address, err
}
