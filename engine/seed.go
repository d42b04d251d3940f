package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rockygo/engine/internal/ingest"
	"rockygo/engine/internal/policy"
	"rockygo/engine/internal/tabular"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
	"rockygo/internal/store"
)

// SeedRequest says which seeds to load.
type SeedRequest struct {
	Dir      string // "" is seeds/ beside the config
	Pipeline string // picks the warehouse, if there are several
	Stem     string // "" is every seed
}

// Seeding is what loading the seeds, or running the seed script, did.
type Seeding struct {
	Dir         string
	Script      string // "" unless the script was run
	Duration    time.Duration
	Tables      []SeededTable // sorted
	Interrupted bool
}

// SeededTable is a table as a seed or the script left it.
type SeededTable struct {
	Name    project.Target
	Rows    int64
	Columns int

	// The rest is set only for a seed. With an Err, its table is as it was.
	Seed     string
	Duration time.Duration
	Err      error
}

// Seed replaces a table with each CSV and TSV seed. An error means that none was started.
func (e *Engine) Seed(ctx context.Context, request SeedRequest) (_ *Seeding, err error) {
	defer e.conceal(&err)
	e, done, err := e.withState(ctx, runs)
	if err != nil {
		return nil, err
	}
	defer done(&err)
	start := time.Now()
	pipeline, adapter, err := e.destination(request.Pipeline)
	if err != nil {
		return nil, err
	}
	seeding := &Seeding{Dir: cmp.Or(request.Dir, filepath.Join(e.config.Dir, "seeds"))}
	seeds, err := findSeeds(seeding.Dir, request.Stem, pipeline)
	if err != nil || len(seeds) == 0 {
		return seeding, err
	}
	err = e.writing(ctx, adapter, "rocky seed", seedSubjects(seeds), func(conn warehouse.Conn) error {
		var loaded []warehouse.Name
		for _, seed := range seeds {
			table := e.loadSeed(ctx, conn, seed)
			if seeding.Tables = append(seeding.Tables, table); table.Err == nil {
				loaded = append(loaded, warehouse.Name(table.Name))
			}
		}
		e.remember(ctx, conn, adapter, loaded)
		return nil
	})
	if err != nil {
		return nil, err
	}
	seeding.Duration, seeding.Interrupted = time.Since(start), ctx.Err() != nil
	return seeding, nil
}

// findSeeds lists the seeds of a directory, or those with one stem, with the targets that they have in a pipeline, which may be nil.
func findSeeds(dir, stem string, pipeline *project.Pipeline) ([]project.Seed, error) {
	seeds, err := project.ReadSeeds(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, warehouse.Marked(fmt.Errorf("the seeds directory %s does not exist", dir), err)
	}
	catalog := ""
	if pipeline != nil && !strings.Contains(pipeline.Target.CatalogTemplate, "{") {
		catalog = pipeline.Target.CatalogTemplate
	}
	stems, owners := make([]string, len(seeds)), map[string]string{}
	for i := range seeds {
		seed := &seeds[i]
		stems[i], seed.Target.Catalog = seed.Stem, cmp.Or(seed.Target.Catalog, catalog)
		if owner := owners[strings.ToLower(seed.Target.String())]; owner != "" && seed.Problem == nil {
			seed.Problem = project.SharedTarget(*seed, owner)
		}
		owners[strings.ToLower(seed.Target.String())] = seed.Path
	}
	if err == nil && stem != "" && !slices.Contains(stems, stem) {
		err = fmt.Errorf("%s has no %s.csv or %[2]s.tsv; its seeds are: %s", dir, stem, cmp.Or(someOf(stems), "none"))
	}
	return slices.DeleteFunc(seeds, func(s project.Seed) bool { return stem != "" && s.Stem != stem }), err
}

// loadSeed replaces a seed's table, with its hooks, in one transaction. The caller has passed the gate
// and holds the run lock. Calls on one warehouse must not overlap, as two may create the same schema.
func (e *Engine) loadSeed(ctx context.Context, conn warehouse.Conn, seed project.Seed) (table SeededTable) {
	defer e.conceal(&table.Err)
	table = SeededTable{Name: seed.Target, Seed: seed.Name}
	for _, note := range seed.Notes {
		e.warn("%v", note)
	}
	if seed.Problem != nil {
		table.Err = seed.Problem
		return table
	}
	start := time.Now()
	outcome := ingest.Load(ctx, conn, ingest.Request{
		Target: warehouse.Name(seed.Target), Mode: ingest.Replace, Files: []ingest.File{{Path: seed.Path, Format: ingest.CSV}},
		Options: tabular.Options{FileOptions: seed.Options, Settings: "under [options] in " + seed.Sidecar, Types: "under [column_types]"},
		Types:   seed.ColumnTypes, TypesAt: seed.Sidecar, Before: seed.PreHook, After: seed.PostHook,
		Warn: func(note string) { e.warn("%s", note) },
	})
	table.Rows, table.Columns, table.Err = outcome.Files[0].Rows, outcome.Columns, outcome.Files[0].Err
	table.Duration = time.Since(start)
	return table
}

// readsSeed reports whether a model reads the table of one of the project's seeds.
func (x *execution) readsSeed(s *step) bool {
	seeds, _ := project.ReadSeeds(filepath.Join(x.config.Dir, "seeds")) // it is only for a hint
	for _, read := range s.model.External {
		if slices.ContainsFunc(seeds, func(seed project.Seed) bool {
			return strings.EqualFold(seed.Target.Schema, read.Schema) && strings.EqualFold(seed.Target.Table, read.Table)
		}) {
			return true
		}
	}
	return false
}

// destination finds the warehouse that a command writes to. If there is only one, no pipeline need be named, and it may be nil.
func (e *Engine) destination(pipelineName string) (*project.Pipeline, *project.Adapter, error) {
	pipeline, err := e.config.Pipeline(pipelineName)
	switch {
	case err == nil:
		return pipeline, e.config.Adapter(pipeline.Target.Adapter), nil
	case pipelineName == "" && len(e.config.Adapters) == 1:
		return nil, e.config.Adapters[0], nil
	case pipelineName == "" && len(e.config.Pipelines) > 0:
		first := e.config.Pipelines[0].Target.Adapter
		if !slices.ContainsFunc(e.config.Pipelines, func(p *project.Pipeline) bool { return p.Target.Adapter != first }) {
			return nil, e.config.Adapter(first), nil
		}
	}
	return nil, nil, err
}

// writing does some work behind the gate, under the run lock, on an open warehouse.
func (e *Engine) writing(ctx context.Context, adapter *project.Adapter, command string, subjects []subject, work func(warehouse.Conn) error) error {
	if _, err := e.gate(ctx, proposal{action: policy.Apply, subjects: subjects}); err != nil {
		return err
	}
	release, err := store.Lock(ctx, e.options.Project.State.State, command)
	if err != nil {
		return err
	}
	defer release()
	conn, err := e.connect(ctx, adapter, warehouse.ReadWrite)
	if err != nil {
		return err
	}
	defer e.disconnect(conn)
	return work(conn)
}

// remember puts tables that have just been written in the schema cache, even if the command is being interrupted.
func (e *Engine) remember(ctx context.Context, conn warehouse.Conn, adapter *project.Adapter, tables []warehouse.Name) {
	described, err := describe(context.WithoutCancel(ctx), conn, tables)
	if err == nil {
		err = e.cache(adapter, described)
	}
	if err != nil {
		e.warn("the schema cache was not refreshed: %v", err)
	}
}
