package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	bolt "go.etcd.io/bbolt"
)

// ensure makes an empty store at path unless there is data there. The store is
// built aside and renamed into place, so a reader or a kill never meets half of
// one, and under a lock, so a slow creator cannot replace a fast one's file.
func ensure(path string) error {
	if found, err := exists(path); found || err != nil {
		return err
	}
	target := followLinks(path)
	guard, err := acquire(context.Background(), target+".creating", openTimeout)
	if errors.Is(err, errHeld) {
		return &Error{Path: path, Cause: ErrBusy}
	} else if err != nil {
		return ioError(path, "create", err)
	}
	found, err := exists(path)
	if !found && err == nil {
		if err = create(target); err != nil {
			err = ioError(path, "create", err)
		}
	}
	guard.Close()
	if err == nil {
		os.Remove(guard.Path()) // whoever locks it from now on finds the store
	}
	return err
}

func create(path string) error {
	draft := path + ".draft"
	os.Remove(draft) // left by a creator that was killed
	defer os.Remove(draft)
	db, err := bolt.Open(draft, 0o666, &bolt.Options{Timeout: openTimeout})
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		meta, err := tx.CreateBucket([]byte(metaBucket))
		if err != nil {
			return err
		}
		return meta.Put([]byte(formatKey), []byte(strconv.Itoa(Format)))
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync() // not every system can sync a directory
		dir.Close()
	}
	return nil
}

// followLinks returns the file that path leads to, which need not exist yet.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path)) // it holds the link, so it exists
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}
