package dsl

import (
	"slices"

	"rockygo/internal/dialect"
)

// Want says what may be written at some place of a pipeline.
type Want uint8

// The things that may be wanted.
const (
	// WantNothing is a place for a new name, or none that a name can take.
	WantNothing Want = iota
	WantTable
	// WantValue is a place in an expression, and WantColumn one for a bare column.
	WantValue
	WantColumn
	// WantKey is a place for a column that the joined table shares with the first.
	WantKey
	// WantJoined is a place for a column of the joined table.
	WantJoined
)

// Probe tells what one name of a pipeline may be.
type Probe struct {
	Want Want
	// Qualifier and Lets are set for WantTable: the parts before the name, and the lets in scope.
	Qualifier, Lets []string
	// SQL has the steps before the name. It selects the names that they give, and last the name itself.
	SQL string
	// Grouped is true if only those selected names may be used.
	Grouped bool
	// First and Joined are the aliases of the first table, and of the one that the step joins.
	First, Joined string
}

// ProbeName looks for a word in the text from offset start on.
func ProbeName(source string, start uint32, d *dialect.Dialect, word string) (probe Probe) {
	p := &parser{scanner: scanner{source: source, offset: int(start), lowered: &Lowered{}}}
	m := p.model()
	for i, let := range append(slices.Clip(m.lets), binding{body: m.main}) {
		finder := prober{word: word, dialect: d, lets: m.lets[:i], probe: &probe}
		if finder.pipeline(let.body) {
			break
		}
	}
	return probe
}

type prober struct {
	word    string
	dialect *dialect.Dialect
	lets    []binding
	probe   *Probe
}

func (p prober) pipeline(line pipeline) (found bool) {
	if p.table(line.from) {
		return true
	}
	for i, s := range line.steps {
		if p.table(s.table) || p.step(pipeline{from: line.from, steps: slices.Clip(line.steps[:i])}, s) {
			return true
		}
	}
	return false
}

func (p prober) table(t table) (found bool) {
	if len(t.parts) == 0 || t.parts[len(t.parts)-1].text != p.word {
		return false
	}
	p.probe.Want = WantTable
	for _, part := range t.parts[:len(t.parts)-1] {
		p.probe.Qualifier = append(p.probe.Qualifier, part.text)
	}
	for _, let := range slices.Backward(p.lets) {
		p.probe.Lets = append(p.probe.Lets, let.name.text)
	}
	return true
}

// step looks into one step, which follows those of before.
func (p prober) step(before pipeline, s step) (found bool) {
	want := WantColumn
	if s.keyword.text == "join" {
		want, p.probe.Joined = WantJoined, s.table.alias.text
		before.steps = append(before.steps, step{keyword: s.keyword, joinKind: s.joinKind, table: s.table})
		if i := slices.IndexFunc(s.keys, func(key token) bool { return key.text == p.word }); i >= 0 {
			return p.look(WantKey, before, &expr{kind: column, name: s.keys[i]}, true)
		}
	}
	regroups := s.keyword.text == "group"
	for _, x := range s.columns {
		if p.look(want, before, x, want == WantJoined) {
			return true
		}
	}
	for i, f := range s.fields {
		earlier := before
		if !regroups {
			earlier.steps = append(earlier.steps, step{keyword: s.keyword, fields: s.fields[:i]})
		}
		if p.holds(f.x) {
			return p.look(WantValue, earlier, f.x, false)
		}
	}
	return s.x != nil && p.look(WantValue, before, s.x, false)
}

func (p prober) holds(x *expr) bool {
	return x.any(func(part *expr) bool { return part.name.text == p.word })
}

// look writes the SQL for the word, if it is in x. A grouped pipeline's rows can be seen where ungrouped is true.
func (p prober) look(want Want, before pipeline, x *expr, ungrouped bool) (found bool) {
	if !p.holds(x) {
		return false
	}
	b, name := build(before, p.dialect), &expr{kind: column, precedence: precAtom, name: token{text: p.word}}
	x.any(func(part *expr) bool {
		if part.name.text == p.word {
			name.qualifier = part.qualifier
		}
		ungrouped = ungrouped || want == WantValue && b.aggregates(part) && p.holds(part)
		return false
	})
	p.probe.Want, p.probe.First, p.probe.Grouped = want, before.from.alias.text, b.isGrouped && !ungrouped
	b.listed = append(p.names(b), &output{x: name})

	w := &writer{dialect: p.dialect, lowered: &Lowered{}}
	w.lets(p.lets)
	w.selectFrom(b)
	p.probe.SQL = w.sql.String()
	return true
}

// names returns what a block's steps have named, and the keys of its joins.
func (p prober) names(b *block) []*output {
	if p.probe.Grouped {
		return b.grouped.current()
	}
	list := b.derived.current()
	for _, join := range b.joins {
		for _, key := range join.keys {
			list = append(list, &output{x: &expr{kind: column, precedence: precAtom, name: key}})
		}
	}
	return list
}
