package lsp

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

type wireCompletions struct {
	IsIncomplete bool
	Items        []struct {
		Label, Detail, SortText string
		TextEdit                wireTextEdit
	}
}

// shown gives each item as its label, with its detail where the expectation has that too.
func (list wireCompletions) shown(want []string) (labels []string) {
	for _, item := range list.Items {
		if detailed := item.Label + " " + item.Detail; slices.Contains(want, detailed) {
			item.Label = detailed
		}
		labels = append(labels, item.Label)
	}
	return labels
}

func (m marker) completions() (list wireCompletions) {
	m.ask("textDocument/completion", m.params(0), &list)
	for i := 1; i < len(list.Items); i++ {
		if list.Items[i-1].SortText >= list.Items[i].SortText {
			m.Errorf("an editor would reorder %s and %s", list.Items[i-1].Label, list.Items[i].Label)
		}
	}
	return list
}

// wantStart is wantList, where a last "..." stands for one or more others.
func (m marker) wantStart(i int, got []string) {
	want := m.texts(i)
	if last := len(want) - 1; last >= 0 && want[last] == "..." && len(got) > last {
		got = append(got[:last], "...")
	}
	m.wantList(i, got)
}

func init() {
	// complete(place, label...) wants just these, in order.
	verbs["complete"] = func(m marker) {
		m.wantStart(1, m.completions().shown(m.texts(1)))
	}
	// offers(place, label...) wants these among others, and none that follows a "!".
	verbs["offers"] = func(m marker) {
		got := m.completions().shown(m.texts(1))
		for _, label := range m.texts(1) {
			if name, unwanted := strings.CutPrefix(label, "!"); slices.Contains(got, name) == unwanted {
				m.Errorf("want %s, got %q", label, got)
			}
		}
	}
	// accept(place, label, text) wants the text in the file once that item is accepted.
	verbs["accept"] = func(m marker) {
		list := m.completions()
		if i := slices.Index(list.shown(nil), m.text(1)); i < 0 {
			m.Errorf("%s is not among %q", m.text(1), list.shown(nil))
		} else {
			m.wantMatch(2, applyEdits(m, m.files[m.file], []wireTextEdit{list.Items[i].TextEdit}))
		}
	}
	// signature(place, pattern) is put to the active signature, with its parameter in «», and then its description.
	verbs["signature"] = func(m marker) {
		var help *struct {
			ActiveSignature, ActiveParameter int
			Signatures                       []struct {
				Label, Documentation string
				Parameters           []struct{ Label [2]int }
			}
		}
		if m.ask("textDocument/signatureHelp", m.params(0), &help); help == nil {
			m.wantMatch(1, "none")
			return
		}
		active := help.Signatures[help.ActiveSignature]
		if label := []rune(active.Label); help.ActiveParameter < len(active.Parameters) {
			at := active.Parameters[help.ActiveParameter].Label
			active.Label = fmt.Sprintf("%s«%s»%s", string(label[:at[0]]), string(label[at[0]:at[1]]), string(label[at[1]:]))
		}
		m.wantMatch(1, active.Label+": "+active.Documentation)
	}
}

func TestALongListOfCompletionsKeepsTheBestMatches(t *testing.T) {
	d := newDisk(t, ferries)
	for i := range 150 {
		d.write(fmt.Sprintf("models/berth_%03d.sql", i), "select 1 as id")
	}
	e := startWith(d, object{"rootUri": d.uri("")})
	for typed, want := range map[string][]string{"": {"berth_000", "berth_099"}, "b149": {"berth_149", "berth_149"}, "t": {"takings", "berth_097"}} {
		d.write("models/reader.sql", "select * from "+typed)
		e.open("models/reader.sql")
		var list wireCompletions
		must(t, e.call("textDocument/completion", object{
			"textDocument": object{"uri": e.uri("models/reader.sql")}, "position": position{0, len("select * from " + typed)},
		}, &list))
		var models []string
		for _, item := range list.Items {
			if strings.HasSuffix(item.Detail, "."+item.Label) {
				models = append(models, item.Label)
			}
		}
		if len(models) == 0 || models[0] != want[0] || models[len(models)-1] != want[1] || !list.IsIncomplete {
			t.Errorf("after %q: got %q, incomplete %v; want from %s to %s", typed, models, list.IsIncomplete, want[0], want[1])
		}
	}
}

// BenchmarkCompletion times a request in a project of 10,000 models.
func BenchmarkCompletion(b *testing.B) {
	e := startLarge(b, "")
	for name, typed := range map[string]string{"table": "select * from m1", "member": "from trips t select t.", "expression": "from trips select r"} {
		e.set(takings, typed)
		e.pullAll()
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(b, e.call("textDocument/completion", e.about(takings, object{"position": position{0, len(typed)}}), nil))
			}
		})
	}
}
