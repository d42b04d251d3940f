package workspace

import (
	"regexp"

	"rockygo/compiler"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// SourcePlace finds where the schema file or the seed script describes a source,
// or one of its columns. It is the zero Location for a table known from elsewhere.
func (w *Workspace) SourcePlace(overlay project.Overlay, source *compiler.SourceTable, column string) text.Location {
	table, name := regexp.QuoteMeta(source.Name.Table), regexp.QuoteMeta(column)
	var path, opening, member string
	switch source.Origin {
	case compiler.FromSchemaFile:
		path, opening, member = w.SchemaFile, `"(?:[^"]*\.)?`+regexp.QuoteMeta(source.Name.Schema)+`\.(`+table+`)"\s*:`, `"name"\s*:\s*"(`+name+`)"`
	case compiler.FromSeed:
		schema := `(?:"?` + regexp.QuoteMeta(source.Name.Schema) + `"?\.)?`
		path, opening, member = w.SeedScript, `\b(?:table|view|exists)\s+(?:\w+\.)??`+schema+`"?(`+table+`)\b`, `\b(`+name+`)\b`
	default:
		return text.Location{}
	}
	file, err := readText(overlay, path)
	if err != nil {
		return text.Location{}
	}
	at, found := firstGroup(opening, file.Text, 0)
	if !found {
		return text.Location{File: file}
	}
	if inside, found := firstGroup(member, file.Text, int(at.End)); found && column != "" {
		at = inside
	}
	return text.Location{File: file, Span: at}
}

func firstGroup(pattern, src string, from int) (_ text.Span, found bool) {
	compiled, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return text.Span{}, false // a name that is not UTF-8
	}
	match := compiled.FindStringSubmatchIndex(src[from:])
	if match == nil {
		return text.Span{}, false
	}
	return text.SpanOf(from+match[2], from+match[3]), true
}
