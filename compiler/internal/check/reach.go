package check

import (
	"cmp"
	"slices"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// Visible is a column, a field or a relation that a name could mean.
type Visible struct {
	// Column has only the name of a relation.
	Column
	// Relation is the alias or name of the column's relation, or what a relation's alias stands for.
	Relation string
	// Qualified is true if the bare name would mean something else, or be ambiguous.
	Qualified bool
}

// Listed reports whether the word is in a star's list or in USING, where only Columns may stand.
func (r *Reach) Listed() bool { return r.scope == nil }

// Columns returns what a bare name could mean, from the innermost scope outwards and in table order.
func (r *Reach) Columns() (list []Visible) {
	switch len(r.sides) {
	case 1:
		return distinctColumns(r.sides[0], nil)
	case 2:
		return distinctColumns(r.sides[0], func(name string) bool {
			at, _ := find(r.sides[1], r.checker.ref(name))
			return at.relation != nil
		})
	}
	for s := r.scope; s != nil; s = s.outer {
		list = append(list, s.parameters()...)
		for _, rel := range s.relations {
			for i := range rel.schema.Columns {
				if m := rel.merged[i]; m == nil || m.first == (slot{relation: rel, index: i}) {
					list = r.appendColumn(list, rel.bare(i))
				}
			}
		}
	}
	return list
}

func (s *scope) parameters() (list []Visible) {
	for name, param := range s.params {
		list = append(list, Visible{Column: NewColumn(name, param.Type, param.notNull)})
	}
	slices.SortFunc(list, func(a, b Visible) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

func (r *Reach) appendColumn(list []Visible, at slot) []Visible {
	column := at.column()
	found := r.checker.lookup(r.scope, []syntax.Ident{{Name: column.Name}})
	qualified := found.certainty != possible && (found.slot != at || found.rivals != nil)
	if qualified && at.relation.name == "" {
		return list
	}
	return append(list, Visible{column, at.relation.name, qualified})
}

// distinctColumns lists each name of some relations once, if it is wanted.
func distinctColumns(relations []*relation, wanted func(name string) bool) (list []Visible) {
	seen := map[string]bool{}
	for _, rel := range relations {
		for _, column := range rel.visible() {
			if !seen[column.key] && (wanted == nil || wanted(column.Name)) {
				seen[column.key], list = true, append(list, column)
			}
		}
	}
	return list
}

func (r *relation) visible() []Visible {
	list := make([]Visible, len(r.schema.Columns))
	for i := range list {
		list[i] = Visible{Column: slot{relation: r, index: i}.column(), Relation: r.name}
	}
	return list
}

// Members returns what may follow the other parts of a dotted name: a relation's columns, or a struct's fields.
func (r *Reach) Members() []Visible {
	qualifier := r.Parts[:len(r.Parts)-1]
	for s := r.scope; s != nil; s = s.outer {
		for _, rel := range s.relations {
			if rel.answersTo(qualifier) {
				return rel.visible()
			}
		}
	}
	if !r.checker.Dialect.Has(dialect.DottedFields) {
		return nil
	}
	return Fields(r.TypeOf(&syntax.Name{Parts: qualifier}))
}

// Fields lists those of a struct.
func Fields(t *types.Type) (list []Visible) {
	for _, field := range t.Fields() {
		list = append(list, Visible{Column: NewColumn(field.Name, field.Type, false)})
	}
	return list
}

// TypeOf checks another expression as if it stood in the word's place.
func (r *Reach) TypeOf(x syntax.Expr) *types.Type {
	c := r.checker
	defer func(reach func(*Reach)) { c.Reach = reach }(c.Reach)
	c.Reach = nil
	return c.expr(r.scope, x).Type
}

// Outputs returns the named columns of the select list so far. usable is false
// where the engine does not let an expression use them.
func (r *Reach) Outputs() (list []Visible, usable bool) {
	s := r.scope.selecting()
	if s == nil || s.outputs == nil {
		return nil, false
	}
	for _, column := range s.outputs.Columns {
		if !column.unnamed && column.Name != "?column?" {
			list = append(list, Visible{Column: column})
		}
	}
	return list, r.checker.Dialect.Has(dialect.LateralAliases) || s.clause == inGroupBy || s.clause == inOrderBy
}

// Relations returns the names that may qualify a column.
func (r *Reach) Relations() (list []Visible) {
	for s := r.scope; s != nil; s = s.outer {
		for _, rel := range s.relations {
			if rel.name != "" {
				list = append(list, Visible{Column: Column{Name: rel.name}, Relation: rel.origin})
			}
		}
	}
	return list
}

// Place returns the select item that last gave the column, which may be a *.
func (c Column) Place() text.Span { return c.place }
