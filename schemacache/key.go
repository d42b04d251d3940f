package schemacache

import "strings"

// formatKey spells a table's name as the schema file does: dotted, with SQL's
// double quotes around a part that would not otherwise read back.
func formatKey(t Table) string {
	parts := []string{t.Catalog, t.Schema, t.Name}
	if t.Catalog == "" {
		parts = parts[1:]
	}
	for i, part := range parts {
		if part == "" || strings.ContainsAny(part, `."`) || part != strings.TrimSpace(part) {
			parts[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
		}
	}
	return strings.Join(parts, ".")
}

// parseKey undoes formatKey. It forgives stray spaces around a part.
func parseKey(key string) (_ Table, ok bool) {
	var parts []string
	start, quoted := 0, false
	for i := 0; i <= len(key); i++ {
		switch {
		case i == len(key), key[i] == '.' && !quoted:
			part, ok := unquotePart(strings.TrimSpace(key[start:i]))
			if !ok {
				return Table{}, false
			}
			parts, start = append(parts, part), i+1
		case key[i] == '"':
			quoted = !quoted
		}
	}
	switch {
	case quoted:
	case len(parts) == 2:
		return Table{Schema: parts[0], Name: parts[1]}, true
	case len(parts) == 3:
		return Table{Catalog: parts[0], Schema: parts[1], Name: parts[2]}, true
	}
	return Table{}, false
}

func unquotePart(part string) (_ string, ok bool) {
	if len(part) >= 2 && part[0] == '"' && part[len(part)-1] == '"' {
		return strings.ReplaceAll(part[1:len(part)-1], `""`, `"`), true
	}
	return part, part != "" && !strings.Contains(part, `"`)
}
