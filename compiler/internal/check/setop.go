package check

import (
	"rockygo/compiler/internal/syntax"
)

func (c *checker) setOperation(op *syntax.SetOperation, orderBy []syntax.Expr, outer *scope, anchored func(*Schema)) *Schema {
	before := len(c.findings)
	output := c.body(op.First, outer)
	branches := []*Schema{output}
	for i, branch := range op.Rest {
		// Operators apply left to right, so all but the last branch are the anchor.
		if anchored != nil && i == len(op.Rest)-1 && branch.Op == "union" {
			anchored(output)
		}
		right := c.body(branch.Body, outer)
		branches = append(branches, right)
		switch {
		case !c.mayCopy(output):
			output = Unknown
		case branch.ByName:
			output = c.combineByName(output, right)
		default:
			output = c.combineByPosition(branch.Op, output, right)
		}
	}
	// A branch with a misspelt column may be the one that a sort key means.
	if orderBy != nil && len(c.findings) == before {
		c.sortSet(op, orderBy, output, branches, outer)
	}
	return output
}

func (c *checker) combineByPosition(op string, left, right *Schema) *Schema {
	if left.Open || right.Open || len(left.Columns) != len(right.Columns) {
		return left.mapped(untyped)
	}
	return left.mapped(func(i int, column Column) Column { return c.combine(op, column, right.Columns[i]) })
}

func (c *checker) combine(op string, left, right Column) Column {
	left.Type, _ = c.types.Union(left.Type, right.Type)
	left.From = nil
	switch op {
	case "union":
		left.NotNull = left.NotNull && right.NotNull
	case "intersect":
		left.NotNull = left.NotNull || right.NotNull
	}
	return left
}

// combineByName matches columns by name; one that a side lacks is NULL there.
func (c *checker) combineByName(left, right *Schema) *Schema {
	alone := func(i int, column Column, other *Schema) Column {
		if other.Open {
			return untyped(i, column)
		}
		return nullable(i, column)
	}
	output := left.mapped(func(i int, column Column) Column {
		if j := right.find(column.key); j >= 0 {
			return c.combine("union", column, right.Columns[j])
		}
		return alone(i, column, right)
	})
	for i, column := range right.Columns {
		if left.find(column.key) < 0 {
			output.add(alone(i, column, left))
		}
	}
	if output.Open = left.Open || right.Open; output.doubt == nil {
		output.doubt = right.doubt
	}
	return output
}

// sortSet checks the ORDER BY of a set operation. DuckDB takes a name from any
// branch, and any expression that a branch selects, so only a name that no
// branch mentions is certain to be wrong.
func (c *checker) sortSet(op *syntax.SetOperation, keys []syntax.Expr, output *Schema, branches []*Schema, outer *scope) {
	s := &scope{outer: outer, relations: []*relation{{schema: output, kind: "set operation"}}}
	selected := map[string]bool{}
	selectedNames(op, selected)
	open := false
	for _, branch := range branches {
		open = open || branch.Open
		for _, column := range branch.Columns {
			selected[column.key] = true
		}
	}
	for _, key := range keys {
		if name, ok := key.(*syntax.Name); ok && !open && !selected[name.Parts[len(name.Parts)-1].Key()] {
			c.missingColumn(name.Parts[len(name.Parts)-1], s.relations, nil)
		} else {
			c.quietly(s, key)
		}
	}
}

// selectedNames collects the names that the branches of a body select or give.
func selectedNames(body syntax.Body, keys map[string]bool) {
	switch body := body.(type) {
	case *syntax.Query:
		selectedNames(body.Body, keys)
	case *syntax.SetOperation:
		selectedNames(body.First, keys)
		for _, branch := range body.Rest {
			selectedNames(branch.Body, keys)
		}
	case *syntax.Select:
		for _, item := range body.Items {
			keys[item.Alias.Key()] = true
			if name, ok := item.X.(*syntax.Name); ok {
				keys[name.Parts[len(name.Parts)-1].Key()] = true
			}
		}
	}
}

func bareName(x syntax.Expr) (syntax.Ident, bool) {
	if collated, ok := x.(*syntax.Collate); ok {
		x = collated.X
	}
	if name, ok := x.(*syntax.Name); ok && len(name.Parts) == 1 {
		return name.Parts[0], true
	}
	return syntax.Ident{}, false
}
