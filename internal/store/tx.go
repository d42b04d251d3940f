package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Tx is one transaction over named buckets of keys, sorted bytewise. A bucket
// that was never written to is empty. Values that a Tx returns are copies and
// outlive it. It is for use by one goroutine.
type Tx struct {
	path string
	bolt *bolt.Tx // nil when there is no file
}

// Order is the direction in which ForEach visits keys.
type Order uint8

// The two directions.
const (
	Forwards Order = iota
	Backwards
)

// ErrStop ends a ForEach early, without failing it, when the visitor returns it.
var ErrStop = errors.New("stop the walk")

// Get returns the value of a key, or nil if it has none.
func (tx *Tx) Get(bucket, key string) (value []byte, err error) {
	err = tx.guard(func() (err error) {
		if b := tx.bucket(bucket); b != nil {
			if sealed := b.Get([]byte(key)); sealed != nil {
				value, err = tx.unseal([]byte(key), sealed)
			}
		}
		return err
	})
	return value, err
}

// Buckets names those that have been written to.
func (tx *Tx) Buckets() (names []string, err error) {
	if tx.bolt == nil {
		return nil, nil
	}
	err = tx.guard(func() error {
		return tx.bolt.ForEach(func(name []byte, _ *bolt.Bucket) error {
			if string(name) != metaBucket {
				names = append(names, string(name))
			}
			return nil
		})
	})
	return names, err
}

// Put sets the value of a key.
func (tx *Tx) Put(bucket, key string, value []byte) error {
	return tx.change(bucket, func(b *bolt.Bucket) error {
		return b.Put([]byte(key), seal([]byte(key), value))
	})
}

// Delete removes a key, if it is there.
func (tx *Tx) Delete(bucket, key string) error {
	return tx.change(bucket, func(b *bolt.Bucket) error { return b.Delete([]byte(key)) })
}

// ForEach visits the keys that start with prefix. The visitor must not change
// the bucket.
func (tx *Tx) ForEach(bucket, prefix string, order Order, visit func(key string, value []byte) error) error {
	next := tx.walk(bucket, []byte(prefix), order)
	for {
		var key string
		var value []byte
		err := tx.guard(func() (err error) {
			k, sealed := next()
			if k != nil && bytes.HasPrefix(k, []byte(prefix)) {
				if value, err = tx.unseal(k, sealed); err == nil {
					key = string(k)
				}
			}
			return err
		})
		if err != nil || value == nil {
			return err
		}
		if err := visit(key, value); errors.Is(err, ErrStop) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// walk returns a function that gives one entry after another, starting from
// the first or last place where prefix could be.
func (tx *Tx) walk(bucket string, prefix []byte, order Order) func() (key, sealed []byte) {
	var step func() (key, sealed []byte)
	return func() (key, sealed []byte) {
		if step != nil {
			return step()
		}
		b := tx.bucket(bucket)
		if b == nil {
			return nil, nil
		}
		cursor := b.Cursor()
		if order == Forwards {
			step = cursor.Next
			return cursor.Seek(prefix)
		}
		step = cursor.Prev
		if end := successor(prefix); end != nil {
			if beyond, _ := cursor.Seek(end); beyond != nil {
				return cursor.Prev()
			}
		}
		return cursor.Last()
	}
}

// successor returns the least key above all that start with prefix, or nil.
func successor(prefix []byte) []byte {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] < 0xFF {
			return append(bytes.Clone(prefix[:i]), prefix[i]+1)
		}
	}
	return nil
}

func (tx *Tx) bucket(name string) *bolt.Bucket {
	if tx.bolt == nil {
		return nil
	}
	return tx.bolt.Bucket([]byte(name))
}

func (tx *Tx) change(bucket string, edit func(*bolt.Bucket) error) error {
	return tx.guard(func() error {
		switch {
		case tx.bolt == nil:
			return bolterrors.ErrTxNotWritable
		case bucket == metaBucket:
			return fmt.Errorf("the bucket %q is reserved", bucket)
		}
		b, err := tx.bolt.CreateBucketIfNotExists([]byte(bucket))
		if err != nil {
			return err
		}
		return edit(b)
	})
}

// guard runs a call into bbolt, which panics over damaged pages. Callers' code
// stays outside it, so that a bug of theirs is never blamed on the file.
func (tx *Tx) guard(call func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = &Error{Path: tx.path, Cause: ErrDamaged}
		}
	}()
	err = call()
	if _, explained := errors.AsType[*Error](err); err != nil && !explained {
		return ioError(tx.path, "use", err)
	}
	return err
}

// seal appends the big-endian CRC-32 (IEEE) of the key and the value. bbolt
// checks only its headers, and a wrong value is worse than a missing one.
func seal(key, value []byte) []byte {
	sealed := append(make([]byte, 0, len(value)+crc32.Size), value...)
	return binary.BigEndian.AppendUint32(sealed, checksum(key, value))
}

// unseal returns a copy of the value, which is never nil.
func (tx *Tx) unseal(key, sealed []byte) ([]byte, error) {
	end := len(sealed) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(sealed[end:]) != checksum(key, sealed[:end]) {
		return nil, &Error{Path: tx.path, Cause: ErrDamaged, detail: "a record fails its checksum"}
	}
	return bytes.Clone(sealed[:end]), nil
}

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value)
}
