package objstore

import (
	"context"
	"crypto/sha1" //nolint:gosec // a version, and the only digest that a server's scripts have
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/valkey-io/valkey-go"
)

// valkeyStore keeps each object as a string. A version is the string's SHA-1.
type valkeyStore struct {
	options valkey.ClientOption
	prefix  string

	mu     sync.Mutex
	client valkey.Client
}

func newValkey(address, prefix string) (*valkeyStore, error) {
	options, err := valkey.ParseURL(address)
	if err != nil { // which quotes the URL
		return nil, errors.New("valkey_url is not like valkey://USER:PASSWORD@HOST:PORT/DATABASE, or valkeys:// for TLS; percent-encode the password")
	}
	options.DisableCache, options.DisableRetry, options.PipelineMultiplex = true, true, -1
	return &valkeyStore{options: options, prefix: prefix}, nil
}

func (v *valkeyStore) connect(ctx context.Context) (valkey.Client, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.client != nil {
		return v.client, nil
	}
	// NewClient takes no context, so a server that says nothing is left behind.
	type attempt struct {
		client valkey.Client
		err    error
	}
	done := make(chan attempt)
	go func() {
		client, err := valkey.NewClient(v.options)
		select {
		case done <- attempt{client, err}:
		case <-ctx.Done():
			if err == nil {
				client.Close()
			}
		}
	}()
	select {
	case a := <-done:
		if a.err != nil {
			return nil, ofValkey(a.err)
		}
		v.client = a.client
		return v.client, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (v *valkeyStore) Address(name string) string {
	return fmt.Sprintf("valkey://%s/%d/%s%s", v.options.InitAddress[0], v.options.SelectDB, v.prefix, name)
}

func (v *valkeyStore) Close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.client != nil {
		v.client.Close()
	}
}

func (v *valkeyStore) Get(ctx context.Context, name string) (Object, error) {
	client, err := v.connect(ctx)
	if err != nil {
		return Object{}, err
	}
	data, err := client.Do(ctx, client.B().Get().Key(v.prefix+name).Build()).AsBytes()
	if valkey.IsValkeyNil(err) {
		return Object{}, nil
	} else if err != nil {
		return Object{}, ofValkey(err)
	}
	return Object{data, sha1Hex(data)}, nil
}

// swap takes the data, the version to replace or "*" for any, and the milliseconds to keep it or 0.
const swap = `
if ARGV[2] ~= '*' then
	local old = redis.call('GET', KEYS[1])
	if (old and redis.sha1hex(old) or '') ~= ARGV[2] then return 0 end
end
redis.call('SET', KEYS[1], ARGV[1])
if ARGV[3] ~= '0' then redis.call('PEXPIRE', KEYS[1], ARGV[3]) end
return 1`

func (v *valkeyStore) Put(ctx context.Context, name string, w Write) (string, error) {
	client, err := v.connect(ctx)
	if err != nil {
		return "", err
	}
	if w.Blind {
		w.Over = "*"
	}
	call := client.B().Eval().Script(swap).Numkeys(1).Key(v.prefix+name).Arg(string(w.Data), w.Over, strconv.FormatInt(w.Keep.Milliseconds(), 10))
	switch swapped, err := client.Do(ctx, call.Build()).AsBool(); {
	case err != nil:
		return "", ofValkey(err)
	case !swapped:
		return "", ErrConflict
	}
	return sha1Hex(w.Data), nil
}

func sha1Hex(data []byte) string {
	sum := sha1.Sum(data) //nolint:gosec // see the import
	return hex.EncodeToString(sum[:])
}

// ofValkey leaves out the arguments that a refusal quotes, since those of HELLO hold the password.
func ofValkey(err error) error {
	refusal, ok := errors.AsType[*valkey.ValkeyError](err)
	if !ok {
		return ofNetwork(err)
	}
	message, _, _ := strings.Cut(refusal.Error(), ", with args")
	err = fmt.Errorf("the server answers %s", message)
	if code, _, _ := strings.Cut(message, " "); slices.Contains([]string{"LOADING", "BUSY", "TRYAGAIN", "CLUSTERDOWN", "MASTERDOWN", "READONLY"}, code) {
		return transient(err)
	}
	return err
}
