package workspace

import (
	"context"
	"slices"

	"rockygo/compiler"
	"rockygo/internal/selection"
)

// Graph is a workspace and its models, linked.
type Graph struct {
	*Workspace
	Snapshot *compiler.Snapshot
}

// Select evaluates a query over some graphs of one project. Graph operators may
// reach the models of other pipelines, which Selects tells apart.
func Select(ctx context.Context, query selection.Query, graphs ...Graph) (*selection.Set, error) {
	var from selection.Project
	for _, g := range graphs {
		from.Graphs, from.Dirs = append(from.Graphs, g.Snapshot), slices.Concat(from.Dirs, g.Dirs(), g.homes)
		if g.Config != nil {
			from.Saved = g.Config.Selectors
			from.Dirs = append(from.Dirs, ModelsDirs(g.Config)...)
		}
	}
	from.Dirs = append(from.Dirs, ".")
	return selection.Resolve(ctx, query, from)
}
