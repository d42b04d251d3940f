package cli

import (
	"strings"
	"testing"

	"rockygo/compiler"
	"rockygo/internal/text"
)

func rendered(colors palette, src string, span text.Span) string {
	var out strings.Builder
	writeDiagnostic(&out, colors, compiler.Diagnostic{
		Code: "E039", Message: "no such column", At: text.Location{File: &text.File{Path: "m.sql", Text: src}, Span: span},
	})
	return out.String()
}

func TestOnlyOurOwnEscapesReachTheTerminal(t *testing.T) {
	const src = "select '\x1b[2J', typo"
	span := text.SpanOf(len(src)-4, len(src))
	if plain := rendered(false, src, span); strings.Contains(plain, "\x1b") {
		t.Errorf("an escape got through: %q", plain)
	}
	if coloured := rendered(true, src, span); !strings.Contains(coloured, "\x1b[1;31m^^^^\x1b[0m") || strings.Contains(coloured, "\x1b[2J") {
		t.Errorf("got %q, want a red underline and no other escape", coloured)
	}
}

func TestALongLineIsCutAroundTheFault(t *testing.T) {
	side := strings.Repeat("é, ", 10_000)
	lines := strings.Split(rendered(false, side+"typo"+side, text.SpanOf(len(side), len(side)+4)), "\n")
	source, underline := []rune(lines[3]), strings.Index(lines[4], "^")
	if len(source) > 160 || string(source[underline:underline+4]) != "typo" {
		t.Errorf("got\n%s\n%s", lines[3], lines[4])
	}
}
