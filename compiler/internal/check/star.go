package check

import (
	"slices"

	"rockygo/compiler/internal/syntax"
)

// star adds the columns that a * stands for to the scope's outputs.
func (c *checker) star(s *scope, star *syntax.Star) {
	output := s.outputs
	relations := c.starRelations(s, star)
	modifiers, understood := c.modifiers(s, star, relations)
	var added []Column
	output.Open = output.Open || !understood
	for _, r := range relations {
		if !c.mayCopy(r.schema) {
			output.Open = true
			break
		}
		if output.Open = output.Open || r.schema.Open || r.misjoined; output.doubt == nil {
			output.doubt = r.doubt()
		}
		added = modifiers.expand(slices.Grow(added, len(r.schema.Columns)), s, r, star.Qualifier == nil)
	}
	output.Columns = slices.Grow(output.Columns, len(added))
	for _, column := range added {
		column.place = star.Span
		output.add(column)
	}
	if c.Observe != nil {
		at := star.Span
		if star.Qualifier != nil {
			at.Start = star.Qualifier[len(star.Qualifier)-1].End
		}
		c.observe(Use{Span: at, Name: "*", Schema: &Schema{Columns: added, Open: mayHide(relations, "")}})
	}
}

var unknownRelation = []*relation{{schema: Unknown}}

// starRelations returns what a * ranges over: the whole FROM, one relation, or a struct's fields.
func (c *checker) starRelations(s *scope, star *syntax.Star) []*relation {
	if star.Qualifier == nil && s.relations != nil {
		return s.relations
	}
	if star.Qualifier == nil {
		return unknownRelation
	}
	for _, r := range s.relations {
		if r.answersTo(star.Qualifier) {
			c.observeQualifier(star.Qualifier, r)
			return []*relation{r}
		}
	}
	if c.lookup(s, star.Qualifier).certainty == absent {
		c.unknownQualifier(s, star.Qualifier)
		return unknownRelation
	}
	parent, _, _ := c.name(s, &syntax.Name{Parts: star.Qualifier})
	fields := &Schema{Open: parent.Type.Fields() == nil}
	for _, field := range parent.Type.Fields() {
		fields.add(NewColumn(field.Name, field.Type, false))
	}
	return []*relation{{schema: fields, kind: "struct", origin: parent.Name}}
}

// modifier is one entry of EXCLUDE, REPLACE or RENAME.
type modifier struct {
	qualifier []syntax.Ident
	exclude   bool
	replace   *Column
	rename    string
	applied   bool
}

// modifiers holds a star's modifiers by the key of the column that they name.
type modifiers map[string][]*modifier

// modifiers checks a star's lists. understood is false if one names a column that is not there.
func (c *checker) modifiers(s *scope, star *syntax.Star, relations []*relation) (all modifiers, understood bool) {
	understood = true
	add := func(parts []syntax.Ident, m *modifier) {
		last := len(parts) - 1
		m.qualifier = parts[:last]
		if all == nil {
			all = modifiers{}
		}
		all[parts[last].Key()] = append(all[parts[last].Key()], m)
		understood = c.starMember(relations, parts[last]) && understood
	}
	for _, name := range star.Exclude {
		add(name.Parts, &modifier{exclude: true})
	}
	for _, item := range star.Replace {
		v := c.expr(s, item.X)
		add([]syntax.Ident{item.Alias}, &modifier{replace: new(NewColumn(item.Alias.Name, v.Type, v.notNull))})
	}
	// DuckDB passes over a RENAME of a column that is not there.
	c.muted++
	for _, item := range star.Rename {
		add(item.X.(*syntax.Name).Parts, &modifier{rename: item.Alias.Name})
	}
	c.muted--
	return all, understood
}

func (c *checker) starMember(relations []*relation, id syntax.Ident) bool {
	if at, _ := find(relations, id.Key()); at.relation != nil {
		c.observeColumn(id, at.column())
		return true
	}
	if !mayHide(relations, id.Key()) {
		c.missingColumn(id, relations, nil)
	}
	return false
}

// expand appends a relation's columns. A bare * lists each merged column once, in its first place.
func (all modifiers) expand(columns []Column, s *scope, r *relation, bare bool) []Column {
	for i := range r.schema.Columns {
		at := slot{relation: r, index: i}
		if m := r.merged[i]; bare && m != nil && !all.excludesOneSide(r.schema.Columns[i].key) {
			if m.first != at {
				continue
			}
			at.merger = m
		}
		if column, kept := all.apply(r, s.column(at)); kept {
			columns = append(columns, column)
		}
	}
	return columns
}

// excludesOneSide reports whether EXCLUDE names a column with its table, which parts it from its merger.
func (all modifiers) excludesOneSide(key string) bool {
	return slices.ContainsFunc(all[key], func(m *modifier) bool { return m.exclude && len(m.qualifier) > 0 })
}

func (all modifiers) apply(r *relation, column Column) (_ Column, kept bool) {
	for _, m := range all[column.key] {
		switch {
		case len(m.qualifier) > 0 && !r.answersTo(m.qualifier):
		case m.exclude, m.replace != nil && m.applied:
			return column, false
		case m.replace != nil:
			column, m.applied = *m.replace, true
		default:
			column = column.named(m.rename)
		}
	}
	return column, true
}
