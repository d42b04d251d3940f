package compiler

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"rockygo/compiler/internal/check"
	"rockygo/internal/dialect"
	"rockygo/internal/parallel"
)

// Cause is what differs in a model between two snapshots. For rows it may also name a part of
// the query: "source", "join", "filter", "grouping", "distinct", "set_operation", "order" or "limit".
type Cause string

// The causes.
const (
	Added   Cause = "added"
	Removed Cause = "removed"
	// Retyped and Rewritten are for a column.
	Retyped   Cause = "type"
	Rewritten Cause = "expression"
	// Restructured is for rows, where no one part of the query can be named.
	Restructured Cause = "query"
	// Rematerialized is for rows, whose strategy differs.
	Rematerialized Cause = "strategy"
)

// Effect is a column whose values may differ between two snapshots, given the
// same sources. With no Column it is a model's rows, and so any of its columns.
type Effect struct {
	ColumnRef
	// Causes is empty if nothing but From differs.
	Causes []Cause
	// From holds the effects that reach this one directly.
	From []ColumnRef
}

// SameQuery reports whether a model's query is that of a model of another
// snapshot, but for its comments, its layout and the case of its words.
func (s *Snapshot) SameQuery(m *Model, base *Snapshot, old *Model) bool {
	return m.unit.lowers() && old.unit.lowers() && m.Expanded() == old.Expanded() || s.spelling(m) == base.spelling(old)
}

// EffectsSince lists all that may differ from an earlier snapshot, whose models
// pair with these by name. What it leaves out is proven to be the same, as far
// as the queries are deterministic. Removed models come first, then the rest in
// build order. It fails only if ctx is cancelled.
func (s *Snapshot) EffectsSince(ctx context.Context, base *Snapshot) ([]Effect, error) {
	for _, snapshot := range []*Snapshot{s, base} {
		if _, err := snapshot.Check(ctx); err != nil {
			return nil, err
		}
	}
	x := &impact{head: s, base: base, byModel: map[string]*affected{}}
	var all []Effect
	keep := func(model string, found *affected) {
		if found != nil && len(found.effects) > 0 && x.byModel[model] == nil {
			x.byModel[model], all = found, append(all, found.effects...)
		}
	}
	for _, old := range base.models {
		if s.Model(old.Name) == nil {
			keep(old.Name, whole(base, old, Removed))
		}
	}
	for _, layer := range s.layers {
		found := make([]*affected, len(layer))
		parallel.For(len(layer), func(i int) { found[i] = x.compare(s.models[layer[i]]) })
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, index := range layer {
			keep(s.models[index].Name, found[i])
		}
	}
	return all, nil
}

// impact is a comparison under way.
type impact struct {
	head, base *Snapshot
	byModel    map[string]*affected
}

// affected is the effects on one model.
type affected struct {
	effects []Effect
	// byColumn holds them by folded name, and listed the columns that the model is known to have.
	byColumn map[string]ColumnRef
	listed   map[string]bool
}

func newAffected() *affected {
	return &affected{byColumn: map[string]ColumnRef{}, listed: map[string]bool{"": true}}
}

func (a *affected) add(e Effect) {
	a.effects, a.byColumn[dialect.Fold(e.Column)] = append(a.effects, e), e.ColumnRef
}

// on returns the effect on a column, if there is one.
func (a *affected) on(column string) (_ ColumnRef, ok bool) {
	if a == nil {
		return ColumnRef{}, false
	}
	key := dialect.Fold(column)
	if _, ok := a.byColumn[key]; !ok && !a.listed[key] {
		key = AnyColumn
	}
	at, ok := a.byColumn[key]
	return at, ok
}

// whole is the effects on a model that only one side has.
func whole(s *Snapshot, m *Model, cause Cause) *affected {
	found := newAffected()
	found.add(Effect{ColumnRef: ColumnRef{Table: m.Name}, Causes: []Cause{cause}})
	for _, column := range s.results[m.index].Load().table.Columns {
		found.add(Effect{ColumnRef: ColumnRef{Table: m.Name, Column: column.Name}, Causes: []Cause{cause}})
	}
	return found
}

// pairing is a column, or the rows, of both versions of a model.
type pairing struct {
	name   string
	causes []Cause
	takes  []ColumnRef
}

func (x *impact) compare(m *Model) *affected {
	old := x.base.Model(m.Name)
	if old == nil {
		return whole(x.head, m, Added)
	}
	var upstream []Effect
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Upstream, old.Upstream)))) {
		if found := x.byModel[name]; found != nil {
			upstream = append(upstream, found.effects...)
		}
	}
	edited, rebound := !x.head.SameQuery(m, x.base, old), !x.readsAlike(m, old)
	restrategized := !reflect.DeepEqual(m.Def.Strategy, old.Def.Strategy)
	if !edited && !rebound && !restrategized && upstream == nil && reflect.DeepEqual(surrogateKeys(m), surrogateKeys(old)) {
		return nil
	}
	now, before := x.head.recipes(m), x.base.recipes(old)
	rows := pairing{causes: rowCauses(now, before), takes: slices.Concat(now.rows.from, before.rows.from)}
	if opaque := now.opaque || before.opaque; opaque || rows.causes != nil && !edited {
		// What it reads has gained or lost columns, or it cannot be said what it does with them.
		for _, e := range upstream {
			if opaque || slices.Contains(e.Causes, Added) || slices.Contains(e.Causes, Removed) {
				rows.takes = append(rows.takes, e.ColumnRef)
			}
		}
		if opaque && (edited || rebound || !reflect.DeepEqual(surrogateKeys(m), surrogateKeys(old))) {
			rows.causes = []Cause{Restructured}
		}
	}
	pairs := x.pairColumns(now, before, rows.causes == nil)
	if restrategized {
		rows.causes = append(rows.causes, Rematerialized)
	}
	return x.spread(m.Name, append([]pairing{rows}, pairs...), edited)
}

// readsAlike reports whether each read means the same table, with the same columns in the same order.
func (x *impact) readsAlike(m, old *Model) bool {
	return slices.EqualFunc(x.head.results[m.index].Load().inputs, x.base.results[old.index].Load().inputs, func(a, b input) bool {
		return a.model == b.model && a.name.key() == b.name.key() && strings.EqualFold(a.name.Catalog, b.name.Catalog) && a.schema.Equal(b.schema)
	})
}

func surrogateKeys(m *Model) any {
	if m.Def.Extras == nil || len(m.Def.Extras.SurrogateKeys) == 0 {
		return nil
	}
	return m.Def.Extras.SurrogateKeys
}

func rowCauses(now, before *recipes) (causes []Cause) {
	if now.opaque || before.opaque || now.rows.exact == before.rows.exact {
		return nil
	}
	for _, aspect := range check.Aspects {
		if now.aspects[aspect] != before.aspects[aspect] {
			causes = append(causes, Cause(aspect))
		}
	}
	if causes == nil {
		return []Cause{Restructured}
	}
	return causes
}

// pairColumns compares columns by name. Where the rows differ anyway, a column
// that has only moved among the query's CTEs and joins does not count as rewritten.
func (x *impact) pairColumns(now, before *recipes, sameRows bool) (pairs []pairing) {
	unpaired := map[string]recipe{}
	for _, old := range before.columns {
		unpaired[x.head.ColumnKey(old.Name)] = old
	}
	for _, column := range now.columns {
		old, paired := unpaired[x.head.ColumnKey(column.Name)]
		delete(unpaired, x.head.ColumnKey(column.Name))
		pair := pairing{name: column.Name, takes: slices.Concat(column.from, old.from)}
		switch {
		case !paired:
			pair.causes = []Cause{Added}
		case now.opaque || before.opaque:
		case column.loose != old.loose, sameRows && column.exact != old.exact:
			pair.causes = []Cause{Rewritten}
		}
		if column.Type != old.Type && column.Type != "" && old.Type != "" {
			pair.causes = append(pair.causes, Retyped)
		}
		pairs = append(pairs, pair)
	}
	for _, old := range before.columns {
		if _, gone := unpaired[x.head.ColumnKey(old.Name)]; gone {
			pairs = append(pairs, pairing{old.Name, []Cause{Removed}, old.from})
		}
	}
	return pairs
}

// spread finds what the effects upstream, and the model's own, reach.
func (x *impact) spread(model string, pairs []pairing, edited bool) *affected {
	found := newAffected()
	for _, pair := range pairs {
		found.listed[dialect.Fold(pair.name)] = true
	}
	reaching := func(pair pairing) (from []ColumnRef) {
		seen := map[ColumnRef]bool{{Table: model, Column: pair.name}: true}
		for _, taken := range pair.takes {
			source := x.byModel[taken.Table]
			if taken.Table == model {
				source = found
			}
			if at, ok := source.on(taken.Column); ok && !seen[at] {
				seen[at], from = true, append(from, at)
			}
		}
		return from
	}
	// A model's keys, and its reads of itself, take its own columns.
	marked := make([]bool, len(pairs))
	for grew := true; grew; {
		grew = false
		for i, pair := range pairs {
			if !marked[i] && (pair.causes != nil || reaching(pair) != nil) {
				marked[i], grew = true, true
				found.byColumn[dialect.Fold(pair.name)] = ColumnRef{Table: model, Column: pair.name}
			}
		}
	}
	for i, pair := range pairs {
		if !marked[i] {
			continue
		}
		e := Effect{ColumnRef{Table: model, Column: pair.name}, pair.causes, reaching(pair)}
		if !edited && e.From != nil {
			e.Causes = slices.DeleteFunc(e.Causes, func(c Cause) bool { return !slices.Contains([]Cause{Added, Removed, Retyped, Rematerialized}, c) })
		}
		found.add(e)
	}
	return found
}

// ColumnKey returns what a column's name has in common with all that name the same column.
func (s *Snapshot) ColumnKey(name string) string { return s.dialect.Key(name) }
