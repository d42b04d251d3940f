package remote

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"strings"

	"rockygo/engine/internal/ledger"
	"rockygo/internal/store"
)

// The file's note of what it last had from the object.
const (
	// baseBucket maps a record's bucket, a NUL and its key to a digest of its value.
	baseBucket = "remote_base"
	// originBucket has the one key originKey.
	originBucket, originKey = "remote_origin", "origin"
)

// origin is the upload that the base describes, and where it was.
type origin struct {
	Address string `json:"address"`
	stamp
}

// local is the shared part of a state file.
type local struct {
	records, base records
	origin        origin
}

// digestOf is nil for a record that is absent.
func digestOf(value []byte) []byte {
	if value == nil {
		return nil
	}
	sum := sha256.Sum256(value)
	return sum[:12]
}

func (m *Mirror) shares(bucket string) bool {
	return bucket != baseBucket && bucket != originBucket && ledger.IsShared(bucket) && bucket != m.private
}

func (m *Mirror) read(tx *store.Tx) (*local, error) {
	l := &local{records: records{}, base: records{}}
	buckets, err := tx.Buckets()
	for i := 0; i < len(buckets) && err == nil; i++ {
		switch bucket := buckets[i]; {
		case bucket == baseBucket:
			err = tx.ForEach(bucket, "", store.Forwards, func(name string, digest []byte) error {
				if of, key, _ := strings.Cut(name, "\x00"); m.shares(of) {
					l.base[place{of, key}] = digest
				}
				return nil
			})
		case bucket == originBucket:
			err = tx.ForEach(bucket, originKey, store.Forwards, func(_ string, raw []byte) error { return json.Unmarshal(raw, &l.origin) })
		case m.shares(bucket):
			err = tx.ForEach(bucket, "", store.Forwards, func(key string, value []byte) error {
				l.records[place{bucket, key}] = value
				return nil
			})
		}
	}
	return l, err
}

// merged returns a document's records with the file's own changes made to them.
func (m *Mirror) merged(l *local, theirs *document) records {
	base := l.base
	// What a broken series lacks was lost, not deleted, so the file gives it back. But
	// what came from one team's state is not carried into another that already exists.
	if switched := l.origin.Address != m.Address() && theirs.Lineage != ""; !switched && !theirs.follows(l.origin.stamp) {
		base = nil
	}
	all := records{}
	maps.Copy(all, theirs.records)
	settle := func(at place) {
		ours, their := l.records[at], theirs.records[at]
		switch {
		case bytes.Equal(digestOf(ours), base[at]), bytes.Equal(ours, their):
			return
		case !bytes.Equal(digestOf(their), base[at]):
			ours = ledger.Reconcile(at.bucket, ours, their)
		}
		if all[at] = ours; ours == nil {
			delete(all, at)
		}
	}
	for at := range l.records {
		settle(at)
	}
	for at := range base {
		if l.records[at] == nil {
			settle(at)
		}
	}
	return all
}

// absorb merges a document into the file, and returns what the object should hold.
func (m *Mirror) absorb(theirs *document) (all records, err error) {
	current := false
	err = store.View(m.path, func(tx *store.Tx) error {
		l, err := m.read(tx)
		if err != nil {
			return err
		}
		all = m.merged(l, theirs)
		current = l.origin.stamp == theirs.stamp() && m.equal(l.records, all)
		return nil
	})
	if current || err != nil {
		return all, err
	}
	// It is read again, as a run may have written to it since.
	err = store.Update(m.path, func(tx *store.Tx) error {
		l, err := m.read(tx)
		if err != nil {
			return err
		}
		all = m.merged(l, theirs)
		if err := m.replace(tx, l.records, all, func(at place) place { return at }); err != nil {
			return err
		}
		return m.rebase(tx, l, theirs)
	})
	return all, err
}

// rebase notes that the file has all that a document holds.
func (m *Mirror) rebase(tx *store.Tx, l *local, to *document) error {
	digests := make(records, len(to.records))
	for at, value := range to.records {
		digests[at] = digestOf(value)
	}
	if err := m.replace(tx, l.base, digests, func(at place) place { return place{baseBucket, at.bucket + "\x00" + at.key} }); err != nil {
		return err
	}
	raw, _ := json.Marshal(origin{m.Address(), to.stamp()}) // it holds only strings and numbers
	return tx.Put(originBucket, originKey, raw)
}

// replace writes the differences between two sets of shared records. It goes
// in the order of the keys, without which bbolt takes quadratic time.
func (m *Mirror) replace(tx *store.Tx, old, fresh records, storedAt func(place) place) error {
	changed := records{}
	for at := range old {
		if fresh[at] == nil {
			changed[at] = nil
		}
	}
	for at, value := range fresh {
		if m.shares(at.bucket) && (old[at] == nil || !bytes.Equal(old[at], value)) {
			changed[at] = value
		}
	}
	for _, at := range changed.places() {
		var err error
		if to := storedAt(at); changed[at] == nil {
			err = tx.Delete(to.bucket, to.key)
		} else {
			err = tx.Put(to.bucket, to.key, changed[at])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// equal reports whether a file's records are the shared ones of all.
func (m *Mirror) equal(own, all records) bool {
	shared := maps.Clone(all)
	maps.DeleteFunc(shared, func(at place, _ []byte) bool { return !m.shares(at.bucket) })
	return maps.EqualFunc(own, shared, bytes.Equal)
}
