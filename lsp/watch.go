package lsp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"rockygo/internal/store"
)

// settleTime gathers the events of one save or one checkout into one change.
// Keystrokes never wait for it.
const settleTime = 25 * time.Millisecond

// watcher reports changes on disk. It is the server's own because a client need
// not offer one, and most leave out files that version control ignores.
type watcher struct {
	events  *fsnotify.Watcher // nil if the system gave none
	failure func(error)
	running sync.WaitGroup
}

func newWatcher(ctx context.Context, q *queue, c *client) *watcher {
	var once sync.Once
	w := &watcher{failure: func(err error) {
		once.Do(func() { c.warn(fmt.Sprintf("changes made outside the editor may go unnoticed: %v", err)) })
	}}
	events, err := fsnotify.NewWatcher()
	if err != nil {
		w.failure(err)
		return w
	}
	w.events = events
	w.running.Go(func() { w.relay(ctx, q) })
	return w
}

func (w *watcher) close() {
	if w.events != nil {
		w.events.Close()
		w.running.Wait()
	}
}

// add starts watching directories, and reports whether any was new.
func (w *watcher) add(dirs []string) (added bool) {
	if w.events == nil {
		return false
	}
	had := setOf(w.events.WatchList())
	for _, dir := range dirs {
		// An old one is added too: another directory may have taken its name.
		if err := w.events.Add(dir); err == nil {
			added = added || !had[dir]
		} else if !errors.Is(err, fs.ErrNotExist) {
			w.failure(fmt.Errorf("cannot watch %s: %w", dir, err))
		}
	}
	return added
}

// keepOnly stops watching every other directory.
func (w *watcher) keepOnly(dirs []string) {
	if w.events == nil {
		return
	}
	keep := setOf(dirs)
	for _, dir := range w.events.WatchList() {
		if !keep[dir] {
			_ = w.events.Remove(dir) // it may have gone by itself
		}
	}
}

func (w *watcher) relay(ctx context.Context, q *queue) {
	paths := map[string]bool{}
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			if matters(event) {
				if len(paths) == 0 {
					settled = time.After(settleTime)
				}
				paths[event.Name] = true
			}
		case err := <-w.events.Errors:
			if errors.Is(err, fsnotify.ErrEventOverflow) {
				q.push(change{lost: true})
			}
		case <-settled:
			changed := slices.Sorted(maps.Keys(paths))
			clear(paths)
			awaitWriters(changed)
			q.push(change{onDisk: changed})
		}
	}
}

// matters drops the events that a running pipeline or an editor's swap files
// cause by the thousand. Reading a file causes none that matters, so the server
// cannot wake itself.
func matters(event fsnotify.Event) bool {
	if store.Owns(event.Name) {
		return isStateFile(event.Name) && event.Op != fsnotify.Chmod
	}
	if isProjectFile(event.Name) {
		return event.Op != fsnotify.Chmod
	}
	return event.Has(fsnotify.Create | fsnotify.Remove | fsnotify.Rename) // it may be a directory
}

func isStateFile(path string) bool { return store.Owns(path) && filepath.Ext(path) == ".redb" }

func isProjectFile(path string) bool { return isModelFile(path) || filepath.Ext(path) == ".json" }

// awaitWriters sits out a transaction in progress here, where the wait holds up
// no keystroke. The worker reports any fault when it reads the file.
func awaitWriters(paths []string) {
	for _, path := range paths {
		if isStateFile(path) {
			_ = store.View(path, func(*store.Tx) error { return nil })
		}
	}
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
