package objstore

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// tiered keeps the truth in S3 and a copy in Valkey. S3 is always asked whether the copy
// is current, so a cache that is old, damaged or down costs a transfer and nothing else.
type tiered struct {
	*s3Store
	cache *valkeyStore
	warn  func(error)
	down  atomic.Bool
}

// cachePatience keeps a cache that hangs from using up the transfer's time.
const cachePatience = 5 * time.Second

func (t *tiered) Close() { t.cache.Close() }

func (t *tiered) Get(ctx context.Context, name string) (Object, error) {
	var cached Object
	t.withCache(ctx, name, func(ctx context.Context) error {
		entry, err := t.cache.Get(ctx, name)
		cached = fromEntry(entry.Data)
		return err
	})
	found, err := t.getUnless(ctx, name, cached)
	if err == nil && found.Version != cached.Version && found.Version != "" {
		t.remember(ctx, name, found)
	}
	return found, err
}

// cacheLife lets the cache forget what nobody reads.
const cacheLife = 7 * 24 * time.Hour

func (t *tiered) Put(ctx context.Context, name string, w Write) (string, error) {
	version, err := t.s3Store.Put(ctx, name, w)
	if err == nil {
		t.remember(ctx, name, Object{w.Data, version})
	}
	return version, err
}

func (t *tiered) remember(ctx context.Context, name string, o Object) {
	t.withCache(ctx, name, func(ctx context.Context) error {
		_, err := t.cache.Put(ctx, name, Write{Data: toEntry(o), Blind: true, Keep: cacheLife})
		return err
	})
}

// withCache gives up on the cache at its first failure.
func (t *tiered) withCache(ctx context.Context, name string, use func(context.Context) error) {
	if t.down.Load() {
		return
	}
	brief, cancel := context.WithTimeout(ctx, cachePatience)
	defer cancel()
	if err := use(brief); err != nil && ctx.Err() == nil && !t.down.Swap(true) {
		t.warn(fmt.Errorf("going on with S3 alone, since %s cannot be used: %w", t.cache.Address(name), err))
	}
}

// toEntry gives a line with a checksum of the rest, a line with the ETag, and the data.
func toEntry(o Object) []byte {
	rest := append([]byte(o.Version+"\n"), o.Data...)
	return append([]byte(sha1Hex(rest)+"\n"), rest...)
}

func fromEntry(entry []byte) Object {
	sum, rest, _ := bytes.Cut(entry, []byte("\n"))
	if string(sum) != sha1Hex(rest) {
		return Object{}
	}
	version, data, _ := bytes.Cut(rest, []byte("\n"))
	return Object{data, string(version)}
}
