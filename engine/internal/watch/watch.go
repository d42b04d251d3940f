// Package watch waits for a project's files to be saved.
//
// It watches directories and never files, since an editor that saves by renaming
// leaves a watch on the old file with nothing more to report.
package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"rockygo/internal/store"
)

// quiet is how long the files must rest, so that one save or one checkout is one change.
const quiet = 200 * time.Millisecond

// Watcher keeps what happens between two calls of Next, so no save during a run is lost.
type Watcher struct {
	events *fsnotify.Watcher
	// These are absolute, with symbolic links resolved.
	files, trees, dirs []string
}

// New watches nothing until Cover is called.
func New() (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	return &Watcher{events: events}, err
}

// Close ends every watch.
func (w *Watcher) Close() { w.events.Close() }

// Cover watches some files, and all that is now below some directories. Neither need exist yet.
func (w *Watcher) Cover(files, trees []string) error {
	w.files, w.trees, w.dirs = nil, nil, nil
	for _, path := range slices.Concat(files, trees) {
		w.file(path)
	}
	for _, tree := range trees {
		w.tree(tree)
	}
	// A watch follows a directory that moves, and would report it by its old name.
	for _, dir := range w.events.WatchList() {
		if !slices.Contains(w.dirs, dir) {
			_ = w.events.Remove(dir) // the watch may have gone with its directory
		}
	}
	for _, dir := range w.dirs {
		if err := w.events.Add(dir); err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("cannot watch %s: %w", dir, err)
		}
	}
	return nil
}

func resolved(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// file watches one entry of a directory, and what it links to.
func (w *Watcher) file(path string) {
	dir, err := resolved(filepath.Dir(path))
	if err != nil {
		if parent := filepath.Dir(path); parent != path {
			w.file(parent)
		}
		return
	}
	w.files, w.dirs = append(w.files, filepath.Join(dir, filepath.Base(path))), append(w.dirs, dir)
	if linked, err := resolved(path); err == nil {
		w.files, w.dirs = append(w.files, linked), append(w.dirs, filepath.Dir(linked))
	}
}

func (w *Watcher) tree(path string) {
	dir, err := resolved(path)
	if err != nil || slices.Contains(w.trees, dir) {
		return
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.file(path) // a link to a file
		return
	}
	w.trees, w.dirs = append(w.trees, dir), append(w.dirs, dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && (entry.IsDir() || entry.Type()&os.ModeSymlink != 0) {
			w.tree(filepath.Join(dir, entry.Name()))
		}
	}
}

// Next waits for a change and for the quiet after it, and returns the first path that changed.
func (w *Watcher) Next(ctx context.Context) (changed string, _ error) {
	var rested <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-rested:
			return changed, nil
		case event := <-w.events.Events:
			if w.matters(event) {
				if rested = time.After(quiet); changed == "" {
					changed = event.Name
				}
			}
		case err := <-w.events.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return "", err
			}
			rested = time.After(quiet)
		}
	}
}

// matters leaves out what a run itself writes, and editors' swap and backup files.
func (w *Watcher) matters(event fsnotify.Event) bool {
	name := filepath.Base(event.Name)
	switch {
	case event.Op == fsnotify.Chmod:
		return false
	case slices.Contains(w.files, event.Name), slices.Contains(w.trees, event.Name):
		return true
	case !slices.Contains(w.trees, filepath.Dir(event.Name)), store.Owns(event.Name), strings.HasPrefix(name, "."), strings.HasPrefix(name, "#"):
		return false
	case slices.Contains([]string{".sql", ".rocky", ".toml"}, strings.ToLower(filepath.Ext(name))):
		return true
	}
	// DuckDB spills to a directory of this name, beside its file.
	info, err := os.Stat(event.Name)
	return err == nil && info.IsDir() && filepath.Ext(name) != ".tmp"
}
