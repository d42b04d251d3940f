package compiler

import (
	"maps"
	"slices"
	"strings"

	"rockygo/internal/dialect"
	"rockygo/internal/project"
)

// tables offers what a read may name after some qualifiers, which are a schema, a catalog or both.
func (c *completer) tables(qualifier, ctes []string) {
	if len(qualifier) > 0 {
		c.qualifiedTables(qualifier)
		return
	}
	for _, name := range ctes {
		c.offer(Completion{Kind: CTECompletion, Label: name, Detail: "CTE"})
	}
	for i, other := range c.names.models {
		if i != c.model.index && c.mayTake(ModelCompletion, other.name) {
			c.offerModel(other.name, c.models[i].Def)
		}
	}
	schemas := c.schemas()
	for _, schema := range schemas {
		for _, source := range c.in.Sources.inSchema(TableName{Schema: schema}, "") {
			if c.mayTake(SourceCompletion, schema+"."+source.Name.Table) {
				c.offerSource(source, c.shortestName(source.Name)...)
			}
		}
	}
	for _, schema := range schemas {
		c.offer(Completion{Kind: SchemaCompletion, Label: schema, Detail: "schema"})
	}
}

func (c *completer) qualifiedTables(qualifier []string) {
	name := TableName{Schema: qualifier[len(qualifier)-1]}
	if len(qualifier) > 1 {
		name.Catalog = qualifier[len(qualifier)-2]
	}
	for i, other := range c.names.models {
		switch target := other.target; {
		case i == c.model.index, other.ephemeral:
		case strings.EqualFold(target.Schema, name.Schema):
			if (name.Catalog == "" || len(c.inCatalog([]int{i}, name.Catalog)) > 0) && c.mayTake(ModelCompletion, target.Table) {
				c.offerModel(target.Table, c.models[i].Def)
			}
		case len(qualifier) == 1 && strings.EqualFold(target.Catalog, name.Schema):
			c.offer(Completion{Kind: SchemaCompletion, Label: target.Schema, Detail: "schema"})
		}
	}
	for _, source := range c.in.Sources.inSchema(name, c.in.DefaultCatalog) {
		c.offerSource(source, source.Name.Table)
	}
	for _, schema := range c.schemas() {
		if len(qualifier) == 1 && c.in.Sources.inSchema(TableName{Catalog: name.Schema, Schema: schema}, c.in.DefaultCatalog) != nil {
			c.offer(Completion{Kind: SchemaCompletion, Label: schema, Detail: "schema"})
		}
	}
}

// schemas returns the folded names of those that hold a source or a model, sorted.
func (c *completer) schemas() []string {
	names := slices.Collect(maps.Keys(c.names.schemas))
	if c.in.Sources != nil {
		names = slices.AppendSeq(names, maps.Keys(c.in.Sources.bySchema))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// shortestName returns the parts by which a read finds a source.
func (c *completer) shortestName(name TableName) []string {
	short := TableName{Schema: name.Schema, Table: name.Table}
	found := c.in.Sources.find(short, c.in.DefaultCatalog).first
	switch key := dialect.Fold(name.Table); {
	case name.Catalog != "" && !strings.EqualFold(name.Catalog, c.in.DefaultCatalog) && (!c.dialect.OneCatalog || found == nil):
		return []string{name.Catalog, name.Schema, name.Table}
	case strings.EqualFold(name.Schema, c.defaultSchema()) && c.names.byTable[key] == nil && c.names.byFolded[key] == nil:
		return []string{name.Table}
	}
	return []string{name.Schema, name.Table}
}

func (c *completer) offerModel(name string, def *project.Model) {
	c.offer(Completion{Kind: ModelCompletion, Label: name, Detail: def.Target.String(), Doc: def.Intent})
}

func (c *completer) offerSource(source *account, parts ...string) {
	// The schema cache may hold a model's own table too.
	if c.names.byTarget[source.Name.key()] != nil {
		return
	}
	item := Completion{Kind: SourceCompletion, Label: strings.Join(parts, "."), Detail: "source"}
	if item.Text = c.spellDotted(parts...); item.Text != "" {
		c.offer(item)
	}
}
