package lsp

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"rockygo/internal/workspace"
)

// worker builds snapshots and publishes their diagnostics, on one goroutine.
type worker struct {
	client    *client
	queue     *queue
	publisher *publisher
	watcher   *watcher
	current   *snapshot
	loading   []func() // each ends the progress of a project that is not yet published
}

func newWorker(c *client, q *queue) *worker {
	return &worker{client: c, queue: q, publisher: newPublisher(c), watcher: &watcher{client: c, queue: q}, current: &snapshot{}}
}

func (w *worker) run(ctx context.Context) {
	defer w.watcher.close()
	for {
		var expiry <-chan time.Time
		if at := w.current.nextExpiry(); !at.IsZero() {
			expiry = time.After(time.Until(at))
		}
		select {
		case <-ctx.Done():
			return
		case <-expiry:
			w.queue.push(change{expired: true})
		case <-w.queue.wake:
		}
		revisions, fresh := w.queue.take(ctx)
		for _, r := range revisions {
			_ = w.client.contain("loading", func() error { w.advance(r.change); return nil })
			r.complete(w.current)
			w.publisher.owe(r.change.edited)
		}
		if err := w.client.contain("publishing", func() error { return w.publisher.publish(fresh, w.current) }); !errors.Is(err, context.Canceled) {
			for _, done := range w.loading {
				done()
			}
			w.loading = nil
		}
	}
}

// advance makes the snapshot that follows the current one.
func (w *worker) advance(c change) {
	old := w.current
	next := &snapshot{editorState: old.editorState, client: w.client}
	if c.editor != nil {
		next.editorState = *c.editor
	}
	loader := viewLoader{client: w.client, watcher: w.watcher, documents: next.documents}
	for _, v := range old.views {
		if stays(v, old, next) {
			next.views = append(next.views, loader.update(v, c))
		}
	}
	homeless := c.edited
	if len(next.views) < len(old.views) {
		homeless = next.documents
	}
	w.discover(loader, next, homeless)

	w.current = next
	if !slices.EqualFunc(old.views, next.views, func(a, b *view) bool { return a.layout == b.layout }) {
		w.watcher.keepOnly(next.watched())
	}
}

// discover adds to a snapshot the projects of its folders and of some documents.
func (w *worker) discover(l viewLoader, snap *snapshot, docs []*document) {
	add := func(root string) {
		if !isDir(root) {
			return
		}
		resolved := workspace.RealPath(root)
		if !slices.ContainsFunc(snap.views, func(v *view) bool { return v.realRoot == resolved }) {
			w.loading = append(w.loading, snap.startTask(task{title: "Loading " + filepath.Base(root)}))
			snap.views = append(snap.views, l.load(root))
		}
	}
	for _, folder := range snap.folders {
		add(folderRoot(folder))
	}
	for _, doc := range docs {
		if doc.path == "" || snap.document(doc.uri) != doc {
			continue
		}
		// It may be a known project's model through a link, or a link into a project.
		for _, path := range []string{doc.path, doc.real} {
			if snap.modelsOf(doc) == nil {
				add(documentRoot(path, snap.views))
			}
		}
	}
}

// stays reports whether a project is still wanted. Closing its last file keeps
// it, so that its diagnostics last; closing the folder that holds it does not.
func stays(v *view, old, next *snapshot) bool {
	related := func(folder string) bool {
		return workspace.Contains(folder, v.root) || workspace.Contains(v.root, folder)
	}
	return isDir(v.root) && (slices.ContainsFunc(next.folders, related) || !slices.ContainsFunc(old.folders, related))
}

func (s *snapshot) watched() (dirs []string) {
	for _, v := range s.views {
		dirs = append(dirs, v.layout.watched()...)
	}
	return dirs
}
