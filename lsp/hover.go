package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"rockygo/compiler"
	"rockygo/internal/project"
)

// maxHoverColumns keeps the hover of a very wide table quick to draw.
const maxHoverColumns = 200

func hover(ctx context.Context, snap *snapshot, params *protocol.HoverParams) (*protocol.Hover, error) {
	m, offset, ok := snap.cursor(params.TextDocumentPositionParams)
	if !ok {
		return nil, nil
	}
	symbol, err := m.tree.compiled.SymbolAt(ctx, m.Model, offset)
	if symbol == nil || err != nil {
		return nil, err
	}
	page := markup{markdown: snap.markdown}
	if symbol.Kind == compiler.ColumnSymbol {
		describeColumn(&page, symbol, m)
	} else {
		describeRelation(&page, symbol)
	}
	describeOrigin(&page, symbol, m.tree)
	return &protocol.Hover{Contents: page.content(), Range: new(snap.mapper(m.Def.File).rangeOf(symbol.Span))}, nil
}

func describeColumn(page *markup, symbol *compiler.Symbol, in openModel) {
	page.block(columnLines([]compiler.Column{symbol.Column}))
	documented := in.Def
	if symbol.Model != nil {
		documented = symbol.Model.Def
	}
	page.paragraph(columnDescription(documented, symbol.Column.Name))
}

func columnDescription(model *project.Model, column string) string {
	if description, exact := model.ColumnDocs[column]; exact {
		return description
	}
	for name, description := range model.ColumnDocs {
		if strings.EqualFold(name, column) {
			return description
		}
	}
	return ""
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
