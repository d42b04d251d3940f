package cli

import (
	"path/filepath"

	"rockygo/internal/project"
	"rockygo/internal/store"
	"rockygo/internal/workspace"
)

// WorkspaceOptions says where the project and its state are, as the global
// flags and the config have it.
func (g *globals) WorkspaceOptions() (workspace.Options, error) {
	options := workspace.Options{ConfigPath: filepath.Clean(g.ConfigPath), CacheTTL: g.cacheTTL.value}
	namespace := g.stateNamespace
	// A config that does not load is left for the command to report, or to do without.
	if config, err := project.LoadConfig(options.ConfigPath, nil); err == nil {
		options.Config = config
		if g.namespacesByPipeline(config) && len(config.Pipelines) == 1 {
			namespace = config.Pipelines[0].Name
		}
	}
	var err error
	if options.State, err = store.Locate(".", g.statePath, namespace); err == nil && options.State.Warning != "" {
		g.Log.Warn(options.State.Warning)
	}
	return options, err
}

func (g *globals) namespacesByPipeline(config *project.Config) bool {
	return g.stateNamespace == "" && config != nil && config.State.Namespacing == "pipeline"
}

// stateByPipeline is for a project whose state file is known only once its pipeline is. Otherwise it returns nil.
func (g *globals) stateByPipeline(config *project.Config) func(string) (string, error) {
	if !g.namespacesByPipeline(config) {
		return nil
	}
	return func(pipeline string) (string, error) {
		paths, err := store.Locate(".", g.statePath, pipeline)
		return paths.State, err
	}
}
