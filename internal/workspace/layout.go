package workspace

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"rockygo/internal/project"
)

const defaultModelsDir = "models"

// choose settles the pipeline and the adapter, and says which models to load.
func (w *Workspace) choose() (err error) {
	name, dir := w.opts.Pipeline, w.opts.ModelsDir
	switch {
	case w.Config == nil && name != "":
		return fmt.Errorf("there is no pipeline %q: %s does not exist", name, w.opts.ConfigPath)
	case w.Config == nil:
		dir = cmp.Or(dir, filepath.Join(filepath.Dir(w.opts.ConfigPath), defaultModelsDir))
	case name != "":
		if w.Pipeline, err = w.Config.Pipeline(name); err != nil {
			return err
		}
	default:
		w.Pipeline = ownerOf(w.Config, cmp.Or(dir, ModelsDirs(w.Config)[0]))
	}
	w.Adapter = adapterOf(w.Config, w.Pipeline)
	w.addPart(w.Pipeline, dir)
	if dir == "" && transforms(w.Pipeline) {
		for _, other := range transformations(w.Config) {
			if other != w.Pipeline && other.Target.Adapter == w.Pipeline.Target.Adapter {
				w.addPart(other, "")
			}
		}
	}
	w.homes = []string{filepath.Join(w.parts[0].options.Dir, "..")}
	if w.Config != nil {
		w.homes = slices.Compact(append(w.homes, filepath.Clean(w.Config.Dir)))
	}
	return nil
}

// addPart adds a pipeline's models, or else those in dir.
func (w *Workspace) addPart(pipeline *project.Pipeline, dir string) {
	options := project.ModelOptions{Dir: dir, Config: w.Config, ContractsDir: w.opts.ContractsDir}
	if dir == "" {
		options.Dir, options.Glob = modelsOf(w.Config, pipeline)
	}
	if w.Adapter != nil {
		options.DefaultCatalog, options.DefaultSchema = w.Adapter.Defaults()
		options.LowerCaseTargets = w.Adapter.Type == "postgres" || w.Adapter.Type == "redshift"
	}
	w.parts = append(w.parts, part{pipeline: pipeline, options: options})
}

// ModelsDirs lists the directories that hold a project's models, none inside another.
func ModelsDirs(config *project.Config) []string {
	var dirs []string
	add := func(dir string) {
		if !slices.ContainsFunc(dirs, func(outer string) bool { return Contains(outer, dir) }) {
			dirs = append(slices.DeleteFunc(dirs, func(inner string) bool { return Contains(dir, inner) }), dir)
		}
	}
	for _, pipeline := range transformations(config) {
		dir, _ := modelsOf(config, pipeline)
		add(dir)
	}
	if dirs == nil || len(transformations(config)) < len(config.Pipelines) {
		add(filepath.Join(config.Dir, defaultModelsDir))
	}
	return dirs
}

func modelsOf(config *project.Config, pipeline *project.Pipeline) (dir, glob string) {
	if !transforms(pipeline) {
		return filepath.Join(config.Dir, defaultModelsDir), ""
	}
	return config.ModelsDir(pipeline)
}

func transforms(pipeline *project.Pipeline) bool {
	return pipeline != nil && pipeline.Type == project.TransformationPipeline
}

func transformations(config *project.Config) []*project.Pipeline {
	return slices.DeleteFunc(slices.Clone(config.Pipelines), func(p *project.Pipeline) bool { return !transforms(p) })
}

// ownerOf returns the pipeline whose connection the models in dir are for.
func ownerOf(config *project.Config, dir string) *project.Pipeline {
	candidates := transformations(config)
	for _, pipeline := range candidates {
		if own, _ := config.ModelsDir(pipeline); Contains(own, dir) {
			return pipeline
		}
	}
	for _, pipeline := range candidates {
		if own, _ := config.ModelsDir(pipeline); Contains(dir, own) {
			return pipeline
		}
	}
	if candidates = append(candidates, config.Pipelines...); len(candidates) > 0 {
		return candidates[0]
	}
	return nil
}

func adapterOf(config *project.Config, pipeline *project.Pipeline) *project.Adapter {
	switch {
	case config == nil:
		return nil
	case pipeline != nil:
		return config.Adapter(pipeline.Target.Adapter)
	case len(config.Adapters) == 1:
		return config.Adapters[0]
	}
	return config.Adapter("default")
}

// SeedScript returns the seed script of the project in root, or "".
func SeedScript(root string) string { return firstFile(seedPlaces(root), nil) }

func seedPlaces(root string) []string {
	return []string{filepath.Join(root, "data", "seed.sql"), filepath.Join(root, "seeds", "seed.sql")}
}

// SeedPlaces lists where a seed script is looked for, in order.
func (w *Workspace) SeedPlaces() []string {
	var places []string
	for _, home := range w.homes {
		places = append(places, seedPlaces(home)...)
	}
	return places
}

func firstFile(paths []string, overlay project.Overlay) string {
	for _, path := range paths {
		if _, unsaved := overlay[path]; unsaved {
			return path
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}

// Contains reports whether path is dir or lies under it. It follows no links.
func Contains(dir, path string) bool {
	if filepath.IsAbs(dir) != filepath.IsAbs(path) {
		dir, _ = filepath.Abs(dir)
		path, _ = filepath.Abs(path)
	}
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// RealPath resolves the links in as much of a path as exists. No path stays no path.
func RealPath(path string) string {
	if path == "" {
		return ""
	}
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}
