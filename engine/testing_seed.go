package engine

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"rockygo/compiler"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/text"
)

// seed fills the sandbox, and compiles again with what the script made. It reports whether all went well.
func (r *rehearsal) seed(ctx context.Context) bool {
	name, err := "seed script", r.runSeedScript(ctx)
	if err == nil {
		name, err = "seeds", r.loadSeeds(ctx)
	}
	if err == nil {
		err = r.db.Survey(ctx)
	}
	if err != nil {
		r.result.Faults = append(r.result.Faults, TestFault{Name: name, Error: r.redact(err.Error())})
	}
	return err == nil
}

func (r *rehearsal) runSeedScript(ctx context.Context) error {
	if r.Workspace.SeedScript == "" {
		return nil
	}
	ws, err := r.WithSeed(func(script *text.File) ([]compiler.SourceTable, []string, error) {
		if err := r.db.RunScript(ctx, script, r.catalogs()); err != nil {
			return nil, nil, err
		}
		// Listing functions is slow, and the compiler has read the script's macros from its text.
		tables, err := madeBySeed(ctx, r.db.Conn)
		return tables, nil, err
	})
	if err == nil {
		r.Workspace, r.Snapshot = ws, r.Snapshot.With(ws.Inputs())
	}
	return err
}

// catalogs lists those that the models read or write.
func (r *rehearsal) catalogs() []string {
	named := map[string]bool{r.Inputs().DefaultCatalog: true}
	for _, m := range r.Snapshot.Models() {
		named[m.Def.Target.Catalog] = true
		for _, table := range m.External {
			named[table.Catalog] = true
		}
	}
	delete(named, "")
	return slices.Sorted(maps.Keys(named))
}

// loadSeeds loads the CSV seeds that the models to be built read. Their hooks are
// left out, since those are written for the warehouse.
func (r *rehearsal) loadSeeds(ctx context.Context) error {
	home := filepath.Join(r.Dirs()[0], "..")
	if r.config != nil {
		home = r.config.Dir
	}
	seeds, err := findSeeds(filepath.Join(home, "seeds"), "", nil)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	models := r.inOrder(withAncestors(r.Snapshot, r.wanted))
	read := externalTables(models)
	for _, seed := range seeds {
		isIt := func(name warehouse.Name) bool {
			return equalNames(name.Schema, seed.Target.Schema) && equalNames(name.Table, seed.Target.Table)
		}
		if slices.ContainsFunc(read, isIt) || slices.ContainsFunc(models, (*compiler.Model).HidesReads) {
			seed.Target.Catalog, seed.PreHook, seed.PostHook = "", nil, nil
			err = errors.Join(err, r.loadSeed(ctx, r.db.Conn, seed).Err)
		}
	}
	return err
}
