// Package discovery finds the source schemas of a replication pipeline. It
// reads names only, never rows.
package discovery

import (
	"context"
	"slices"
	"strings"

	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

// Source is a schema whose name fits a pipeline's pattern.
type Source struct {
	ID         string
	Type       string // of the adapter that found it
	Schema     string
	Components []Component // in the pattern's order
	Tables     []string
}

// Component is one named part of a source schema's name.
type Component struct {
	Name   string
	Values []string // exactly one, unless Many
	Many   bool
}

// InWarehouse lists the sources that a warehouse holds, sorted by schema.
func InWarehouse(ctx context.Context, conn warehouse.Conn, adapterType string, from project.PipelineSource) ([]Source, error) {
	schemas, err := conn.Schemas(ctx, from.Catalog)
	if err != nil {
		return nil, err
	}
	var sources []Source
	for _, schema := range schemas {
		components, fits := match(from.SchemaPattern, schema)
		if !fits {
			continue
		}
		relations, err := conn.Relations(ctx, warehouse.Schema{Catalog: from.Catalog, Name: schema})
		if err != nil {
			return nil, err
		}
		source := Source{ID: schema, Type: adapterType, Schema: schema, Components: components}
		for _, relation := range relations {
			source.Tables = append(source.Tables, relation.Name.Table)
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// TablesOf names every table of the sources, which lie in that catalog.
func TablesOf(sources []Source, catalog string) []warehouse.Name {
	var names []warehouse.Name
	for _, source := range sources {
		for _, table := range source.Tables {
			names = append(names, warehouse.Name{Catalog: catalog, Schema: source.Schema, Table: table})
		}
	}
	return names
}

// match splits a schema's name. Each component takes one segment, but one
// spelled "name..." takes all that the later ones can spare.
func match(pattern project.SchemaPattern, schema string) ([]Component, bool) {
	rest, prefixed := strings.CutPrefix(schema, pattern.Prefix)
	segments := strings.Split(rest, pattern.Separator)
	if !prefixed || len(segments) < len(pattern.Components) {
		return nil, false
	}
	components := make([]Component, len(pattern.Components))
	for i, spelling := range pattern.Components {
		name, many := strings.CutSuffix(spelling, "...")
		taken := 1
		if many {
			taken = len(segments) - len(pattern.Components[i+1:])
		}
		if slices.Contains(segments[:taken], "") {
			return nil, false
		}
		components[i], segments = Component{name, segments[:taken], many}, segments[taken:]
	}
	return components, true
}
