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
func (w *Workspace) choose() (project.ModelOptions, error) {
	models := project.ModelOptions{Dir: w.opts.ModelsDir, Config: w.Config, Overlay: w.opts.Overlay}
	switch {
	case w.Config == nil && w.opts.Pipeline != "":
		return models, fmt.Errorf("there is no pipeline %q: %s does not exist", w.opts.Pipeline, w.opts.ConfigPath)
	case w.Config == nil:
		models.Dir = cmp.Or(models.Dir, filepath.Join(filepath.Dir(w.opts.ConfigPath), defaultModelsDir))
	case w.opts.Pipeline != "" || len(w.Config.Pipelines) == 1:
		pipeline, err := w.Config.Pipeline(w.opts.Pipeline)
		if err != nil {
			return models, err
		}
		w.Pipeline = pipeline
		if dir, glob := modelsOf(w.Config, pipeline); models.Dir == "" {
			models.Dir, models.Glob = dir, glob
		}
	default:
		models.Dir = cmp.Or(models.Dir, ModelsDirs(w.Config)[0])
		w.Pipeline = ownerOf(w.Config, models.Dir)
	}
	if w.Adapter = adapterOf(w.Config, w.Pipeline); w.Adapter != nil {
		models.DefaultCatalog, models.DefaultSchema = w.Adapter.Defaults()
	}
	w.homes = []string{filepath.Join(models.Dir, "..")}
	if w.Config != nil {
		w.homes = slices.Compact(append(w.homes, filepath.Clean(w.Config.Dir)))
	}
	return models, nil
}

// ModelsDirs lists the directories that hold a project's models, none inside
// another. The first is the one that Load takes when it is not told.
func ModelsDirs(config *project.Config) []string {
	usual := filepath.Join(config.Dir, defaultModelsDir)
	var dirs []string
	if len(config.Pipelines) != 1 && isDir(usual) {
		dirs = append(dirs, usual)
	}
	for _, pipeline := range transformations(config) {
		dir, _ := modelsOf(config, pipeline)
		if !slices.ContainsFunc(dirs, func(outer string) bool { return Contains(outer, dir) }) {
			dirs = append(slices.DeleteFunc(dirs, func(inner string) bool { return Contains(dir, inner) }), dir)
		}
	}
	if len(dirs) == 0 {
		return []string{usual}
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
	return pipeline.Type == project.TransformationPipeline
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

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
