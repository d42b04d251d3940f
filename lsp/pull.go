package lsp

import (
	"context"

	"go.lsp.dev/protocol"
)

func workspaceDiagnostics(ctx context.Context, snap *snapshot, _ *protocol.WorkspaceDiagnosticParams) (*protocol.WorkspaceDiagnosticReport, error) {
	byFile, err := diagnoser{snap.client}.all(ctx, snap)
	if err != nil {
		return nil, err
	}
	report := &protocol.WorkspaceDiagnosticReport{Items: []protocol.WorkspaceDocumentDiagnosticReport{}}
	for file, found := range byFile {
		full := protocol.FullDocumentDiagnosticReport{Kind: "full"}
		for _, d := range snap.showAll(found) {
			full.Items = append(full.Items, d.encode())
		}
		report.Items = append(report.Items, &protocol.WorkspaceFullDocumentDiagnosticReport{URI: file, FullDocumentDiagnosticReport: full})
	}
	return report, nil
}
