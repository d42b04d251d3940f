package lsp

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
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
	client  *client
	queue   *queue
	events  *fsnotify.Watcher      // nil until there is something to watch
	dirs    map[string]fs.FileInfo // each as it was when its watch began
	warned  bool
	running sync.WaitGroup
}

func (w *watcher) close() {
	if w.events != nil {
		w.events.Close()
		w.running.Wait()
	}
}

// add starts watching directories, given by their real paths.
func (w *watcher) add(dirs []string) {
	if err := w.start(); err != nil {
		w.warn(err)
		return
	}
	// A watch follows a directory that moves, and would report it by its old name.
	w.drop(func(dir string) bool {
		now, err := os.Stat(dir)
		return err != nil || !os.SameFile(now, w.dirs[dir])
	})
	for _, dir := range dirs {
		info, err := os.Stat(dir)
		if err == nil {
			err = w.events.Add(dir)
		}
		if err == nil {
			w.dirs[dir] = info
		} else if !errors.Is(err, fs.ErrNotExist) {
			w.warn(fmt.Errorf("cannot watch %s: %w", dir, err))
		}
	}
}

// keepOnly stops watching every other directory.
func (w *watcher) keepOnly(dirs []string) {
	keep := setOf(dirs)
	w.drop(func(dir string) bool { return !keep[dir] })
}

func (w *watcher) drop(unwanted func(dir string) bool) {
	for dir := range w.dirs {
		if unwanted(dir) {
			_ = w.events.Remove(dir) // the watch may have gone with its directory
			delete(w.dirs, dir)
		}
	}
}

func (w *watcher) start() (err error) {
	if w.events != nil {
		return nil
	}
	if w.events, err = fsnotify.NewWatcher(); err == nil {
		w.dirs = map[string]fs.FileInfo{}
		w.running.Go(w.relay)
	}
	return err
}

func (w *watcher) warn(err error) {
	if !w.warned {
		w.warned = true
		w.client.warn(fmt.Sprintf("changes made outside the editor may go unnoticed: %v", err))
	}
}

func (w *watcher) relay() {
	paths := map[string]bool{}
	var settled <-chan time.Time
	for {
		select {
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
				w.queue.push(change{lost: true})
			}
		case <-settled:
			changed := slices.Sorted(maps.Keys(paths))
			clear(paths)
			awaitWriters(changed)
			w.queue.push(change{onDisk: changed})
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
