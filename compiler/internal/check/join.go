package check

import (
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
)

func (c *checker) join(join *syntax.Join, outer *scope) []*relation {
	left := c.from(join.First, outer)
	for _, step := range join.Steps {
		right := c.from(step.Right, &scope{outer: outer, relations: left})
		count := len(left)
		both := &scope{outer: outer, relations: append(left, right...)}
		c.exprs(both, step.On)
		before := len(c.findings)
		keys := c.joinKeys(step, left, right)
		for _, r := range right {
			r.misjoined = r.misjoined || len(c.findings) > before
		}
		switch step.Kind {
		case syntax.Inner, syntax.Semi:
			c.prove(both, step.On)
		case syntax.Left:
			makeOptional(right)
		case syntax.Right:
			makeOptional(left)
		case syntax.Full:
			makeOptional(both.relations)
		}
		if step.Kind == syntax.Semi || step.Kind == syntax.Anti {
			left = both.relations[:count:count]
			continue
		}
		for _, key := range keys {
			key.merge(step.Kind, both.relations)
		}
		left = both.relations
	}
	return left
}

// joinKey is a pair of columns that USING or NATURAL equates. A side with an
// open column list may have no slot.
type joinKey struct {
	left, right slot
	// merged is what the pair becomes, worked out before the join changes either side.
	merged Column
}

func (c *checker) joinKeys(step syntax.JoinStep, left, right []*relation) (keys []joinKey) {
	using := step.Using
	if step.Natural {
		using = sharedNames(left, right)
	}
	for _, id := range using {
		key := joinKey{left: c.joinSide(id, left, step.Natural)}
		// A name that is wrong on both sides is one mistake.
		key.right = c.joinSide(id, right, step.Natural || key.left.relation == nil && !mayHide(left, id.Key()))
		key.merged = c.merged(step.Kind, id, key)
		c.observeColumn(id, key.merged)
		keys = append(keys, key)
	}
	return keys
}

// sharedNames returns the keys of a NATURAL join, which have no place in the source.
func sharedNames(left, right []*relation) (shared []syntax.Ident) {
	seen := map[string]bool{}
	for _, r := range right {
		for _, column := range r.schema.Columns {
			if at, _ := find(left, column.key); at.relation != nil && !seen[column.key] {
				seen[column.key] = true
				shared = append(shared, syntax.Ident{Name: column.Name})
			}
		}
	}
	return shared
}

func (c *checker) joinSide(id syntax.Ident, side []*relation, quiet bool) slot {
	at, rivals := find(side, id.Key())
	switch {
	case quiet:
	case rivals != nil:
		c.ambiguous(id, at, rivals)
	case at.relation == nil && !mayHide(side, id.Key()):
		c.missingColumn(id, side, nil)
	}
	return at
}

// merged gives the column that a bare name means: the preserved side's, or in a full join either's.
func (c *checker) merged(kind syntax.JoinKind, id syntax.Ident, key joinKey) Column {
	side := func(at slot) Column {
		if at.relation == nil {
			return NewColumn(id.Name, nil, false)
		}
		return at.column()
	}
	column, right := side(key.left), side(key.right)
	switch kind {
	case syntax.Inner:
		column.NotNull = true
	case syntax.Right:
		column = right
	case syntax.Full:
		column.Type, _ = c.types.Common(types.Operand{Type: column.Type}, types.Operand{Type: right.Type})
		column.NotNull, column.From = column.NotNull && right.NotNull, nil
	}
	return column
}

// merge makes every column behind the key one column of the join.
func (key joinKey) merge(kind syntax.JoinKind, relations []*relation) {
	m := &merger{Column: key.merged}
	for _, r := range relations {
		i := r.schema.find(m.key)
		if i < 0 || !key.left.covers(r.bare(i)) && !key.right.covers(r.bare(i)) {
			continue
		}
		at := slot{relation: r, index: i}
		if m.first.relation == nil {
			m.first = at
		}
		if kind == syntax.Inner && r.merged[i] == nil {
			at.setNotNull(true)
		}
		if r.merged == nil {
			r.merged = map[int]*merger{}
		}
		r.merged[i] = m
	}
}

// covers reports whether other is this column, or was merged with it.
func (s slot) covers(other slot) bool {
	return s == other || s.merger != nil && s.merger == other.merger
}
