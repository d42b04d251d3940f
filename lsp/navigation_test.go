package lsp

import (
	"strings"
)

func init() {
	// hover(place, text...) shows each text.
	verbs["hover"] = func(m marker) {
		var got wireHover
		m.ask("textDocument/hover", m.params(0), &got)
		for i := 1; i < len(m.args); i++ {
			m.wantMatch(i, got.Contents.Value)
		}
	}
	// def(place, places...) leads to the places.
	verbs["def"] = func(m marker) {
		var got []wireLocation
		m.ask("textDocument/definition", m.params(0), &got)
		m.wantPlaces(1, got)
	}
	// refs(place, places...) finds the places, the declaration among them; uses leaves that out.
	for verb, declaration := range map[string]bool{"refs": true, "uses": false} {
		verbs[verb] = func(m marker) {
			params := m.params(0)
			params["context"] = object{"includeDeclaration": declaration}
			var got []wireLocation
			m.ask("textDocument/references", params, &got)
			m.wantPlaces(1, got)
		}
	}
	verbs["highlight"] = func(m marker) {
		var got []wireLocation
		m.ask("textDocument/documentHighlight", m.params(0), &got)
		for i := range got {
			got[i].URI = m.uri(m.place(0).file)
		}
		m.wantPlaces(1, got)
	}
	// rename(place, name, golden) makes the golden files.
	verbs["rename"] = func(m marker) {
		var word wireRange
		m.ask("textDocument/prepareRename", m.params(0), &word)
		if want := m.place(0).wireRange; word != want {
			m.Errorf("prepareRename gives %s, want %s", word, want)
		}
		var edit wireEdit
		m.ask("textDocument/rename", renameParams(m), &edit)
		m.wantEdit(2, edit)
	}
	// norename(place, name, reason) is refused.
	verbs["norename"] = func(m marker) {
		var edit wireEdit
		if err := m.call("textDocument/rename", renameParams(m), &edit); err == nil {
			m.Errorf("not refused: %v", m.edited(edit))
		} else {
			m.wantMatch(2, err.Error())
		}
	}
	// movefile(name, golden) prepares for this file to get that name.
	verbs["movefile"] = func(m marker) {
		to := m.file[:strings.LastIndexByte(m.file, '/')+1] + m.text(0)
		var edit wireEdit
		m.ask("workspace/willRenameFiles", object{"files": []object{{"oldUri": m.uri(m.file), "newUri": m.uri(to)}}}, &edit)
		m.wantEdit(1, edit)
	}
}

func renameParams(m marker) object {
	params := m.params(0)
	params["newName"] = m.text(1)
	return params
}
