package lsp

import (
	"context"
	"slices"
	"time"

	"rockygo/internal/workspace"
)

// worker builds snapshots and publishes their diagnostics, on one goroutine.
type worker struct {
	client    *client
	queue     *queue
	publisher *publisher
	watcher   *watcher // nil until there is a project
	current   *snapshot
}

func newWorker(c *client, q *queue) *worker {
	return &worker{client: c, queue: q, publisher: newPublisher(c), current: &snapshot{}}
}

func (w *worker) run(ctx context.Context) {
	defer func() {
		if w.watcher != nil {
			w.watcher.close()
		}
	}()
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
			_ = w.client.contain("loading", func() error { w.advance(ctx, r.change); return nil })
			r.complete(w.current)
			w.publisher.owe(r.change.edited)
		}
		_ = w.client.contain("publishing", func() error { return w.publisher.publish(fresh, w.current) })
	}
}

// advance makes the snapshot that follows the current one.
func (w *worker) advance(ctx context.Context, c change) {
	old := w.current
	next := &snapshot{editorState: old.editorState}
	if c.editor != nil {
		next.editorState = *c.editor
	}
	loader := viewLoader{client: w.client, documents: next.documents, watch: func(dirs []string) bool {
		if w.watcher == nil {
			w.watcher = newWatcher(ctx, w.queue, w.client)
		}
		return w.watcher.add(dirs)
	}}
	for _, v := range old.views {
		if stays(v, old, next) {
			next.views = append(next.views, loader.update(v, c))
		}
	}
	discover := func(root string) {
		if root != "" && !slices.ContainsFunc(next.views, viewOf(realPath(root))) && isDir(root) {
			next.views = append(next.views, loader.load(root))
		}
	}
	for _, folder := range next.folders {
		discover(folderRoot(folder))
	}
	for _, doc := range next.documents {
		// A file that a known project links to is that project's.
		if doc.path != "" && (slices.Contains(c.edited, doc) || len(next.views) < len(old.views)) && next.modelsOf(doc) == nil {
			discover(documentRoot(doc.path, next.views))
			if next.documentAt(doc.path) == nil && next.modelsOf(doc) == nil {
				discover(documentRoot(doc.real, next.views))
			}
		}
	}
	w.current = next
	if w.watcher != nil && !slices.EqualFunc(old.views, next.views, func(a, b *view) bool { return a.layout == b.layout }) {
		w.watcher.keepOnly(next.watched())
	}
}

func viewOf(realRoot string) func(*view) bool {
	return func(v *view) bool { return v.realRoot == realRoot }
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
