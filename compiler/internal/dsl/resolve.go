package dsl

import (
	"slices"

	"rockygo/internal/dialect"
)

// parts returns the expressions directly inside one.
func (x *expr) parts() []*expr {
	if x.over == nil {
		return x.operands
	}
	return slices.Concat(x.operands, x.over.partition, x.over.sort)
}

// any reports whether a test holds for an expression or any in it.
func (x *expr) any(test func(*expr) bool) bool {
	// Each arm of a match repeats the subject, which the first one has too.
	for i, part := range x.parts() {
		if x.kind == match && i > 0 && i%2 == 0 && i+1 < len(x.operands) {
			part = part.operands[1]
		}
		if part.any(test) {
			return true
		}
	}
	return test(x)
}

// meaning returns the output that a bare name stands for, or nil for a column.
// Inside an aggregate, the names of the groups do not exist yet.
func (b *block) meaning(x *expr, aggregated bool) *output {
	if x.kind != column || x.qualifier.text != "" {
		return nil
	}
	if o := b.grouped.find(x.name); o != nil && !aggregated && o.name.text != "" {
		return o
	}
	return b.derived.find(x.name)
}

func (b *block) usesWindowResult(x *expr) bool {
	return x.any(func(part *expr) bool {
		o := b.meaning(part, false)
		return o != nil && o.x.windowed
	})
}

func (b *block) nestsWindows(x *expr) bool {
	return x.any(func(part *expr) bool { return part.over != nil && b.usesWindowResult(part) })
}

// shadows reports whether a field is certain to take the name of a column, because it uses that column.
func (b *block) shadows(f field) bool {
	if earlier := b.derived.find(f.name); earlier != nil {
		return earlier.shadows
	}
	return f.x.any(func(part *expr) bool {
		return part.kind == column && dialect.Fold(part.name.text) == dialect.Fold(f.name.text)
	})
}

// resolve returns a copy of an expression in which each derived name refers to what it now stands for.
func (b *block) resolve(x *expr) *expr {
	return resolver{b, map[*expr]*expr{}}.resolve(x, false)
}

type resolver struct {
	*block
	// done keeps the subject of a match, which its arms share, from being resolved for each.
	done map[*expr]*expr
}

func (r resolver) resolve(x *expr, aggregated bool) *expr {
	if done := r.done[x]; done != nil {
		return done
	}
	resolved := *x
	r.done[x] = &resolved
	if o := r.meaning(x, aggregated); o != nil {
		resolved.kind, resolved.output, resolved.precedence, resolved.windowed = reference, o, o.x.precedence, o.x.windowed
		return &resolved
	}
	if slices.Contains(r.merged, dialect.Fold(x.qualifier.text)) {
		resolved.qualifier.text = r.from.alias.text
	}
	aggregated = aggregated || r.aggregates(x)
	each := func(list []*expr) (all []*expr) {
		for _, part := range list {
			all = append(all, r.resolve(part, aggregated))
			resolved.windowed = resolved.windowed || all[len(all)-1].windowed
		}
		return all
	}
	if resolved.operands = each(x.operands); x.over != nil {
		resolved.over, resolved.windowed = &window{each(x.over.partition), each(x.over.sort), x.over.frame}, true
	}
	return &resolved
}

// aggregates reports whether a call is of an aggregate that the dialect knows.
func (b *block) aggregates(x *expr) bool {
	if x.kind != call || x.over != nil {
		return false
	}
	function := b.dialect.Function(dialect.Fold(x.name.text))
	return function != nil && function.Kind == dialect.Aggregate
}
