package check

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"
)

// Digest stands for a computation. Equal digests give equal results on equal inputs.
type Digest [sha256.Size]byte

// Aspect is a part of a query that decides its rows.
type Aspect string

// The aspects.
const (
	Sources       Aspect = "source"
	Joins         Aspect = "join"
	Filters       Aspect = "filter"
	Grouping      Aspect = "grouping"
	Distinct      Aspect = "distinct"
	SetOperations Aspect = "set_operation"
	Ordering      Aspect = "order"
	Limits        Aspect = "limit"
	// Structure is anything else.
	Structure Aspect = "query"
)

// Aspects lists them in the order in which a query applies them.
var Aspects = []Aspect{Sources, Joins, Filters, Grouping, Distinct, SetOperations, Ordering, Limits}

// Ingredient is a column of an input, or its rows.
type Ingredient struct {
	Input *Input
	// Column is "" for the rows, and for the columns that the input's schema does not list.
	Column string
	Rows   bool
}

// Recipe is how a column, or a query's set of rows, is computed.
type Recipe struct {
	// Exact covers all that the result depends on. That of a column holds among equal rows.
	Exact Digest
	// Loose leaves out the CTEs and joins that values pass through, and so proves nothing.
	Loose       Digest
	Ingredients []Ingredient
}

// Recipes lets two versions of a query be compared a column at a time.
type Recipes struct {
	Columns        []Recipe
	Unlisted, Rows Recipe
	// Aspects holds a loose digest of each part of Rows.
	Aspects map[Aspect]Digest
}

// step is what a node adds to the values that it takes.
type step struct {
	// words is the SQL that computes the node.
	words string
	// aspect is set if the words are a clause, of the rows that take the node.
	aspect Aspect
	// rows is true for the rows of an input, or of one level of the query.
	rows bool
	// place says which of several relations or branches a value is taken from.
	place string
	// level is the rows among which a value is read or given.
	level *Node
}

// passes reports whether the node is its one source under another name.
func (n *Node) passes(exact bool) bool {
	if len(n.edges) != 1 || n.edges[0].role != Value || n.transform != Direct {
		return false
	}
	s := n.step
	return s == nil || s.words == "" && (!exact || s.place == "" && (s.level == nil || s.level.passes(true)))
}

// digester hashes nodes together with all that they take.
type digester struct {
	exact bool
	key   func(name string) string
	known map[*Node]Digest
}

func (d *digester) of(n *Node) Digest {
	if sum, visited := d.known[n]; visited || n == nil {
		return sum
	}
	// Only a recursive CTE leads back here, and its rows cover all of its text.
	if d.known[n] = (Digest{}); n.passes(d.exact) {
		d.known[n] = d.of(n.edges[0].from)
		return d.known[n]
	}
	h := sha256.New()
	switch s := n.step; {
	case n.Input != nil:
		fmt.Fprintf(h, "input %q %t %q %t", d.key(n.Input.Name), n.Input.Model, d.key(n.Name), s != nil)
	case s != nil && d.exact:
		fmt.Fprintf(h, "step %q %q", s.words, s.place)
	case s != nil:
		fmt.Fprintf(h, "step %q", s.words)
	case n.transform != Direct:
		fmt.Fprintf(h, "made %q", d.key(n.Name))
	}
	for _, e := range n.edges {
		// An expression can make a value of a name, as the JSON of a whole row does.
		if d.exact && n.transform != Direct {
			fmt.Fprintf(h, "%q", e.from.Name)
		}
		d.write(h, e)
	}
	d.known[n] = Digest(h.Sum(nil))
	return d.known[n]
}

func (d *digester) write(h hash.Hash, e edge) {
	sum := d.of(e.from)
	h.Write(append(sum[:], byte(e.role)))
}

func (c *checker) recipes(output *Schema) *Recipes {
	// A table that only a function's argument names may be used in any way.
	for _, input := range c.Inputs {
		if !c.counted[input] {
			c.rows.takes(Value, rowsOf(input))
		}
	}
	key := c.Dialect.Key
	if !c.Dialect.Exact {
		key = func(name string) string { return name }
	}
	exact, loose := &digester{true, key, map[*Node]Digest{}}, &digester{false, key, map[*Node]Digest{}}
	recipe := func(n *Node) Recipe { return Recipe{exact.of(n), loose.of(n), n.ingredients()} }
	all := &Recipes{Rows: recipe(c.rows), Aspects: loose.aspects(c.rows)}
	for _, column := range output.Columns {
		all.Columns = append(all.Columns, recipe(column.node))
	}
	unlisted := c.blank()
	unlisted.takesAll(Value, &Schema{beyond: output.beyond})
	all.Unlisted = recipe(unlisted)
	return all
}

// walk visits each node behind this one once, and goes on past those for which visit returns true.
func (n *Node) walk(visit func(*Node) bool) {
	seen := map[*Node]bool{nil: true}
	for pending := []*Node{n}; len(pending) > 0; {
		next := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[next] {
			continue
		}
		if seen[next] = true; visit(next) {
			for _, e := range slices.Backward(next.edges) {
				pending = append(pending, e.from)
			}
		}
	}
}

func (n *Node) ingredients() (list []Ingredient) {
	n.walk(func(n *Node) bool {
		if n.Input != nil {
			list = append(list, Ingredient{n.Input, n.Name, n.step != nil})
		}
		return true
	})
	return list
}

// aspects sorts what every level of a query takes by the clause that takes it.
func (d *digester) aspects(root *Node) map[Aspect]Digest {
	hashes := map[Aspect]hash.Hash{}
	root.walk(func(level *Node) bool {
		if gathers := level.step == nil && level.Name == "" && level.transform == Direct; !gathers && (level.step == nil || !level.step.rows) {
			return false
		}
		byRole := level.aspectsByRole()
		for _, e := range level.edges {
			aspect := byRole[e.role]
			if s := e.from.step; s != nil && s.aspect != "" {
				aspect = s.aspect
			} else if s != nil && s.rows && e.from.Input != nil {
				aspect = Sources
			}
			if hashes[aspect] == nil {
				hashes[aspect] = sha256.New()
			}
			d.write(hashes[aspect], e)
		}
		return true
	})
	sums := map[Aspect]Digest{}
	for aspect, h := range hashes {
		sums[aspect] = Digest(h.Sum(nil))
	}
	return sums
}

// aspectsByRole says which clause of a level takes columns in each role.
func (n *Node) aspectsByRole() map[Role]Aspect {
	has := func(aspect Aspect) bool {
		return slices.ContainsFunc(n.edges, func(e edge) bool { return e.from.step != nil && e.from.step.aspect == aspect })
	}
	byRole := map[Role]Aspect{Value: Structure, Filter: Filters, Join: Joins, Group: Grouping, Order: Ordering}
	if has(SetOperations) {
		byRole[Filter], byRole[Group] = SetOperations, SetOperations
	} else if has(Distinct) && !has(Grouping) {
		byRole[Group] = Distinct
	}
	return byRole
}
