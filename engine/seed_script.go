package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"rockygo/engine/internal/policy"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
	"rockygo/internal/text"
	"rockygo/internal/workspace"
)

// SeedScript runs the project's seed script on a pipeline's warehouse.
func (e *Engine) SeedScript(ctx context.Context, pipelineName string) (_ *Seeding, err error) {
	defer e.conceal(&err)
	e, done, err := e.withState(ctx, runs)
	if err != nil {
		return nil, err
	}
	defer done(&err)
	start := time.Now()
	adapter, script, err := e.findSeed(pipelineName)
	if err != nil {
		return nil, err
	}
	seeding := &Seeding{Script: script.Path, Dir: filepath.Dir(script.Path)}
	err = e.writing(ctx, adapter, "rocky seed", tableSubjects(policy.AnyTable), func(conn warehouse.Conn) (err error) {
		seeding.Tables, err = e.runScript(ctx, conn, adapter, script)
		return err
	})
	if err != nil {
		return nil, err
	}
	seeding.Duration = time.Since(start)
	return seeding, nil
}

// findSeed returns the warehouse that the pipeline reads, and the script.
func (e *Engine) findSeed(pipelineName string) (*project.Adapter, *text.File, error) {
	if len(e.config.Adapters) == 0 {
		return nil, nil, fmt.Errorf("%s has no adapter to seed", e.config.Path)
	}
	adapter, root := e.config.Adapters[0], e.config.Dir
	if pipelineName != "" || len(e.config.Adapters) > 1 {
		pipeline, err := e.config.Pipeline(pipelineName)
		if err != nil {
			return nil, nil, err
		}
		adapter = e.config.Adapter(cmp.Or(pipeline.Source.Adapter, pipeline.Target.Adapter))
	}
	besideModels := filepath.Join(workspace.ModelsDirs(e.config)[0], "..")
	path := cmp.Or(workspace.SeedScript(besideModels), workspace.SeedScript(root))
	if path == "" {
		return nil, nil, fmt.Errorf("there is no seed script: write %s or %s",
			filepath.Join(root, "data", "seed.sql"), filepath.Join(root, "seeds", "seed.sql"))
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	script, err := text.Decode(path, raw)
	return adapter, script, err
}

func (e *Engine) runScript(ctx context.Context, conn warehouse.Conn, adapter *project.Adapter, script *text.File) ([]SeededTable, error) {
	scripter, ok := conn.(warehouse.Scripter)
	if !ok {
		return nil, fmt.Errorf("a seed script is DuckDB SQL, and adapter %s is of type %s", adapter.Name, adapter.Type)
	}
	loaded, err := scripter.RunScript(ctx, script)
	if err != nil {
		return nil, err
	}
	names := make([]warehouse.Name, len(loaded))
	rows := make(map[warehouse.Name]int64, len(loaded))
	for i, table := range loaded {
		names[i], rows[table.Name] = table.Name, table.Rows
	}
	described, err := describe(ctx, conn, names)
	if err != nil {
		return nil, err
	}
	// An older entry would outrank the script that has just replaced its table.
	if err := e.cache(adapter, described); err != nil {
		e.warn("the schema cache was not refreshed: %v", err)
	}
	tables := make([]SeededTable, len(described.found))
	for i, table := range described.found {
		name := nameOf(table)
		tables[i] = SeededTable{Name: project.Target(name), Rows: rows[name], Columns: len(table.Columns)}
	}
	return tables, nil
}
