package lsp

import (
	"strings"

	"go.lsp.dev/protocol"
)

// markup builds text for the user as Markdown, or plain for a client without it.
type markup struct {
	markdown bool
	parts    []string
}

// paragraph adds prose, unless it is empty. Users write their descriptions in
// Markdown, so it is not escaped.
func (m *markup) paragraph(prose string) {
	if prose = strings.TrimSpace(prose); prose != "" {
		m.parts = append(m.parts, prose)
	}
}

// block adds lines of SQL.
func (m *markup) block(lines []string) {
	sql := strings.Join(lines, "\n")
	if m.markdown {
		fence := backticks(sql, 3)
		sql = fence + "sql\n" + sql + "\n" + fence
	}
	m.parts = append(m.parts, sql)
}

// code returns a name marked as such, for use in a paragraph.
func (m *markup) code(name string) string {
	if !m.markdown {
		return name
	}
	quote := backticks(name, 1)
	if len(quote) > 1 {
		name = " " + name + " "
	}
	return quote + name + quote
}

// backticks returns a run of at least n that content cannot close.
func backticks(content string, n int) string {
	run := strings.Repeat("`", n)
	for strings.Contains(content, run) {
		run += "`"
	}
	return run
}

func (m *markup) content() *protocol.MarkupContent {
	kind := protocol.MarkupKindPlainText
	if m.markdown {
		kind = protocol.MarkupKindMarkdown
	}
	return &protocol.MarkupContent{Kind: kind, Value: strings.Join(m.parts, "\n\n")}
}
