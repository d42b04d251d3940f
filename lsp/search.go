package lsp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"rockygo/compiler"
	"rockygo/internal/text"
)

// maxSymbols is more than a picker shows. Clients ask again as the query grows.
const maxSymbols = 100

// workspaceSymbols finds models and their columns by name. A query with a dot,
// such as ord.amt, is of a model and then one of its columns.
func workspaceSymbols(ctx context.Context, snap *snapshot, params *protocol.WorkspaceSymbolParams) ([]protocol.SymbolInformation, error) {
	search := symbolSearch{}
	search.table, search.name, search.qualified = strings.Cut(strings.ToLower(strings.TrimSpace(params.Query)), ".")
	if !search.qualified {
		search.table, search.name = "", search.table
	}
	for _, v := range snap.views {
		for _, t := range v.loaded() {
			if err := search.in(ctx, t.compiled); err != nil {
				return nil, err
			}
		}
	}
	search.trim()
	symbols := make([]protocol.SymbolInformation, len(search.hits))
	for i, h := range search.hits {
		symbols[i].Name, symbols[i].Kind, symbols[i].Location = h.name, protocol.SymbolKindClass, snap.location(h.at)
		if symbols[i].ContainerName = new(h.model.Def.Target.Schema); h.column > 0 {
			symbols[i].Kind, symbols[i].ContainerName = protocol.SymbolKindField, new(h.model.Name)
			if search.qualified { // clients filter again, by the name alone
				symbols[i].Name = h.model.Name + "." + h.name
			}
		}
	}
	return symbols, nil
}

type symbolSearch struct {
	table, name string // in lower case
	qualified   bool
	hits        []hit
}

type hit struct {
	cost   int
	column int // 1 for a column, which ranks after a model that fits as well
	name   string
	model  *compiler.Model
	at     text.Location
}

func (s *symbolSearch) in(ctx context.Context, compiled *compiler.Snapshot) error {
	wantsColumns := s.qualified || s.name != ""
	if wantsColumns {
		if _, err := compiled.Check(ctx); err != nil {
			return err
		}
	}
	for _, m := range compiled.Models() {
		if cost, ok := fuzzyCost(s.name, m.Name); ok && !s.qualified {
			s.add(hit{cost, 0, m.Name, m, queryStart(m)})
		}
		tableCost, ok := fuzzyCost(s.table, m.Name)
		if !ok || !wantsColumns {
			continue
		}
		columns, _, err := compiled.TableColumns(ctx, m)
		if err != nil {
			return err
		}
		for _, column := range columns {
			if cost, ok := fuzzyCost(s.name, column.Name); ok {
				s.add(hit{tableCost + cost, 1, column.Name, m, column.At})
			}
		}
	}
	return nil
}

func (s *symbolSearch) add(h hit) {
	if s.hits = append(s.hits, h); len(s.hits) == 4*maxSymbols {
		s.trim()
	}
}

// trim keeps the best hits, in order.
func (s *symbolSearch) trim() {
	slices.SortStableFunc(s.hits, func(a, b hit) int { return cmp.Or(a.cost-b.cost, a.column-b.column) })
	s.hits = s.hits[:min(len(s.hits), maxSymbols)]
}

// fuzzyCost reports whether a name has the characters of a lower-case query in
// order, and how poor a fit it is: the whole name is best, then its start, the
// start of a word, any other run, and last scattered characters.
func fuzzyCost(query, name string) (cost int, ok bool) {
	if query == "" {
		return 0, true
	}
	const rank = 1 << 10 // outweighs any difference in length
	name = strings.ToLower(name)
	surplus := min(len(name)-len(query), rank-1)
	switch at := strings.Index(name, query); {
	case at == 0:
		return surplus, true
	case at > 0 && strings.Contains(name, "_"+query):
		return rank + surplus, true
	case at > 0:
		return 2*rank + surplus, true
	}
	cost = 3*rank + surplus
	for _, r := range query {
		at := strings.IndexRune(name, r)
		if at < 0 {
			return 0, false
		}
		if at > 0 && name[at-1] != '_' {
			cost += rank
		}
		_, size := utf8.DecodeRuneInString(name[at:])
		name = name[at+size:]
	}
	return cost, true
}
