package compiler

import (
	"slices"
	"strings"

	"rockygo/internal/dialect"
)

// The most completions of one kind. Columns are what a user came for, so nearly any table's all fit.
const (
	maxColumnCompletions = 2000
	maxOtherCompletions  = 100
)

// match says how well a name fits what was typed.
type match uint8

const (
	matchesStart match = iota
	matchesInside
	matchesLetters
	matchesNot
)

// shortlist gathers completions, and keeps their kinds in the order in which they
// came. A kind that has too many keeps those that best match what was typed.
type shortlist struct {
	prefix string // folded
	groups []*group
}

type group struct {
	kind    CompletionKind
	items   []Completion
	matches []match
	counts  [matchesNot + 1]int
	labels  map[string]bool
	// overflows is true once one has been turned away.
	overflows bool
}

func (g *group) limit() int {
	if g.kind == ColumnCompletion {
		return maxColumnCompletions
	}
	return maxOtherCompletions
}

func (l *shortlist) group(kind CompletionKind) *group {
	if i := slices.IndexFunc(l.groups, func(g *group) bool { return g.kind == kind }); i >= 0 {
		return l.groups[i]
	}
	l.groups = append(l.groups, &group{kind: kind, labels: map[string]bool{}})
	return l.groups[len(l.groups)-1]
}

func (l *shortlist) match(name string) match {
	name = dialect.Fold(name)
	switch at := strings.Index(name, l.prefix); {
	case at == 0:
		return matchesStart
	case at > 0:
		return matchesInside
	}
	for _, letter := range l.prefix {
		_, rest, found := strings.Cut(name, string(letter))
		if name = rest; !found {
			return matchesNot
		}
	}
	return matchesLetters
}

// mayTake reports whether there is room for a name, so that a caller with thousands need not describe each.
func (l *shortlist) mayTake(kind CompletionKind, name string) bool {
	g, asGood := l.group(kind), 0
	for _, count := range g.counts[:l.match(name)+1] {
		asGood += count
	}
	g.overflows = g.overflows || asGood >= g.limit()
	return asGood < g.limit()
}

// add takes an item, unless its label is taken. quote is what the typed text starts with.
func (l *shortlist) add(item Completion, quote string) {
	if g := l.group(item.Kind); !g.labels[item.Label] && l.mayTake(item.Kind, item.Filter) {
		fits := l.match(item.Filter)
		item.Filter = quote + item.Filter + quote
		g.items, g.matches, g.labels[item.Label] = append(g.items, item), append(g.matches, fits), true
		g.counts[fits]++
	}
}

// best returns the items. A short list is whole and in its own order, for the editor to filter.
func (l *shortlist) best() (items []Completion, incomplete bool) {
	for _, g := range l.groups {
		if !g.overflows && len(g.items) <= g.limit() {
			items = append(items, g.items...)
			continue
		}
		incomplete = true
		end := len(items) + g.limit()
		for fits := range matchesNot {
			for i, item := range g.items {
				if g.matches[i] == fits && len(items) < end {
					items = append(items, item)
				}
			}
		}
	}
	return items, incomplete
}
