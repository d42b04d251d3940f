package dsl

import (
	"slices"

	"rockygo/internal/dialect"
)

// block is one SELECT, whose clauses a pipeline's steps fill.
type block struct {
	dialect *dialect.Dialect
	// from is a table, or the alias of inner.
	from  table
	inner *block
	joins []step
	// merged holds the aliases of the tables inside inner, whose columns are now from's.
	merged []string

	// derived holds the names that derive gave before any group, and grouped those of the groups.
	derived, grouped names
	keys             []*output
	isGrouped        bool
	// listed is the output once select or group has given one; kept is what keep added before that.
	listed, kept []*output

	where, having, qualify, sort []*expr
	take                         *expr
	distinct                     bool
}

// output is a named expression. A column or a * has no name of its own.
type output struct {
	name token
	x    *expr
	// shadows is true if the expression uses a column of the same name.
	shadows bool
	// hidden is true if only later steps see it.
	hidden bool
	// aggregate is true for a field of a group.
	aggregate bool
}

func (o *output) key() string {
	if o.name.text == "" {
		return dialect.Fold(o.x.name.text)
	}
	return dialect.Fold(o.name.text)
}

// names finds outputs by name. Of two with one name, the later counts.
type names struct {
	list  []*output
	byKey map[string]*output
}

func (n *names) add(outputs ...*output) {
	if n.byKey == nil {
		n.byKey = map[string]*output{}
	}
	for _, o := range outputs {
		n.list, n.byKey[o.key()] = append(n.list, o), o
	}
}

func (n *names) find(name token) *output { return n.byKey[dialect.Fold(name.text)] }

// current returns the outputs that no later one has replaced.
func (n *names) current() []*output {
	return slices.DeleteFunc(slices.Clone(n.list), func(o *output) bool { return n.byKey[o.key()] != o })
}

// build fills as few blocks as can express a pipeline.
func build(line pipeline, d *dialect.Dialect) *block {
	b := &block{dialect: d, from: line.from}
	if slices.ContainsFunc(line.steps, func(s step) bool { return s.keyword.text == "replicate" }) {
		return b
	}
	for _, s := range line.steps {
		switch s.keyword.text {
		case "where":
			b.filter(s.x)
		case "derive":
			b.derive(s.fields)
		case "group":
			b.group(s)
		case "select":
			b.choose(s.columns)
		case "join":
			b.join(s)
		case "sort":
			for _, key := range s.columns {
				b.sort = append(b.sort, b.resolve(key))
			}
		case "take":
			b.take = s.x
		case "distinct":
			b.distinct = true
		}
	}
	return b
}

// wrap makes the steps so far a subquery, for one that the same SELECT cannot express.
func (b *block) wrap() {
	inner := *b
	*b = block{dialect: b.dialect, from: table{alias: b.from.alias}, inner: &inner, merged: inner.merged}
	for _, join := range inner.joins {
		b.merged = append(b.merged, dialect.Fold(join.table.alias.text))
	}
	// The subquery then has two columns of one name, and the name means the first.
	for _, o := range inner.derived.current() {
		if o.shadows && !o.x.windowed && inner.listed == nil {
			b.derived.add(&output{name: o.name, x: o.x, shadows: true, hidden: true})
		}
	}
	// Rows keep no order through a subquery.
	var outputs names
	outputs.add(inner.outputs()...)
	for _, key := range inner.sort {
		if outputs.find(key.name) != nil || outputs.list[0].x.kind == star {
			b.sort = append(b.sort, b.resolve(&expr{Span: key.Span, kind: column, precedence: precAtom, name: key.name, descending: key.descending}))
		}
	}
	if inner.take == nil {
		inner.sort = nil
	}
}

// outputs returns the select list.
func (b *block) outputs() []*output {
	shown := slices.DeleteFunc(b.derived.current(), func(o *output) bool { return o.hidden })
	switch {
	case b.listed != nil:
		return b.listed
	case len(shown) == 0 && b.kept != nil:
		return b.kept
	}
	all := &output{x: &expr{Span: b.from.alias.Span, kind: star, precedence: precAtom}}
	return slices.Concat([]*output{all}, shown, b.kept)
}

func (b *block) filter(condition *expr) {
	if b.usesWindowResult(condition) {
		b.wrap()
	}
	switch x := b.resolve(condition); {
	case x.windowed && slices.Contains([]string{"duckdb", "snowflake", "bigquery", "databricks"}, b.dialect.Name):
		b.qualify = append(b.qualify, x)
	case b.isGrouped:
		b.having = append(b.having, x)
	default:
		b.where = append(b.where, x)
	}
}

func (b *block) derive(fields []field) {
	for _, f := range fields {
		if b.nestsWindows(f.x) {
			b.wrap()
		}
		o := &output{name: f.name, x: b.resolve(f.x), shadows: b.shadows(f)}
		if b.isGrouped {
			b.grouped.add(o)
			b.listed = append(b.listed, o)
		} else {
			b.derived.add(o)
		}
	}
}

func (b *block) group(s step) {
	if b.isGrouped || b.qualify != nil || slices.ContainsFunc(s.columns, b.usesWindowResult) ||
		slices.ContainsFunc(s.fields, func(f field) bool { return b.usesWindowResult(f.x) }) {
		b.wrap()
		b.sort = nil
	}
	for _, key := range s.columns {
		b.keys = append(b.keys, b.output(key))
	}
	b.isGrouped = true
	b.grouped.add(b.keys...)
	for _, f := range s.fields {
		b.grouped.add(&output{name: f.name, x: b.resolve(f.x), aggregate: true})
	}
	b.listed = slices.Clone(b.grouped.list)
}

func (b *block) choose(columns []*expr) {
	var listed []*output
	for _, x := range columns {
		if x.kind == star && b.isGrouped {
			listed = append(listed, b.listed...)
		} else {
			listed = append(listed, b.output(x))
		}
	}
	b.listed = listed
}

// output returns what a listed name stands for.
func (b *block) output(x *expr) *output {
	if x = b.resolve(x); x.kind != reference {
		return &output{x: x}
	}
	return &output{name: x.name, x: x, shadows: x.output.shadows}
}

func (b *block) join(s step) {
	onAggregate := slices.ContainsFunc(s.keys, func(key token) bool {
		o := b.grouped.find(key)
		return o != nil && o.name.text != ""
	})
	if b.isGrouped && (s.columns != nil || onAggregate) {
		b.wrap()
		b.listed = []*output{{x: &expr{Span: s.keyword.Span, kind: star, precedence: precAtom, qualifier: b.from.alias}}}
	}
	b.joins = append(b.joins, s)
	b.merged = slices.DeleteFunc(slices.Clone(b.merged), func(alias string) bool { return alias == dialect.Fold(s.table.alias.text) })
	for _, x := range s.columns {
		if b.listed != nil {
			b.listed = append(b.listed, b.output(x))
		} else {
			b.kept = append(b.kept, b.output(x))
		}
	}
}
