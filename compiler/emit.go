package compiler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rockygo/compiler/internal/check"
	"rockygo/compiler/internal/syntax"
	"rockygo/internal/text"
)

// relation returns a model's target, spelled for SQL.
func (s *Snapshot) relation(m *Model) string {
	target := m.Def.Target
	// DuckDB finds x.table ambiguous when x is both a catalog and a schema.
	if target.Catalog == "" && strings.EqualFold(target.Schema, s.in.DefaultCatalog) {
		target.Catalog = s.in.DefaultCatalog
	}
	return s.dialect.Qualified(target.Catalog, target.Schema, target.Table)
}

// Query returns the SQL that builds a model. It is the user's own text with
// variables bound and each bare read of a model replaced by that model's
// target, and without the comments and semicolon around the query. The
// ephemeral models that it reads become CTEs ahead of its own.
func (s *Snapshot) Query(m *Model) (string, error) {
	if !m.unit.lowers() {
		return "", fmt.Errorf("`%s` does not parse: %s", m.Name, m.unit.lowered.Error.Message)
	}
	inlined, err := s.inline(m)
	if err != nil {
		return "", err
	}
	var ahead []text.Edit
	if len(inlined.models) > 0 {
		ahead = append(ahead, inlined.edit(m))
	}
	return text.Apply(m.unit.tree.Source, s.queryEdits(m, inlined.names, ahead...)).Text, nil
}

// queryEdits routes a model's reads, those of ephemeral models to the CTEs named, and trims its text.
func (s *Snapshot) queryEdits(m *Model, ctes map[int]string, edits ...text.Edit) []text.Edit {
	tree := m.unit.tree
	aliased := map[*syntax.Table]bool{}
	for i, read := range tree.Reads {
		if len(m.reads[i].models) != 1 || len(read.Parts) > 1 {
			continue
		}
		upstream := s.models[m.reads[i].models[0]]
		routed := cmp.Or(ctes[upstream.index], s.relation(upstream))
		if read.Argument {
			routed = "'" + strings.ReplaceAll(routed, "'", "''") + "'"
		}
		// The written name stays as an alias, so the columns that it qualifies still resolve.
		if aliased[read] = read.Aliasable && read.Alias.Name.Name == ""; aliased[read] {
			routed += " AS " + s.dialect.Identifier(read.Name().Name)
		}
		edits = append(edits, text.Edit{Span: read.Span, Text: routed})
	}
	if len(aliased) > 0 {
		edits = append(edits, s.dropSchemas(m, aliased)...)
	}
	edits = append(edits,
		text.Edit{Span: text.Span{End: tree.Extent.Start}},
		text.Edit{Span: text.Span{Start: tree.Extent.End, End: uint32(len(tree.Source))}})
	slices.SortFunc(edits, func(a, b text.Edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	return slices.Compact(edits)
}

// Filtered puts a predicate in place of each @incremental_filter of a Query, and reports whether there was one.
func (s *Snapshot) Filtered(query, predicate string) (_ string, marked bool) {
	const name = "@incremental_filter"
	if !strings.Contains(query, name) {
		return query, false
	}
	var edits []text.Edit
	syntax.Walk(syntax.Parse(query, 0, s.dialect).Query, func(n syntax.Node) bool {
		if marker, ok := n.(*syntax.Marker); ok && marker.Name == name {
			edits = append(edits, text.Edit{Span: marker.Span, Text: predicate})
		}
		return true
	})
	slices.SortFunc(edits, func(a, b text.Edit) int { return cmp.Compare(a.Start, b.Start) })
	return text.Apply(query, slices.Compact(edits)).Text, edits != nil
}

// QueryStart returns where in a model's file the text of Query begins. From
// there on their lines correspond, unless a variable's value holds a line break
// or the model is in the .rocky language or reads an ephemeral one.
func (m *Model) QueryStart() text.Location {
	start := m.unit.tree.Extent.Start
	return m.unit.locate(text.Span{Start: start, End: start})
}

// dropSchemas turns schema.table.column into table.column, since an alias has no schema.
func (s *Snapshot) dropSchemas(m *Model, aliased map[*syntax.Table]bool) (edits []text.Edit) {
	// Qualifiers resolve without knowing any columns.
	env := check.Environment{Dialect: s.dialect, Inputs: slices.Repeat([]*check.Input{{Schema: check.Unknown}}, len(m.reads))}
	env.Observe = func(use check.Use) {
		if aliased[use.Read] && use.Path.End > 0 {
			edits = append(edits, text.Edit{Span: use.Path})
		}
	}
	check.Query(m.unit.tree, env)
	return edits
}
