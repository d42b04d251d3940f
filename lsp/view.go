package lsp

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"rockygo/internal/project"
	"rockygo/internal/store"
	"rockygo/internal/workspace"
)

// view is one project, with unsaved text in place of its open files. It never
// changes once it is in a snapshot.
type view struct {
	root     string // as the client first spelled it
	realRoot string

	config    *project.Config // the last that loaded; nil if there is none
	configErr error           // why the present text does not
	layout    *layout
	open      map[string]*document // by the loader's spelling
	trees     []*tree
}

func (v *view) configPath() string { return filepath.Join(v.root, project.ConfigName) }

func (v *view) loaded() []*tree {
	return slices.DeleteFunc(slices.Clone(v.trees), func(t *tree) bool { return t.files == nil })
}

// hadDir reports whether path was a directory when the view was made. The layout
// alone can miss one that the loader met before its event arrived.
func (v *view) hadDir(path string) bool {
	return v.layout.isDir[path] || slices.ContainsFunc(v.loaded(), func(t *tree) bool { return t.readFrom(path) })
}

func (v *view) modelsDirs() []string {
	if v.config == nil {
		return []string{filepath.Join(v.root, modelsName)}
	}
	return workspace.ModelsDirs(v.config)
}

func (v *view) overlay() project.Overlay {
	overlay := make(project.Overlay, len(v.open))
	for path, doc := range v.open {
		overlay[path] = doc.content()
	}
	return overlay
}

func (v *view) state() store.Paths {
	paths, _ := store.Locate(v.root, "", "") // only a namespace can be refused
	return paths
}

// viewLoader makes the views of one snapshot.
type viewLoader struct {
	client    *client
	watcher   *watcher
	documents []*document
}

func (l viewLoader) load(root string) *view {
	v := &view{root: root, realRoot: workspace.RealPath(root)}
	l.survey(v)
	l.readConfig(v)
	l.loadTrees(v)
	return v
}

// update returns old itself if the change does not concern it.
func (l viewLoader) update(old *view, c change) *view {
	v := new(*old)
	reshaped := c.lost || slices.ContainsFunc(c.onDisk, old.layout.reshapedBy)
	if reshaped {
		l.survey(v)
	} else {
		v.open = l.openIn(v.layout)
	}
	changed := changedPaths(old, v, c.onDisk)
	if c.lost || slices.Contains(changed, v.configPath()) {
		l.readConfig(v)
	}
	if c.lost || v.config != old.config {
		l.loadTrees(v)
		return v
	}
	v.trees = make([]*tree, len(old.trees))
	for i, t := range old.trees {
		v.trees[i] = l.guarded(t.graph, func() (*tree, error) { return t.update(v, changed, c.expired) })
	}
	if !reshaped && len(changed) == 0 && !c.expired && maps.Equal(v.open, old.open) {
		return old
	}
	return v
}

// survey finds the project's directories and watches them. It repeats until it
// finds no new one, since a directory made in between sent no event. Files are
// read only after that, so no change is lost.
func (l viewLoader) survey(v *view) {
	var watched []string
	for {
		v.layout = scanLayout(v.root, v.modelsDirs())
		if slices.Equal(watched, v.layout.watched()) {
			break
		}
		watched = v.layout.watched()
		l.watcher.add(watched)
	}
	v.open = l.openIn(v.layout)
}

func (l viewLoader) openIn(layout *layout) map[string]*document {
	open := map[string]*document{}
	for _, doc := range slices.Backward(l.documents) {
		if doc.real != "" {
			for _, path := range layout.spell(doc.real) {
				open[path] = doc
			}
		}
	}
	return open
}

// changedPaths lists, as the loader spells them, the files and directories that
// may read differently in v than in old.
func changedPaths(old, v *view, onDisk []string) (paths []string) {
	for _, resolved := range onDisk {
		paths = append(append(paths, old.layout.spell(resolved)...), v.layout.spell(resolved)...)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return v.open[path] != nil })
	for path, doc := range v.open {
		if was := old.open[path]; was == nil || was.text != doc.text {
			paths = append(paths, path)
		}
	}
	for path := range old.open {
		if v.open[path] == nil {
			paths = append(paths, path)
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return !isProjectFile(path) && !isStateFile(path) && !v.layout.isDir[path] && !old.hadDir(path)
	})
	slices.Sort(paths)
	return slices.Compact(paths)
}

// readConfig keeps the last good settings if the file does not load, and also if
// it says what it said, which saves loading every model again.
func (l viewLoader) readConfig(v *view) {
	var config *project.Config
	v.configErr = l.client.contain(project.ConfigName, func() (err error) {
		config, err = project.LoadConfig(v.configPath(), v.overlay())
		return err
	})
	switch {
	case errors.Is(v.configErr, fs.ErrNotExist):
		v.config, v.configErr = nil, nil
	case v.configErr == nil && !sameText(config, v.config):
		v.config = config
	}
}

func sameText(a, b *project.Config) bool {
	return b != nil && a.Where().File.Text == b.Where().File.Text
}

func (l viewLoader) loadTrees(v *view) {
	if !slices.Equal(v.layout.modelsDirs, v.modelsDirs()) {
		l.survey(v)
	}
	v.trees = nil
	for _, graph := range workspace.Graphs(v.config) {
		v.trees = append(v.trees, l.guarded(graph, func() (*tree, error) { return loadTree(v, graph) }))
	}
}

// guarded confines a failure to one tree, which its next change loads afresh.
func (l viewLoader) guarded(graph string, load func() (*tree, error)) (t *tree) {
	err := l.client.contain("loading the models", func() (err error) {
		t, err = load()
		return err
	})
	switch {
	case errors.Is(err, workspace.ErrNoModels):
		return &tree{graph: graph}
	case err != nil:
		return &tree{graph: graph, failure: err}
	}
	return t
}
