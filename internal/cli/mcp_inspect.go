package cli

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"rockygo/compiler"
)

type inspectArguments struct {
	Model string `json:"model,omitempty" jsonschema:"only this model, and the models and sources that it reads; best in a large project"`
}

type schemaResult struct {
	Models  []modelSchema  `json:"models"`
	Sources []sourceSchema `json:"sources"`
}

type modelSchema struct {
	Name     string            `json:"name"`
	File     string            `json:"file"`
	Target   string            `json:"target"`
	Intent   string            `json:"intent,omitempty"`
	Columns  []describedColumn `json:"columns"`
	Complete bool              `json:"complete" jsonschema:"false if it may have other columns, as when it selects * from an unknown table"`
}

type describedColumn struct {
	columnJSON
	Description    string `json:"description,omitempty"`
	Classification string `json:"classification,omitempty"`
}

type sourceSchema struct {
	Name    string       `json:"name"`
	Columns []columnJSON `json:"columns" jsonschema:"null if they are unknown; rocky discover --with-schemas learns them"`
}

func (c *toolCall) inspectSchema(ctx context.Context, args inspectArguments) (any, error) {
	l, err := c.models(ctx, args.Model)
	if err != nil {
		return nil, err
	}
	result, sources := schemaResult{Models: []modelSchema{}}, map[string][]compiler.Column{}
	for _, graph := range l.graphs {
		snapshot, models := graph.Snapshot, l.selected(graph)
		addSourcesOf(sources, snapshot, models)
		if args.Model != "" {
			models = append(models, each(snapshot.Model(args.Model).Upstream, snapshot.Model)...)
		} else {
			for _, table := range graph.Inputs().Sources.Tables() {
				sources[table.Name.String()] = table.Columns
			}
		}
		for _, m := range models {
			schema, err := schemaOf(ctx, snapshot, m)
			if err != nil {
				return nil, err
			}
			result.Models = append(result.Models, schema)
		}
	}
	result.Sources = each(slices.Sorted(maps.Keys(sources)), func(name string) sourceSchema { return sourceSchema{name, columnsJSON(sources[name])} })
	return result, nil
}

func addSourcesOf(sources map[string][]compiler.Column, snapshot *compiler.Snapshot, models []*compiler.Model) {
	for _, m := range models {
		for _, name := range m.External {
			if known := snapshot.External(name); known != nil {
				sources[known.Name.String()] = known.Columns
			} else if _, listed := sources[name.String()]; !listed {
				sources[name.String()] = nil
			}
		}
	}
}

func schemaOf(ctx context.Context, snapshot *compiler.Snapshot, m *compiler.Model) (modelSchema, error) {
	placed, complete, err := snapshot.TableColumns(ctx, m)
	var tags map[string]string
	if m.Def.Extras != nil {
		tags = m.Def.Extras.Classification
	}
	columns := columnsJSON(each(placed, func(c compiler.PlacedColumn) compiler.Column { return c.Column }))
	return modelSchema{
		Name: m.Name, File: filepath.ToSlash(m.Def.File.Path), Target: m.Def.Target.String(), Intent: m.Def.Intent, Complete: complete,
		Columns: each(columns, func(c columnJSON) describedColumn {
			return describedColumn{c, ofColumn(m.Def.ColumnDocs, c.Name), ofColumn(tags, c.Name)}
		}),
	}, err
}

// ofColumn finds a setting that may spell its column in another case.
func ofColumn(settings map[string]string, column string) string {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if strings.EqualFold(name, column) {
			return settings[name]
		}
	}
	return ""
}
