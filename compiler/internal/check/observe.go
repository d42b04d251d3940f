package check

import (
	"slices"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/text"
)

// Use is a place that names a column or a relation. One place may be told of
// more than once: a key of USING is a column of each side.
type Use struct {
	text.Span
	Name string
	// Column is set for a column, and Schema for a relation or a star.
	Column *Column
	Schema *Schema
	// Input is the table that is named, or that the column comes from.
	Input *Input
	// Node is the column's, in a traced check.
	Node *Node
	// Defined is where the query gives a relation this name, as a CTE's or an alias. It is empty for a table's own name.
	Defined text.Span
	// Read is set for a table's name, and for a qualifier that spells its schema
	// too. There Path is the span of "schema." in schema.table.column.
	Read *syntax.Table
	Path text.Span
	// Using is set for a key of USING, and Side is then its relation's name.
	Using []syntax.Ident
	Side  string
	// Star is set for a *, and Expansion spells its columns as select items if that can be done.
	// Listed is true if it is a select item by itself.
	Star      *syntax.Star
	Listed    bool
	Expansion []string
}

// Reach is a word of the query, and what can be seen from there.
type Reach struct {
	// Parts is the dotted name, or the one word of a list.
	Parts   []syntax.Ident
	checker *checker
	// scope is set for a name in an expression or a key of GROUP BY or ORDER BY.
	scope *scope
	// sides holds what a word of a list ranges over: a star's relations, or the two sides of USING.
	sides [][]*relation
}

func (c *checker) reach(parts []syntax.Ident, s *scope, sides ...[]*relation) {
	if c.Reach != nil && c.macros == 0 {
		c.Reach(&Reach{parts, c, s, append([][]*relation(nil), sides...)})
	}
}

func (c *checker) observe(use Use) {
	if c.Observe != nil && c.macros == 0 && use.Start < use.End {
		c.Observe(use)
	}
}

func (c *checker) observeValue(x syntax.Expr, v value) {
	if c.Computed != nil && c.macros == 0 && x != nil {
		c.Computed(x.Pos(), Column{Type: v.Type, NotNull: v.notNull})
	}
}

func columnUse(id syntax.Ident, column Column) Use {
	return Use{Span: id.Span, Name: column.Name, Column: &column, Input: column.From, Node: column.node}
}

func (c *checker) observeColumn(id syntax.Ident, column Column) {
	if c.Observe != nil {
		c.observe(columnUse(id, column))
	}
}

func (c *checker) observeRelation(at text.Span, r *relation) {
	c.observe(Use{Span: at, Name: r.name, Schema: r.schema, Input: r.input, Defined: r.defined})
}

func (c *checker) observeQualifier(qualifier []syntax.Ident, r *relation) {
	if c.Observe == nil || r == nil || len(qualifier) == 0 {
		return
	}
	table := qualifier[len(qualifier)-1]
	use := Use{Span: table.Span, Name: r.name, Schema: r.schema, Input: r.input, Defined: r.defined}
	if len(qualifier) > 1 {
		use.Read, use.Path = r.read, text.Span{Start: qualifier[0].Start, End: table.Start}
	}
	c.observe(use)
}

// observeKey tells of one side of a key of USING.
func (c *checker) observeKey(id syntax.Ident, step syntax.JoinStep, at slot, column Column) {
	if c.Observe != nil {
		use := columnUse(id, column)
		if use.Using = step.Using; at.relation != nil {
			use.Side = at.relation.name
		}
		c.observe(use)
	}
}

func (c *checker) observeStar(s *scope, star *syntax.Star, all members) {
	if c.Observe == nil {
		return
	}
	use := Use{Span: star.Span, Name: "*", Schema: all.schema(), Star: star}
	use.Listed = s.body != nil && slices.Contains(s.body.Items, syntax.Item{X: star})
	if star.Qualifier != nil {
		use.Start = star.Qualifier[len(star.Qualifier)-1].End
	}
	for _, m := range all.list {
		use.Expansion = append(use.Expansion, c.spellMember(s, star, m))
		if all.open || use.Expansion[len(use.Expansion)-1] == "" {
			use.Expansion = nil
			break
		}
	}
	c.observe(use)
}

// spellMember writes one column of a * as a select item, or gives "" if no name reaches it.
func (c *checker) spellMember(s *scope, star *syntax.Star, m member) string {
	spell := func(name string) string { return c.Dialect.Identifier(name) }
	if m.written != "" {
		return m.written + " as " + spell(m.Name)
	}
	if m.slot.relation == nil {
		return ""
	}
	source := m.slot.column()
	item := spell(source.Name)
	first, rivals := find(s.relations, c.ref(source.Name))
	switch r := m.slot.relation; {
	case source.unnamed, c.namesakes(m.slot, nil) != nil:
		return ""
	case m.slot.merger != nil, star.Qualifier == nil && len(s.relations) == 1:
	case r.name != "":
		item = spell(r.name) + "." + item
	case first != m.slot || rivals != nil:
		return ""
	}
	if source.Name != m.Name {
		item += " as " + spell(m.Name)
	}
	return item
}
