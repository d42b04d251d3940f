// Package ledger keeps what runs remember in the state file, other than their history.
//
// Nothing here decides which rows are copied, so a ledger that is old or lost
// costs time and reports, never data. Each bucket maps a key to JSON. Records only
// ever gain fields, and every later release must read those in testdata.
package ledger

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"rockygo/internal/store"
)

// bucket is a part of the state file whose values are of one type.
type bucket[T any] string

func (b bucket[T]) decode(key string, raw []byte) (value T, err error) {
	if err = json.Unmarshal(raw, &value); err != nil {
		err = fmt.Errorf("the state file's record %q in %s cannot be read: %w", key, string(b), err)
	}
	return value, err
}

func (b bucket[T]) get(tx *store.Tx, key string) (value T, found bool, err error) {
	raw, err := tx.Get(string(b), key)
	if raw == nil {
		return value, false, err
	}
	value, err = b.decode(key, raw)
	return value, true, err
}

func (b bucket[T]) put(tx *store.Tx, key string, value T) error {
	raw, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return tx.Put(string(b), key, raw)
}

// all returns the keys and values, in the order of the keys.
func (b bucket[T]) all(tx *store.Tx) (keys []string, values []T, err error) {
	err = tx.ForEach(string(b), "", store.Forwards, func(key string, raw []byte) error {
		value, err := b.decode(key, raw)
		keys, values = append(keys, key), append(values, value)
		return err
	})
	return keys, values, err
}

// Ledger is the path of a state file.
type Ledger string

func (l Ledger) view(read func(*store.Tx) error) error    { return store.View(string(l), read) }
func (l Ledger) update(write func(*store.Tx) error) error { return store.Update(string(l), write) }

// Watermark is the newest timestamp that a target held after its last good copy.
type Watermark struct {
	Table string `json:"table"`
	// Value is "" for a target that has none.
	Value     string    `json:"last_value"`
	UpdatedAt time.Time `json:"updated_at"`
}

const watermarks bucket[Watermark] = "watermarks"

// Watermarks lists the stored watermarks by table.
func (l Ledger) Watermarks() (all []Watermark, err error) {
	err = l.view(func(tx *store.Tx) error {
		_, all, err = watermarks.all(tx)
		return err
	})
	return all, err
}

// SetWatermarks stores watermarks, and forgets those that have no value.
func (l Ledger) SetWatermarks(marks []Watermark) error {
	return l.update(func(tx *store.Tx) error { return putWatermarks(tx, marks) })
}

func putWatermarks(tx *store.Tx, marks []Watermark) (err error) {
	for i := 0; i < len(marks) && err == nil; i++ {
		if marks[i].Value == "" {
			err = tx.Delete(string(watermarks), marks[i].Table)
		} else {
			err = watermarks.put(tx, marks[i].Table, marks[i])
		}
	}
	return err
}

const knownSources bucket[[]string] = "sources"

// NewSources stores the schemas that a pipeline has discovered, and returns those
// that it had never seen. The first call only sets the baseline.
func (l Ledger) NewSources(pipeline string, schemas []string) (fresh []string, err error) {
	err = l.update(func(tx *store.Tx) error {
		known, hasBaseline, err := knownSources.get(tx, pipeline)
		if err != nil {
			return err
		}
		unseen := slices.DeleteFunc(slices.Clone(schemas), func(schema string) bool {
			_, seen := slices.BinarySearch(known, schema)
			return seen
		})
		if hasBaseline {
			fresh = unseen
		}
		return knownSources.put(tx, pipeline, slices.Sorted(slices.Values(append(known, unseen...))))
	})
	return fresh, err
}

const (
	rowCounts bucket[[]int64] = "row_counts"
	// countsKept is how many of a table's earlier counts its baseline is the mean of.
	countsKept = 10
)

// AddRowCounts stores each table's count, and returns its earlier ones.
func (l Ledger) AddRowCounts(counts map[string]int64) (earlier map[string][]int64, err error) {
	earlier = map[string][]int64{}
	err = l.update(func(tx *store.Tx) (err error) {
		for table, count := range counts {
			if earlier[table], _, err = rowCounts.get(tx, table); err != nil {
				return err
			}
			kept := earlier[table][max(0, len(earlier[table])-countsKept+1):]
			if err := rowCounts.put(tx, table, append(slices.Clone(kept), count)); err != nil {
				return err
			}
		}
		return nil
	})
	return earlier, err
}

const markers bucket[string] = "change_markers"

// Markers returns, by target, the source's change marker at its last good and checked copy.
func (l Ledger) Markers() (byTarget map[string]string, err error) {
	byTarget = map[string]string{}
	err = l.view(func(tx *store.Tx) error {
		keys, values, err := markers.all(tx)
		for i, key := range keys {
			byTarget[key] = values[i]
		}
		return err
	})
	return byTarget, err
}
