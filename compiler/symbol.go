package compiler

import (
	"context"
	"slices"

	"rockygo/compiler/internal/check"
	"rockygo/internal/text"
)

// SymbolKind says what a Symbol names.
type SymbolKind uint8

// The kinds of symbol.
const (
	ColumnSymbol SymbolKind = iota
	// RelationSymbol is a model, a source, a CTE, an alias or a *.
	RelationSymbol
)

// Symbol is what a name in a query means.
type Symbol struct {
	Kind SymbolKind
	Span text.Span
	Name string
	// Column is set for a ColumnSymbol.
	Column Column
	// Columns is set for a RelationSymbol whose columns are known.
	Columns []Column
	// Model or Source is the table that is named, or that the column is read from unchanged.
	Model  *Model
	Source *SourceTable
}

// SymbolAt returns the meaning of the name at a byte offset of a model's file,
// or just before it, or nil. It works on a query with syntax errors too.
func (s *Snapshot) SymbolAt(ctx context.Context, m *Model, offset uint32) (*Symbol, error) {
	if _, err := s.Check(ctx, m); err != nil {
		return nil, err
	}
	env, _ := s.environment(m)
	var found *check.Use
	env.Observe = func(use check.Use) {
		use.Span = m.unit.locate(use.Span).Span
		// A star's span holds the names of its EXCLUDE list, which are seen first.
		if use.Contains(offset) && (found == nil || !found.Contains(offset)) || found == nil && use.End == offset {
			found = &use
		}
	}
	check.Query(m.unit.tree, env)
	if found == nil {
		return nil, nil
	}
	symbol := &Symbol{Span: found.Span, Name: found.Name}
	if found.Column != nil {
		symbol.Column = publicColumn(*found.Column)
	} else {
		symbol.Kind, symbol.Columns = RelationSymbol, publicColumns(found.Schema)
	}
	if i := slices.Index(env.Inputs, found.Input); i >= 0 {
		if b := m.reads[i]; len(b.models) == 1 {
			symbol.Model = s.models[b.models[0]]
		} else if len(b.models) == 0 && b.source.first != nil {
			symbol.Source = &b.source.first.SourceTable
		}
	}
	return symbol, nil
}
