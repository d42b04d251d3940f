package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"rockygo/internal/text"
)

// snapshots hands a test the snapshot that its request would be answered from.
var snapshots = make(chan *snapshot)

// wholeFile lists the requests about a document that take no position.
var wholeFile = []string{"diagnostic", "documentSymbol", "formatting", "foldingRange", "semanticTokens/full"}

// TestEveryRequestAnswersAnywhere goes by the list of features, so it covers each new one.
func TestEveryRequestAnswersAnywhere(t *testing.T) {
	for name, model := range map[string]string{
		takings:                  "with é as (from trips)\r\nselect t.*, max(fare) m --🌊\nfrom é t join trips using (id) group by all",
		"models/a.rocky":         "let p = from trips\nfrom p\nderive { é: fare*2 }\ngroup id { m: max(é) }",
		"models/a.sql":           "---toml\nname='n'\n---\nselect @var(v,1)",
		"models/trips.toml":      "depends_on=[\"takings\"]\n[columns.id]",
		"models/x.contract.toml": "[[columns]]\nname='id'",
	} {
		e := start(newDisk(t, ferries+"-- models/x.sql --\nselect id from trips"))
		var prefixes []*snapshot
		for end := range model + " " {
			if !testing.Short() || end%8 == 0 {
				e.set(name, model[:end])
				prefixes = append(prefixes, e.snapshot())
			}
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, snap := range prefixes {
				askEverywhere(t, snap, snap.documents[0])
			}
		})
	}
}

func (e *editor) snapshot() *snapshot {
	taken := make(chan *snapshot, 1)
	go func() { taken <- <-snapshots }()
	must(e.t, e.call("test/snapshot", nil, nil))
	return <-taken
}

func init() {
	requests["test/snapshot"] = func(_ context.Context, snap *snapshot, _ []byte) (any, error) {
		snapshots <- snap
		return nil, nil
	}
}

func askEverywhere(t *testing.T, snap *snapshot, doc *document) {
	positions := snap.mapper(&text.File{Text: doc.text})
	for offset := range doc.text + " " {
		at := positions.position(uint32(offset))
		span := protocol.Range{Start: at, End: positions.position(uint32(offset + 3))}
		params, err := json.Marshal(object{
			"textDocument": object{"uri": doc.uri}, "position": at, "positions": []any{at}, "range": span,
			"context": object{"includeDeclaration": true}, "options": object{"tabSize": 4, "insertSpaces": true},
			"newName": "renamed", "query": "t", "column": "id", "item": object{"uri": doc.uri},
		})
		must(t, err)
		for _, f := range allFeatures {
			question, aboutDocument := strings.CutPrefix(f.method, "textDocument/")
			if f.method == protocol.MethodWorkspaceExecuteCommand || offset > 0 && (!aboutDocument || slices.Contains(wholeFile, question)) {
				continue
			}
			if err := answerOf(t.Context(), f, snap, params); err != nil {
				t.Fatalf("%s in %q: %v", f.method, doc.text[:offset]+"‸"+doc.text[offset:], err)
			}
		}
	}
}

func answerOf(ctx context.Context, f feature, snap *snapshot, params []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	result, err := f.handle(ctx, snap, params)
	if err == nil {
		_, err = protocol.Marshal(result)
	}
	mayRefuse := strings.Contains(strings.ToLower(f.method), "rename") || f.method == "rocky/compiledSql"
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok && mayRefuse && refusal.Code == jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed) {
		return nil
	}
	return err
}
