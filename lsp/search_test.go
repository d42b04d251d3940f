package lsp

import (
	"fmt"
	"testing"
)

type wireSymbol struct {
	Name, ContainerName string
	Location            wireLocation
}

func init() {
	// search(query, container/name, ...) lists the workspace symbols, best first.
	verbs["search"] = func(m marker) {
		var symbols []wireSymbol
		m.ask("workspace/symbol", object{"query": m.text(0)}, &symbols)
		var got []string
		for _, symbol := range symbols {
			got = append(got, symbol.ContainerName+"/"+symbol.Name)
		}
		m.wantList(1, got)
	}
	// found(query, place) is where the best symbol is.
	verbs["found"] = func(m marker) {
		var symbols []wireSymbol
		m.ask("workspace/symbol", object{"query": m.text(0)}, &symbols)
		m.wantPlaces(1, []wireLocation{symbols[0].Location})
	}
	// readers and inputs (place, name, place of its read, ...) walk the call hierarchy.
	verbs["readers"] = func(m marker) { wantCalls(m, "callHierarchy/incomingCalls") }
	verbs["inputs"] = func(m marker) { wantCalls(m, "callHierarchy/outgoingCalls") }
}

func wantCalls(m marker, method string) {
	var items []object
	m.ask("textDocument/prepareCallHierarchy", m.params(0), &items)
	var calls []struct {
		From, To   struct{ Name string }
		FromRanges []wireRange
	}
	m.ask(method, object{"item": items[0]}, &calls)
	got, want := "", ""
	for _, call := range calls {
		for _, at := range call.FromRanges {
			got += fmt.Sprintln(call.From.Name+call.To.Name, at)
		}
	}
	for i := 1; i < len(m.args); i += 2 {
		want += fmt.Sprintln(m.text(i), m.place(i+1).wireRange)
	}
	wantEqual(m, got, want)
}

func TestSearchKeepsTheBestOfVeryMany(t *testing.T) {
	query := "select 0 as n"
	for i := range 1000 {
		query += fmt.Sprintf(", 1 as net_%d_fare", i)
	}
	e := start(newDisk(t, ferries))
	e.set("models/a_wide.sql", query)
	var symbols []wireSymbol
	must(t, e.call("workspace/symbol", object{"query": "fare"}, &symbols))
	if len(symbols) != maxSymbols || symbols[0].ContainerName != "trips" {
		t.Errorf("got %d symbols, the first %v", len(symbols), symbols[0])
	}
}
