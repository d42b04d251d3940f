package workspace

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"rockygo/internal/project"
)

// Graphs names the first pipeline of each graph of a project, or gives one ""
// if there is no pipeline to choose. A graph is the transformation pipelines of
// one adapter, whose models can read each other. One that only builds earlier
// graphs' models somewhere else, as a second environment does, is left out.
func Graphs(config *project.Config) []string {
	if config == nil {
		return []string{""}
	}
	var graphs []string
	var seen [][2]string
	adapters := map[string]bool{}
	for _, pipeline := range transformations(config) {
		dir, glob := modelsOf(config, pipeline)
		covers := func(s [2]string) bool { return s == [2]string{dir, glob} || s[1] == "" && Contains(s[0], dir) }
		if !adapters[pipeline.Target.Adapter] && !slices.ContainsFunc(seen, covers) {
			adapters[pipeline.Target.Adapter] = true
			graphs = append(graphs, pipeline.Name)
		}
		if adapters[pipeline.Target.Adapter] {
			seen = append(seen, [2]string{dir, glob})
		}
	}
	// A replication pipeline builds what is in models/, if no other claims that.
	usual := filepath.Join(config.Dir, defaultModelsDir)
	claimed := slices.ContainsFunc(seen, func(s [2]string) bool { return Contains(usual, s[0]) || Contains(s[0], usual) })
	replicates := func(p *project.Pipeline) bool { return p.Type == project.ReplicationPipeline }
	if i := slices.IndexFunc(config.Pipelines, replicates); i >= 0 && !claimed {
		graphs = append(graphs, config.Pipelines[i].Name)
	}
	if graphs == nil {
		return []string{""}
	}
	return graphs
}

// eachGraph returns the options that load each graph whole, or opts alone if
// they already say which models are meant.
func eachGraph(opts Options) []Options {
	if opts.Pipeline != "" || opts.ModelsDir != "" {
		return []Options{opts}
	}
	var all []Options
	for _, opts.Pipeline = range Graphs(opts.Config) {
		opts.WholeGraph = true
		all = append(all, opts)
	}
	return all
}

// LoadEach loads each graph that has a models directory. It fails if none has.
func LoadEach(opts Options) (all []*Workspace, err error) {
	if opts.Config, err = loadConfig(opts); err != nil {
		return nil, err
	}
	var missing error
	for _, graph := range eachGraph(opts) {
		switch w, err := Load(graph); {
		case errors.Is(err, ErrNoModels):
			missing = cmp.Or(missing, err)
		case err != nil:
			return nil, err
		default:
			all = append(all, w)
		}
	}
	if all == nil {
		return nil, missing
	}
	return all, nil
}

// Holding narrows graphs to the first that has a model of this name. With no
// such model that is the first of all, which can then report it; with no name, it is all.
func Holding(graphs []*Workspace, model string) []*Workspace {
	if model == "" {
		return graphs
	}
	i := max(0, slices.IndexFunc(graphs, func(w *Workspace) bool {
		return slices.ContainsFunc(w.Models.List, func(m *project.Model) bool { return m.Name == model })
	}))
	return graphs[i : i+1]
}

// part is the models of one pipeline of a graph.
type part struct {
	pipeline *project.Pipeline
	options  project.ModelOptions
	models   *project.Models // nil while its directory is missing
}

func (p part) has(m *project.Model) bool {
	if p.models == nil {
		return false
	}
	_, found := slices.BinarySearchFunc(p.models.List, m.File.Path, func(m *project.Model, path string) int {
		return strings.Compare(m.File.Path, path)
	})
	return found
}

// PipelineOf returns the pipeline that builds a model, preferring the workspace's own.
func (w *Workspace) PipelineOf(m *project.Model) *project.Pipeline { return w.partOf(m).pipeline }

func (w *Workspace) partOf(m *project.Model) part {
	return w.parts[max(slices.IndexFunc(w.parts, func(p part) bool { return p.has(m) }), 0)]
}

// Selects reports whether a model was asked for. The others belong to other
// pipelines, and are loaded so that reads of them resolve.
func (w *Workspace) Selects(m *project.Model) bool {
	return w.opts.WholeGraph || len(w.parts) == 1 || w.parts[0].has(m)
}

// Pattern says where the workspace's own models were looked for.
func (w *Workspace) Pattern() string {
	return filepath.Join(w.parts[0].options.Dir, w.parts[0].options.Glob)
}

// Dirs lists the directories that the models come from.
func (w *Workspace) Dirs() (dirs []string) {
	for _, p := range w.parts {
		dirs = append(dirs, p.options.Dir)
	}
	return dirs
}

// NewContractPath returns where a model's first contract belongs.
func (w *Workspace) NewContractPath(m *project.Model) (string, error) {
	if filepath.Base(m.Name) != m.Name || strings.ContainsAny(m.Name[:1], ".#~") {
		return "", errors.New("its name cannot be that of a file")
	}
	return project.ContractPathIn(w.partOf(m).models.ContractsDir(), m.Name), nil
}

// SharedNames lists the groups and the named tests that a model can use.
func (w *Workspace) SharedNames(m *project.Model) (groups, tests []string) {
	return w.partOf(m).models.SharedNames(m)
}

// readModels loads or reloads each part, and joins them into w.Models.
func (w *Workspace) readModels(overlay project.Overlay, changed ...string) error {
	w.parts = slices.Clone(w.parts)
	var loaded []*project.Models
	var missing error
	for i := range w.parts {
		p := &w.parts[i]
		var err error
		if p.models != nil {
			p.models, err = p.models.Reload(overlay, changed...)
		} else {
			options := p.options
			options.Overlay = overlay
			p.models, err = project.LoadModels(options)
		}
		switch err = modelsError(p.options.Dir, err); {
		case err == nil:
			loaded = append(loaded, p.models)
		case errors.Is(err, ErrNoModels) && (i > 0 || w.opts.WholeGraph):
			missing = cmp.Or(missing, err)
		default:
			return err
		}
	}
	if loaded == nil {
		return missing
	}
	w.Models = joined(loaded)
	return nil
}

// joined lists once each model and each problem that several pipelines share.
func joined(all []*project.Models) *project.Models {
	if len(all) == 1 {
		return all[0]
	}
	union := &project.Models{Dir: all[0].Dir, NamedContracts: all[0].NamedContracts}
	for _, models := range all {
		union.List = append(union.List, models.List...)
		union.Functions = append(union.Functions, models.Functions...)
		union.Problems = append(union.Problems, models.Problems...)
		union.Unsupported = append(union.Unsupported, models.Unsupported...)
	}
	union.List = distinct(union.List, func(m *project.Model) string { return m.File.Path })
	union.Problems = distinct(union.Problems, (*project.Problem).Error)
	union.Unsupported = distinct(union.Unsupported, (*project.Problem).Error)
	return union
}

func distinct[T any](list []T, key func(T) string) []T {
	slices.SortStableFunc(list, func(a, b T) int { return strings.Compare(key(a), key(b)) })
	return slices.CompactFunc(list, func(a, b T) bool { return key(a) == key(b) })
}
