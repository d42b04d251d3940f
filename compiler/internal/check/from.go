package check

import (
	"slices"
	"strings"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

// from returns the relations that a FROM item brings into scope. Every item is
// lateral in DuckDB, so outer includes the items to its left.
func (c *checker) from(from syntax.From, outer *scope) []*relation {
	var r *relation
	switch from := from.(type) {
	case nil:
		return nil
	case *syntax.Join:
		return c.join(from, outer)
	case *syntax.Table:
		r = c.table(from)
	case *syntax.Derived:
		r = c.aliased(&relation{kind: "subquery", schema: c.query(from.Query, outer).AsTable()}, from.Alias)
	case *syntax.TableFunction:
		r = c.tableFunction(from, outer)
	case *syntax.Nested:
		inner := c.from(from.From, outer)
		if from.Alias.Name.Name == "" {
			return inner
		}
		all := &scope{relations: inner, outputs: &Schema{}}
		c.star(all, &syntax.Star{})
		r = c.aliased(&relation{kind: "join", schema: all.outputs.AsTable()}, from.Alias)
	case *syntax.Pivot:
		// Its columns can depend on the data.
		c.from(from.Source, outer)
		r = c.aliased(&relation{kind: "pivot", schema: Unknown}, from.Alias)
	case *syntax.Unpivot:
		c.from(from.Source, outer)
		r = c.aliased(&relation{kind: "pivot", schema: Unknown}, from.Alias)
	case *syntax.File:
		r = c.aliased(&relation{kind: "file", schema: Unknown}, from.Alias)
	default:
		r = &relation{schema: Unknown}
	}
	return []*relation{r}
}

func (c *checker) aliased(r *relation, alias syntax.Alias) *relation {
	if r.name = r.origin; alias.Name.Name != "" {
		r.name = alias.Name.Name
	}
	if r.origin == "" {
		r.origin = r.name
	}
	r.key = dialect.Fold(r.name)
	switch {
	case alias.Columns == nil:
	case c.mayCopy(r.schema):
		r.schema = r.schema.Renamed(names(alias.Columns)).AsTable()
	default:
		r.schema = Unknown
	}
	c.observe(Use{Span: alias.Name.Span, Name: r.name, Schema: r.schema, Input: r.input})
	return r
}

func (c *checker) table(table *syntax.Table) *relation {
	r := &relation{origin: table.Name().Name, kind: "CTE", schema: Unknown}
	if table.CTE == nil {
		r.kind, r.read, r.input = "", table, c.input(table)
		r.schema = r.input.Schema
	} else if read := c.ctes[table.CTE]; read != nil {
		c.within.reads = append(c.within.reads, read)
		r.schema = read.schema
	}
	c.observe(Use{Span: table.Span, Name: r.origin, Schema: r.schema, Input: r.input})
	return c.aliased(r, table.Alias)
}

// tableFunction knows the columns of the generators. Any other function, such
// as a file reader, has an open list, and may take bare words as strings.
func (c *checker) tableFunction(function *syntax.TableFunction, outer *scope) *relation {
	call, s := function.Call, &scope{outer: outer}
	name := call.Function.Key()
	r := &relation{kind: "function", origin: call.Function.Name, schema: Unknown}
	switch {
	case name == "query":
		c.report(diag.Unsupported, call.Function.Span, "looking into the text of query() is not supported by this release",
			"qualify the models that it reads, and list them in `depends_on`")
		fallthrough
	case !c.Dialect.Exact, !slices.Contains([]string{"unnest", "range", "generate_series", "json_each", "json_tree"}, name):
		for _, arg := range call.Args {
			c.quietly(s, arg.X)
		}
		return c.aliased(r, function.Alias)
	}
	args := c.arguments(s, call)
	if name == "unnest" && len(args) != 1 || strings.HasPrefix(name, "json_") {
		return c.aliased(r, function.Alias)
	}
	columns, _ := c.types.Table(name, operands(args))
	// With no column list, the column answers to the alias as well as to the function's name.
	switch alias := function.Alias.Name; {
	case alias.Name == "" || function.Alias.Columns != nil:
	case function.Ordinality:
		return c.aliased(r, function.Alias) // DuckDB's name for it then depends on how it is selected
	default:
		r.firstAlso, name = name, alias.Name
	}
	r.schema = &Schema{}
	r.schema.add(NewColumn(name, columns[0].Type, call.Function.Key() != "unnest"))
	if function.Ordinality {
		r.schema.add(NewColumn("ordinality", c.types.Basic(types.BasicBigInt), true))
	}
	return c.aliased(r, function.Alias)
}
