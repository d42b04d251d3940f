package check

import (
	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

// Role is what a column is used for.
type Role uint8

// The roles. Any but Value decides which rows there are, or their order.
const (
	Value Role = iota
	Filter
	Join
	Group
	Order
)

// Transform says how far a value is from the column that it comes from.
type Transform uint8

// The transforms, from the nearest to the furthest.
const (
	Direct Transform = iota
	Cast
	Expression
	Aggregation
	Window
)

// Node is a place where a column is made or selected. A column that a * passes
// on keeps its Node. A relation's set of rows is a Node too.
// Nodes exist only in a traced check; otherwise they are
// nil, and everything in this file does nothing.
type Node struct {
	Name string
	// At is where the name is given, or else the expression. It is empty for a column of an Input.
	At text.Span
	// Input is set for a table's own column. With no Name, the node stands for all that its schema does not list.
	Input *Input
	// Given is true if At is an alias. After is the node whose name this one merely
	// repeats, and Item the select item that does so, if one does.
	Given bool
	After *Node
	Item  text.Span

	edges     []edge
	transform Transform
	// guessed marks a name that is a column of one of several tables whose schemas are not known.
	guessed bool
	// named and excluded are set once the query spells the column's name, in an expression or in EXCLUDE.
	named, excluded bool
	// step is set only where the check is asked for recipes.
	step *step
}

type edge struct {
	from *Node
	role Role
}

// sink is where the columns that an expression mentions go.
type sink struct {
	node *Node
	role Role
}

func (n *Node) takes(role Role, from *Node) {
	if n != nil && from != nil {
		n.edges = append(n.edges, edge{from, role})
	}
}

// takesAll makes a node depend on every column of a relation.
func (n *Node) takesAll(role Role, schema *Schema) {
	if n == nil {
		return
	}
	for _, column := range schema.Columns {
		n.takes(role, column.node)
	}
	for _, unlisted := range schema.unlisted {
		n.takes(role, unlisted)
	}
}

func (n *Node) mention() {
	if n != nil {
		n.named = true
	}
}

// node makes a node whose value comes from others.
func (c *checker) node(name string, at text.Span, transform Transform, from ...*Node) *Node {
	if !c.Trace {
		return nil
	}
	n := &Node{Name: name, At: at, transform: transform}
	for _, source := range from {
		n.takes(Value, source)
	}
	return n
}

// following makes a node that has the name of the first of those that its values come from.
func (c *checker) following(column Column, at text.Span, others ...*Node) *Node {
	if !c.Trace {
		return nil
	}
	n := c.node(column.Name, at, Direct, append([]*Node{column.node}, others...)...)
	n.After = column.node
	return n
}

// label records that a cell's name, which is that of the one column in it, becomes a value.
func (c *checker) label(cell *Node) {
	if cell != nil && cell.Name == "" && len(cell.edges) > 0 {
		cell = cell.edges[0].from
	}
	if cell != nil {
		c.labels = append(c.labels, cell)
	}
}

// blank makes a node that is no column, and only gathers others.
func (c *checker) blank() *Node { return c.node("", text.Span{}, Direct) }

// use records that the expression being checked mentions a column.
func (c *checker) use(n *Node) { c.sink.node.takes(c.sink.role, n) }

// steer gives a role to what follows, unless an enclosing clause has given one. It returns what to restore.
func (c *checker) steer(role Role) (before sink) {
	if before = c.sink; before.role == Value {
		c.sink.role = role
	}
	return before
}

// tracedInput is the nodes of one table that is read.
type tracedInput struct {
	schema *Schema
	// members holds the nodes of the unlisted columns that the query names.
	members []*Node
}

// inputSchema returns a table's columns, with their nodes if the check is traced.
func (c *checker) inputSchema(input *Input) *Schema {
	if !c.Trace {
		return input.Schema
	}
	if c.traced[input] == nil {
		schema := input.Schema.mapped(func(_ int, column Column) Column {
			column.node = &Node{Name: column.Name, Input: input}
			return column
		})
		if schema.Open {
			schema.unlisted = []*Node{{Input: input}}
		}
		c.traced[input] = &tracedInput{schema: schema}
	}
	return c.traced[input].schema
}

// member returns the node of one of the columns that an unlisted node stands for.
func (c *checker) member(unlisted *Node, name string) *Node {
	if unlisted.Input == nil {
		return unlisted
	}
	traced := c.traced[unlisted.Input]
	for _, known := range traced.members {
		if c.Dialect.Key(known.Name) == c.Dialect.Key(name) {
			return known
		}
	}
	traced.members = append(traced.members, &Node{Name: name, Input: unlisted.Input})
	return traced.members[len(traced.members)-1]
}

// hidden appends the nodes that a name could be, in relations that do not list it.
func (c *checker) hidden(candidates []*Node, name string, relations ...*relation) []*Node {
	for _, r := range relations {
		for _, unlisted := range r.schema.unlisted {
			candidates = append(candidates, c.member(unlisted, name))
		}
		for i := 0; i < len(r.schema.Columns) && !dialect.IsPlain(name); i++ {
			if column := r.schema.Columns[i]; column.unnamed {
				candidates = append(candidates, column.node)
			}
		}
	}
	return candidates
}

// guess returns the node of a name that may be an unlisted column. If it is
// none, it means what it would have meant without those relations.
func (c *checker) guess(s *scope, parts []syntax.Ident, found meaning) *Node {
	if !c.Trace {
		return nil
	}
	if r := found.slot.relation; r != nil {
		return c.oneOf(c.hidden(nil, parts[found.part].Name, r))
	}
	var candidates []*Node
	for name := c.ref(parts[0].Name); s != nil; s = s.outer {
		if other := c.lookupIn(s, parts); other.certainty == present {
			candidates = append(candidates, other.column.node)
			break
		}
		candidates = c.hidden(candidates, parts[0].Name, s.relations...)
		if s.outputs != nil && s.outputs.lookup(name) >= 0 {
			candidates = append(candidates, s.outputs.Columns[s.outputs.lookup(name)].node)
		}
	}
	return c.oneOf(candidates)
}

func (c *checker) oneOf(candidates []*Node) *Node {
	for _, candidate := range candidates {
		candidate.mention()
	}
	if len(candidates) == 1 {
		return candidates[0]
	}
	n := c.node("", text.Span{}, Direct, candidates...)
	if n != nil {
		n.guessed = true
	}
	return n
}
