package workspace

import (
	"regexp"

	"rockygo/compiler"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// SourcePlace finds where the schema file, or else the seed script, describes a source or
// one of its columns, also if the cache outranks them. It is the zero Location if neither does.
func (w *Workspace) SourcePlace(overlay project.Overlay, source *compiler.SourceTable, column string) text.Location {
	schema, table, name := regexp.QuoteMeta(source.Name.Schema), regexp.QuoteMeta(source.Name.Table), regexp.QuoteMeta(column)
	for _, place := range []struct {
		origin                compiler.Origin
		path, opening, member string
	}{
		{compiler.FromSchemaFile, w.SchemaFile, `"(?:[^"]*\.)?` + schema + `\.(` + table + `)"\s*:`, `"name"\s*:\s*"(` + name + `)"`},
		{compiler.FromSeed, w.SeedScript, `\b(?:table|view|exists)\s+(?:\w+\.)??(?:"?` + schema + `"?\.)?"?(` + table + `)\b`, `\b(` + name + `)\b`},
	} {
		file, err := readText(overlay, place.path)
		if err != nil {
			continue
		}
		at, found := firstGroup(place.opening, file.Text, 0)
		if !found && source.Origin != place.origin {
			continue
		}
		if inside, has := firstGroup(place.member, file.Text, int(at.End)); found && has && column != "" {
			at = inside
		}
		return text.Location{File: file, Span: at}
	}
	return text.Location{}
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
