package workspace

import "rockygo/internal/project"

// WarehouseOf returns the adapter type that builds the models of a directory, or "" if the config does not say.
func WarehouseOf(config *project.Config, dir string) string {
	root := ModelsDirs(config)[0]
	for _, models := range ModelsDirs(config) {
		if Contains(RealPath(models), RealPath(dir)) {
			root = models
		}
	}
	if adapter := adapterOf(config, ownerOf(config, root)); adapter != nil {
		return adapter.Type
	}
	return ""
}
