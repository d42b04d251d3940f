package lsp

import (
	"fmt"
	"slices"
	"testing"
)

type wireSettings struct {
	IsIncomplete bool
	Items        []struct {
		Label, Detail, Documentation string
		TextEdit                     wireTextEdit
	}
}

func init() {
	// settings(place, label, ...) lists the completions in a TOML file.
	verbs["settings"] = func(m marker) {
		var list wireSettings
		m.ask("textDocument/completion", m.params(0), &list)
		var got []string
		for _, item := range list.Items {
			got = append(got, item.Label)
		}
		m.wantList(1, got)
	}
	// setting(place, label, pattern) is put to an item's new text, detail and documentation, joined by bars.
	verbs["setting"] = func(m marker) {
		var list wireSettings
		m.ask("textDocument/completion", m.params(0), &list)
		got := "no such item"
		for _, item := range list.Items {
			if item.Label == m.text(1) {
				got = item.TextEdit.NewText + "|" + item.Detail + "|" + item.Documentation
			}
		}
		m.wantMatch(2, got)
	}
}

func TestSettingsCompletionAmongVeryManyModels(t *testing.T) {
	d := newDisk(t, ferries)
	for i := range maxSettingItems {
		d.write(fmt.Sprintf("models/a%d.sql", i), "select 1 as n")
	}
	e := start(d)
	e.set("models/a0.toml", "depends_on = [\"trp\n[target]\n")
	var list wireSettings
	must(t, e.call("textDocument/completion", e.at("models/a0.toml", 0, 18), &list))
	if !list.IsIncomplete || len(list.Items) != 1 || list.Items[0].TextEdit.NewText != `trips"` {
		t.Errorf("got %+v", list)
	}

	// With no snippets, the cursor could not be put between quotes.
	must(t, e.call("textDocument/completion", e.at("models/a0.toml", 2, 0), &list))
	var inserted []string
	for _, item := range list.Items {
		inserted = append(inserted, item.TextEdit.NewText)
	}
	if !slices.Contains(inserted, "schema = ") {
		t.Errorf("got %q", inserted)
	}
}
