package lsp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rockygo/compiler"
)

// A client shows what it pulls beside what is pushed to it. That it can pull
// does not tell which files it will, so each is pushed until it has been pulled.

func (f features) pulls() bool {
	return orZero(f.offered.TextDocument).Diagnostic != nil && !f.extras.PushOnly
}

// pullsWorkspace leaves out Neovim. Once it may pull the workspace, a refresh
// pulls nothing else, and it drops the part of the answer that is about its open files.
func (f features) pullsWorkspace() bool { return f.pulls() && f.name != "Neovim" }

func announcePull(c *protocol.ServerCapabilities, f features) {
	if f.pulls() {
		c.DiagnosticProvider = &protocol.DiagnosticOptions{Identifier: new("rocky"), InterFileDependencies: true, WorkspaceDiagnostics: f.pullsWorkspace()}
	}
}

// notePull stops the pushing of what a request pulls.
func (s *server) notePull(req *jsonrpc2.Request) {
	switch e := &s.editor; {
	case req.Method() == protocol.MethodWorkspaceDiagnostic && e.pullsWorkspace() && !e.pullsAll:
		e.pullsAll = true
		s.queue.push(change{editor: new(*e)})
	case req.Method() == protocol.MethodTextDocumentDiagnostic && e.pulls():
		params, _ := decode[protocol.DocumentDiagnosticParams](req.Params()) // the handler reports the error
		if doc := e.document(orZero(params).TextDocument.URI); doc != nil && !doc.pulled {
			doc = new(*doc)
			doc.pulled = true
			s.edited(doc)
		}
	}
}

// report is a file's diagnostics, and a result id that only equal ones have.
func (s *snapshot) report(found []compiler.Diagnostic) protocol.FullDocumentDiagnosticReport {
	list := s.showAll(found)
	digest := sha256.Sum256(fmt.Appendf(nil, "%#v", list))
	return protocol.FullDocumentDiagnosticReport{Kind: "full", ResultID: new(fmt.Sprintf("%x", digest[:12])), Items: encodeAll(list)}
}

func unchanged(id string) protocol.UnchangedDocumentDiagnosticReport {
	return protocol.UnchangedDocumentDiagnosticReport{Kind: "unchanged", ResultID: id}
}

func documentDiagnostics(ctx context.Context, snap *snapshot, params *protocol.DocumentDiagnosticParams) (protocol.DocumentDiagnosticReport, error) {
	found, err := snap.diagnosticsIn(ctx, params.TextDocument.URI)
	if err != nil {
		return nil, err
	}
	full := snap.report(found)
	if *full.ResultID == orZero(params.PreviousResultID) {
		return &protocol.RelatedUnchangedDocumentDiagnosticReport{UnchangedDocumentDiagnosticReport: unchanged(*full.ResultID)}, nil
	}
	return &protocol.RelatedFullDocumentDiagnosticReport{FullDocumentDiagnosticReport: full}, nil
}

// diagnosticsIn returns the diagnostics of one file, open or not.
func (s *snapshot) diagnosticsIn(ctx context.Context, file uri.URI) (found []compiler.Diagnostic, _ error) {
	if models := s.modelsUsing(file); models != nil && !isTOML(file.Path()) {
		return diagnoser{s.client}.queryFile(ctx, models)
	}
	for _, v := range s.views {
		paths := v.spellings(file)
		if paths == nil {
			continue
		}
		all, err := diagnoser{s.client}.view(ctx, v)
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(all, func(d compiler.Diagnostic) bool { return !slices.Contains(paths, d.At.File.Path) })...)
	}
	return found, nil
}

// workspaceDiagnostics reports on the files that have diagnostics, and on those that the client has heard of.
func workspaceDiagnostics(ctx context.Context, snap *snapshot, params *protocol.WorkspaceDiagnosticParams) (*protocol.WorkspaceDiagnosticReport, error) {
	byFile, err := diagnoser{snap.client}.all(ctx, snap)
	if err != nil {
		return nil, err
	}
	known := map[uri.URI]string{}
	for _, previous := range params.PreviousResultIds {
		if known[previous.URI] = previous.Value; byFile[previous.URI] == nil {
			byFile[previous.URI] = nil
		}
	}
	answer := &protocol.WorkspaceDiagnosticReport{Items: []protocol.WorkspaceDocumentDiagnosticReport{}}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		if full := snap.report(byFile[file]); *full.ResultID == known[file] {
			answer.Items = append(answer.Items, &protocol.WorkspaceUnchangedDocumentDiagnosticReport{
				URI: file, Version: snap.version(file), UnchangedDocumentDiagnosticReport: unchanged(known[file]),
			})
		} else {
			answer.Items = append(answer.Items, &protocol.WorkspaceFullDocumentDiagnosticReport{
				URI: file, Version: snap.version(file), FullDocumentDiagnosticReport: full,
			})
		}
	}
	return answer, nil
}
