package change

import (
	"cmp"
	"context"
	"slices"

	"rockygo/compiler"
	"rockygo/internal/workspace"
)

func adapterName(w *workspace.Workspace) string {
	if w.Adapter == nil {
		return ""
	}
	return w.Adapter.Name
}

// pairGraphs compares the graphs of each adapter. A project's only graphs pair whatever their adapters are called.
func (r *Report) pairGraphs(ctx context.Context) error {
	none := workspace.Graph{Snapshot: compiler.New(compiler.Inputs{})}
	unpaired := slices.Clone(r.Base)
	for _, head := range r.Head {
		base := none
		if i := slices.IndexFunc(unpaired, func(g workspace.Graph) bool {
			return len(r.Base) == 1 && len(r.Head) == 1 || adapterName(g.Workspace) == adapterName(head.Workspace)
		}); i >= 0 {
			base = unpaired[i]
			unpaired = slices.Delete(unpaired, i, i+1)
		}
		if err := r.pairModels(ctx, base, head); err != nil {
			return err
		}
	}
	for _, base := range unpaired {
		if err := r.pairModels(ctx, base, none); err != nil {
			return err
		}
	}
	slices.SortStableFunc(r.Models, func(a, b *Model) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(a.Change.Model, b.Change.Model) })
	return nil
}

func (r *Report) pairModels(ctx context.Context, base, head workspace.Graph) error {
	effects, err := head.Snapshot.EffectsSince(ctx, base.Snapshot)
	if err != nil {
		return err
	}
	before, err := versions(ctx, base)
	if err != nil {
		return err
	}
	now, err := versions(ctx, head)
	if err != nil {
		return err
	}
	byName, first := map[string]*Model{}, len(r.Models)
	named := func(name string) *Model {
		if byName[name] == nil {
			byName[name] = &Model{Name: name, head: head.Snapshot}
			r.Models = append(r.Models, byName[name])
		}
		return byName[name]
	}
	// Of two models with one name, the compiler calls the second broken, and that one is kept.
	for _, v := range before {
		named(v.Name).Base = v
	}
	for _, v := range now {
		named(v.Name).Head = v
	}
	for _, e := range effects {
		byName[e.Table].Effects = append(byName[e.Table].Effects, e)
	}
	for _, m := range r.Models[first:] {
		m.judge()
	}
	r.Findings = append(r.Findings, classify(before, now)...)
	return nil
}

func versions(ctx context.Context, g workspace.Graph) ([]*Version, error) {
	results, err := g.Snapshot.Check(ctx)
	if err != nil {
		return nil, err
	}
	all := make([]*Version, len(results))
	for i, m := range g.Snapshot.Models() {
		columns, open := results[i].TableColumns()
		all[i] = &Version{m, g, columns, open, results[i].HasErrors()}
	}
	return all, nil
}

func sameQuery(base, head *Version) bool {
	return head.Graph.Snapshot.SameQuery(head.Model, base.Graph.Snapshot, base.Model)
}
