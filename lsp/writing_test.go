package lsp

import (
	"fmt"
	"strings"
)

func (m marker) document() object { return object{"textDocument": object{"uri": m.uri(m.file)}} }

// wrapped returns the marker's file with two texts put around each of some ranges.
func (m marker) wrapped(ranges []wireRange, around func(i int) (before, after string)) string {
	var edits []wireTextEdit
	for i, r := range ranges {
		before, after := around(i)
		edits = append(edits, wireTextEdit{wireRange{r.Start, r.Start}, before}, wireTextEdit{wireRange{r.End, r.End}, after})
	}
	return applyEdits(m, m.files[m.file], edits)
}

func (m marker) textIn(r wireRange) string {
	return strings.Split(m.wrapped([]wireRange{r}, func(int) (string, string) { return "\x00", "\x00" }), "\x00")[1]
}

// tokens returns the marker's file with each semantic token as «type text», where a * marks a declaration.
func (m marker) tokens(method string, params object) string {
	var tokens struct{ Data []int }
	m.ask(method, params, &tokens)
	var ranges []wireRange
	var at position
	for data := tokens.Data; len(data) > 0; data = data[5:] {
		if at.Character += data[1]; data[0] > 0 {
			at = position{at.Line + data[0], data[1]}
		}
		ranges = append(ranges, wireRange{at, position{at.Line, at.Character + data[2]}})
	}
	return m.wrapped(ranges, func(i int) (string, string) {
		return "«" + legend.TokenTypes[tokens.Data[5*i+3]] + "*"[:tokens.Data[5*i+4]] + " ", "»"
	})
}

type wireEntry struct {
	Name, Detail, ContainerName string
	Range, SelectionRange       wireRange
	Children                    []wireEntry
}

func (m marker) outline(symbols []wireEntry, indent string) (lines string) {
	for _, s := range symbols {
		if s.ContainerName != "" {
			s.Name = s.ContainerName + "." + s.Name
		}
		lines += indent + strings.Join(strings.Fields(fmt.Sprintf("%s %s «%s»", s.Name, s.Detail, m.textIn(s.SelectionRange))), " ") + "\n" + m.outline(s.Children, indent+"  ")
	}
	return lines
}

func init() {
	// format(golden, count) wants that text, by that many edits.
	verbs["format"] = func(m marker) {
		var edits []wireTextEdit
		m.ask("textDocument/formatting", m.document(), &edits)
		if m.wantTextEdits(0, edits); len(edits) != m.number(1) {
			m.Errorf("got the edits %v", edits)
		}
	}
	verbs["formatrange"] = func(m marker) {
		var edits []wireTextEdit
		m.ask("textDocument/rangeFormatting", m.params(0), &edits)
		m.wantTextEdits(1, edits)
	}
	verbs["hints"] = func(m marker) {
		var hints []struct {
			Position position
			Label    string
		}
		params := m.document()
		params["range"] = wireRange{End: position{Line: 1000}}
		m.ask("textDocument/inlayHint", params, &hints)
		var edits []wireTextEdit
		for _, hint := range hints {
			edits = append(edits, wireTextEdit{wireRange{hint.Position, hint.Position}, "«" + hint.Label + "»"})
		}
		m.wantTextEdits(0, edits)
	}
	verbs["tokens"] = func(m marker) { m.wantMatch(0, m.tokens("textDocument/semanticTokens/full", m.document())) }
	verbs["rangetokens"] = func(m marker) { m.wantMatch(1, m.tokens("textDocument/semanticTokens/range", m.params(0))) }
	verbs["outline"] = func(m marker) {
		var symbols []wireEntry
		m.ask("textDocument/documentSymbol", m.document(), &symbols)
		m.wantMatch(0, m.outline(symbols, ""))
	}
	// folds(range...) wants these lines, counted from 1, as in "2-4" or "1-2 comment".
	verbs["folds"] = func(m marker) {
		var folds []struct {
			StartLine, EndLine int
			Kind               string
		}
		m.ask("textDocument/foldingRange", m.document(), &folds)
		var got []string
		for _, fold := range folds {
			got = append(got, strings.TrimSpace(fmt.Sprintf("%d-%d %s", fold.StartLine+1, fold.EndLine+1, fold.Kind)))
		}
		m.wantList(0, got)
	}
	// selects(place, text...) wants the selection to grow by these steps, and then to the whole file.
	verbs["selects"] = func(m marker) {
		type selection struct {
			Range  wireRange
			Parent *selection
		}
		var chains []*selection
		params := m.document()
		params["positions"] = []position{m.place(0).Start}
		m.ask("textDocument/selectionRange", params, &chains)
		var got []string
		for at := chains[0]; at.Parent != nil; at = at.Parent {
			got = append(got, m.textIn(at.Range))
		}
		m.wantStart(1, got)
	}
}
