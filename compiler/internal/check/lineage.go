package check

// Origin is a column of an input that something depends on.
type Origin struct {
	Input *Input
	// Column is "" for those that the input's schema does not list.
	Column string
	// Role is that of the outermost clause on the way; only for a Value does Transform matter.
	Role      Role
	Transform Transform
	// Guessed is true if the column may instead be another input's.
	Guessed bool
}

// Lineage is where a query's result comes from.
type Lineage struct {
	// Columns holds the origins of each output column.
	Columns [][]Origin
	// Unlisted holds those of the outputs that an open column list leaves out.
	Unlisted []Origin
	// Rows holds what decides which rows there are, and their order.
	Rows []Origin
	// Named holds every column whose name an expression spells, whether or not
	// that has an effect, and Excluded those that an EXCLUDE list spells.
	Named, Excluded []Origin
	// Partial is true if some part of the query was not followed, so that it may use any column.
	Partial bool
}

func (c *checker) lineage(output *Schema) *Lineage {
	lineage := &Lineage{Columns: make([][]Origin, len(output.Columns)), Partial: c.budget < 0 || c.misnamed > 0 || c.unfollowed}
	for i, column := range output.Columns {
		lineage.Columns[i] = column.node.Origins()
	}
	unlisted := c.blank()
	unlisted.takesAll(Value, &Schema{beyond: output.beyond})
	lineage.Unlisted = unlisted.Origins()
	for _, input := range c.Inputs {
		// A table that only a function's argument names may be used in any way.
		if c.traced[input] == nil {
			c.rows.takesAll(Filter, c.inputSchema(input))
		}
		traced := c.traced[input]
		for _, column := range traced.schema.Columns {
			lineage.note(column.node)
		}
		for _, member := range traced.members {
			lineage.note(member)
		}
	}
	lineage.Rows = c.rows.Origins()
	return lineage
}

func (l *Lineage) note(n *Node) {
	if n.named {
		l.Named = append(l.Named, Origin{Input: n.Input, Column: n.Name})
	}
	if n.excluded {
		l.Excluded = append(l.Excluded, Origin{Input: n.Input, Column: n.Name})
	}
}

// path is a node, and what has been passed on the way to it.
type path struct {
	node      *Node
	role      Role
	transform Transform
	guessed   bool
}

// Origins returns the inputs' columns behind a node, in the order written. A
// column that is reached in several ways is listed for each.
func (n *Node) Origins() (origins []Origin) {
	seen := map[path]bool{}
	for pending := []path{{node: n}}; len(pending) > 0; {
		p := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; p.node == nil || seen[p] {
			continue
		}
		seen[p] = true
		if p.node.Input != nil {
			origins = append(origins, Origin{p.node.Input, p.node.Name, p.role, p.transform, p.guessed})
		}
		for i := len(p.node.edges) - 1; i >= 0; i-- {
			pending = append(pending, p.along(p.node.edges[i]))
		}
	}
	return origins
}

func (p path) along(e edge) path {
	next := path{node: e.from, role: p.role, guessed: p.guessed || p.node.guessed}
	if next.role == Value {
		next.role = e.role
	}
	if next.role == Value {
		next.transform = max(p.transform, p.node.transform)
	}
	return next
}
