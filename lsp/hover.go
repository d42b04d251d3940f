package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"rockygo/compiler"
)

// maxHoverColumns keeps the hover of a very wide table quick to draw.
const maxHoverColumns = 200

func hover(ctx context.Context, snap *snapshot, params *protocol.HoverParams) (*protocol.Hover, error) {
	at, ok := snap.spotAt(params.TextDocumentPositionParams)
	if !ok {
		return nil, nil
	}
	symbol, file, err := at.tree.compiled.SymbolIn(ctx, at.path, at.offset)
	if err != nil {
		return nil, err
	} else if symbol == nil {
		return snap.hoverOnFunction(params.TextDocumentPositionParams), nil
	}
	page := markup{markdown: snap.markdown}
	if symbol.Kind == compiler.ColumnSymbol {
		describeColumn(&page, symbol)
	} else {
		describeRelation(&page, symbol)
	}
	describeOrigin(&page, symbol, at.tree)
	return &protocol.Hover{Contents: page.content(), Range: new(snap.mapper(file).rangeOf(symbol.Span))}, nil
}

// maxHoverSignatures is enough for all but the functions that list every pair of types.
const maxHoverSignatures = 12

func (s *snapshot) hoverOnFunction(position protocol.TextDocumentPositionParams) *protocol.Hover {
	m, offset, ok := s.cursor(position)
	if !ok {
		return nil
	}
	name, at := m.tree.compiled.FunctionAt(m.Model, offset)
	signatures := m.tree.compiled.Signatures(name)
	if signatures == nil {
		return nil
	}
	var lines, docs []string
	for _, signature := range signatures[:min(len(signatures), maxHoverSignatures)] {
		if lines = append(lines, signature.Label); !slices.Contains(docs, signature.Doc) {
			docs = append(docs, signature.Doc)
		}
	}
	if hidden := len(signatures) - len(lines); hidden > 0 {
		lines = append(lines, fmt.Sprintf("-- and %d more", hidden))
	}
	page := markup{markdown: s.markdown}
	page.block(lines)
	for _, doc := range docs {
		page.paragraph(doc)
	}
	return &protocol.Hover{Contents: page.content(), Range: new(s.mapper(m.Def.File).rangeOf(at))}
}

func describeColumn(page *markup, symbol *compiler.Symbol) {
	page.block(columnLines([]compiler.Column{symbol.Column}))
	page.paragraph(symbol.Description)
	if symbol.Classification != "" {
		page.paragraph("Classified as " + page.code(symbol.Classification) + ".")
	}
	// A source's own column is its own origin, which goes without saying.
	if len(symbol.Origins) > 0 && symbol.Source == nil {
		page.paragraph("Its values come from " + someOf(page, symbol.Origins, compiler.ColumnRef.String) + ".")
	}
}

// maxListed is how many names a sentence holds before it counts the rest.
const maxListed = 6

func someOf[T any](page *markup, list []T, name func(T) string) string {
	var names []string
	for _, item := range list[:min(len(list), maxListed)] {
		names = append(names, page.code(name(item)))
	}
	if len(list) > maxListed {
		names = append(names, fmt.Sprintf("%d more", len(list)-maxListed))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}

func describeRelation(page *markup, symbol *compiler.Symbol) {
	if symbol.Columns == nil {
		page.paragraph(page.code(symbol.Name) + ": its columns are not known.")
		return
	}
	page.paragraph(page.code(symbol.Name) + ": " + counted(len(symbol.Columns), "column"))
	shown := symbol.Columns[:min(len(symbol.Columns), maxHoverColumns)]
	lines := columnLines(shown)
	if hidden := len(symbol.Columns) - len(shown); hidden > 0 {
		lines = append(lines, fmt.Sprintf("-- and %d more", hidden))
	}
	page.block(lines)
	if symbol.Model != nil {
		page.paragraph(symbol.Model.Def.Intent)
	}
}

// columnLines aligns the types of columns.
func columnLines(columns []compiler.Column) []string {
	width := 0
	for _, column := range columns {
		width = max(width, utf8.RuneCountInString(column.Name))
	}
	lines := make([]string, len(columns))
	for i, column := range columns {
		lines[i] = fmt.Sprintf("%-*s %s", width, column.Name, typeAndNullability(column))
	}
	return lines
}

func typeAndNullability(column compiler.Column) string {
	switch {
	case column.Type == "" && column.Nullable:
		return "-- unknown type, nullable"
	case column.Type == "":
		return "-- unknown type, not null"
	case column.Nullable:
		return column.Type + " -- nullable"
	}
	return column.Type + " NOT NULL"
}

func describeOrigin(page *markup, symbol *compiler.Symbol, t *tree) {
	switch model, source := symbol.Model, symbol.Source; {
	case model != nil:
		page.paragraph(fmt.Sprintf("From the model %s, built as %s (%s).",
			page.code(model.Name), page.code(model.Def.Target.String()), page.code(model.Def.Strategy.Type)))
		if readers := t.compiled.Readers(model); readers != nil && symbol.Kind == compiler.RelationSymbol {
			page.paragraph("Read by " + someOf(page, readers, func(m *compiler.Model) string { return m.Name }) + ".")
		}
	case source != nil:
		page.paragraph(fmt.Sprintf("From the source %s, %s.", page.code(source.Name.String()), provenance(page, source, t)))
	}
}

func provenance(page *markup, source *compiler.SourceTable, t *tree) string {
	switch {
	case source.Origin == compiler.FromSchemaFile:
		return "as listed in " + page.code(filepath.Base(t.files.SchemaFile))
	case source.Origin == compiler.FromSeed:
		script := t.files.SeedScript
		return "as created by " + page.code(filepath.Base(filepath.Dir(script))+"/"+filepath.Base(script))
	case source.Expired:
		return fmt.Sprintf("cached %s. That entry has expired; refresh it with %s",
			age(time.Since(source.CachedAt)), page.code("rocky discover --with-schemas"))
	}
	return "cached " + age(time.Since(source.CachedAt))
}

func age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return counted(int(d/time.Minute), "minute") + " ago"
	case d < 2*day:
		return counted(int(d/time.Hour), "hour") + " ago"
	}
	return counted(int(d/day), "day") + " ago"
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
