package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"rockygo/internal/project"
	"rockygo/schemacache"
)

func (e *Engine) defaultSchemaFile() string { return filepath.Join(e.config.Dir, schemacache.FileName) }

// soleCatalog returns the pipeline's default catalog, or "" if the project has
// other warehouses, whose tables could have the same two-part names.
func (e *Engine) soleCatalog(pipeline *project.Pipeline) string {
	if slices.ContainsFunc(e.config.Pipelines, func(p *project.Pipeline) bool { return p.Target.Adapter != pipeline.Target.Adapter }) {
		return ""
	}
	catalog, _ := e.config.Adapter(pipeline.Target.Adapter).Defaults()
	return catalog
}

// exportSchemas merges what was just learned into the schema file. Only an
// answer from the warehouse replaces or removes an entry, so those of other
// pipelines, and of tables that could not be described, stay as they are.
//
// A project's sole catalog is left out of the keys: the file is shared,
// and a teammate's database may have another name.
func exportSchemas(path, ownCatalog string, found, absent []schemacache.Table) error {
	tables, err := schemacache.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w\nthe file was left as it is; mend or delete it, then export again", err)
	}
	shared := func(table schemacache.Table) schemacache.Table {
		if strings.EqualFold(table.Catalog, ownCatalog) {
			table.Catalog = ""
		}
		return table
	}
	key := func(table schemacache.Table) string { return strings.ToLower(nameOf(shared(table)).String()) }
	answered := map[string]bool{}
	for _, table := range slices.Concat(found, absent) {
		answered[key(table)] = true
	}
	tables = slices.DeleteFunc(tables, func(table schemacache.Table) bool { return answered[key(table)] })
	for _, table := range found {
		tables = append(tables, shared(table))
	}
	return schemacache.WriteFile(path, tables)
}
