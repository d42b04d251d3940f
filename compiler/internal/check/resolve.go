package check

import (
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/text"
)

// certainty says how a search for a name ended.
type certainty uint8

const (
	absent certainty = iota
	// possible means that the name may be a column of a relation that is not fully known.
	possible
	present
)

// meaning is what a dotted name turned out to be.
type meaning struct {
	certainty certainty
	column    Column
	// param is set for a parameter, which keeps what a literal argument knows.
	param *value
	// part is the index of the part that named the column; those after it are fields.
	part int
	// slot and scope are set for a column of a FROM clause.
	slot  slot
	scope *scope
	// rivals are other columns that the name fits equally well.
	rivals []slot
}

// maxQualifier is the length of catalog.schema.table.
const maxQualifier = 3

// lookup finds a name, from the innermost scope outwards. It reports nothing.
func (c *checker) lookup(innermost *scope, parts []syntax.Ident) meaning {
	for s := innermost; s != nil; s = s.outer {
		if found := c.lookupIn(s, parts); found.certainty != absent {
			return found
		}
	}
	if t, ok := c.types.Niladic(parts[0].Key()); ok && len(parts) == 1 {
		return meaning{certainty: present, column: NewColumn(parts[0].Name, t, true)}
	}
	return meaning{}
}

// lookupIn tries each reading of a name in DuckDB's order: a parameter, a
// qualified column, a bare column, an earlier output, a whole row.
func (c *checker) lookupIn(s *scope, parts []syntax.Ident) meaning {
	key := parts[0].Key()
	if s.params != nil {
		if param, ok := s.params[key]; ok {
			return meaning{certainty: present, column: NewColumn(parts[0].Name, param.Type, param.notNull), param: new(param)}
		}
		return meaning{}
	}
	found, named := lookupQualified(s, parts)
	if found.certainty != absent {
		return found
	}
	if first, rivals := find(s.relations, key); first.relation != nil {
		// With a relation of the same name, a column is meant only if it has fields.
		if column := s.column(first); !named || !column.Type.IsFlat() {
			return meaning{certainty: present, column: column, slot: first, scope: s, rivals: rivals}
		}
	}
	switch {
	case named && key != "alias":
		return meaning{}
	case mayHide(s.relations, key):
		return meaning{certainty: possible, part: len(parts) - 1}
	}
	if found := lookupOutput(s, parts); found.certainty != absent {
		return found
	}
	return c.lookupRow(s, parts)
}

// lookupQualified reads the first parts as a relation. named is true if some relation answers to them.
func lookupQualified(s *scope, parts []syntax.Ident) (found meaning, named bool) {
	for length := min(len(parts)-1, maxQualifier); length > 0; length-- {
		for _, r := range s.relations {
			if !r.answersTo(parts[:length]) {
				continue
			}
			named = true
			at := slot{relation: r, index: r.find(parts[length].Key())}
			switch key := parts[length].Key(); {
			case at.index >= 0:
				return meaning{certainty: present, column: s.column(at), part: length, slot: at, scope: s}, true
			case r.schema.mayHide(key), key == "rowid" && r.input != nil:
				found = meaning{certainty: possible, part: length, slot: at}
			}
		}
	}
	return found, named
}

// lookupOutput finds a name from the select list, bare or as alias.name.
func lookupOutput(s *scope, parts []syntax.Ident) meaning {
	if s.outputs == nil {
		return meaning{}
	}
	part := 0
	if len(parts) > 1 && parts[0].Key() == "alias" {
		part = 1
	}
	if i := s.outputs.find(parts[part].Key()); i >= 0 && (part+1 == len(parts) || !s.outputs.Columns[i].Type.IsFlat()) {
		return meaning{certainty: present, column: s.outputs.Columns[i], part: part}
	}
	return meaning{}
}

// lookupRow finds a relation used as a struct of its columns, or a table's rowid.
func (c *checker) lookupRow(s *scope, parts []syntax.Ident) meaning {
	last := len(parts) - 1
	for _, r := range s.relations {
		switch {
		case last == 0 && r.input != nil && parts[0].Key() == "rowid":
			return meaning{certainty: present, column: NewColumn(parts[0].Name, c.types.Basic(types.BasicBigInt), false)}
		case r.answersTo(parts):
			return meaning{certainty: present, column: NewColumn(parts[last].Name, c.rowType(r.schema), false), part: last}
		}
	}
	return meaning{}
}

func (c *checker) rowType(schema *Schema) *types.Type {
	if schema.Open {
		return nil
	}
	fields := make([]types.Field, len(schema.Columns))
	for i, column := range schema.Columns {
		if column.unnamed {
			return nil
		}
		fields[i] = types.Field{Name: column.Name, Type: column.Type}
	}
	return c.types.RecordOf(fields)
}

// name checks a reference, and returns the column that it makes in a select
// list. ok is false if the name is wrong, so that nobody knows what was meant.
func (c *checker) name(s *scope, name *syntax.Name) (column Column, found meaning, ok bool) {
	found = c.lookup(s, name.Parts)
	last := name.Parts[len(name.Parts)-1]
	unknown := NewColumn(last.Name, nil, false)
	if found.certainty == absent {
		c.unresolved(s, name.Parts)
		return unknown, found, false
	}
	c.observeQualifier(name.Parts[:found.part], found.slot.relation)
	id := name.Parts[found.part]
	switch {
	case found.certainty == possible:
		c.observeColumn(last, unknown)
		return unknown, found, true
	case found.rivals != nil:
		c.ambiguous(id, found.slot, found.rivals)
		return unknown, found, true
	}
	if column = found.column; column.key != id.Key() {
		column = column.named(id.Name) // by its second key
	}
	c.observeColumn(id, column)
	for _, field := range name.Parts[found.part+1:] {
		if column.Type.Kind() == types.StructKind && column.Type.Field(field.Name) == nil {
			c.missingField(field, column)
			return unknown, found, false
		}
		column = NewColumn(field.Name, column.Type.Field(field.Name), false)
		c.observeColumn(field, column)
	}
	return column, found, true
}

func (c *checker) observeQualifier(qualifier []syntax.Ident, r *relation) {
	if c.Observe == nil || r == nil || len(qualifier) == 0 {
		return
	}
	table := qualifier[len(qualifier)-1]
	use := Use{Span: table.Span, Name: r.name, Schema: r.schema, Input: r.input}
	if len(qualifier) > 1 {
		use.Read, use.Path = r.read, text.Span{Start: qualifier[0].Start, End: table.Start}
	}
	c.observe(use)
}
