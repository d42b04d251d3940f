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
		if namespace == "" && config.State.Namespacing == "pipeline" && len(config.Pipelines) == 1 {
			namespace = config.Pipelines[0].Name
		}
	}
	var err error
	if options.State, err = store.Locate(".", g.statePath, namespace); err == nil && options.State.Warning != "" {
		g.Log.Warn(options.State.Warning)
	}
	return options, err
}
