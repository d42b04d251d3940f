package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"
)

// maxHintLength keeps a struct's type from pushing its line off the screen. The tooltip has all of it.
const maxHintLength = 32

func inlayHints(ctx context.Context, snap *snapshot, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	m, wanted, ok := snap.part(params.TextDocument, &params.Range)
	if !ok {
		return nil, nil
	}
	found, err := m.tree.compiled.TypeHints(ctx, m.Model)
	hints, cursor := []protocol.InlayHint{}, forward{mapper: snap.mapper(m.Def.File)}
	for _, typed := range found {
		if typed.Offset < wanted.Start || typed.Offset > wanted.End {
			continue
		}
		lead := ": "
		if strings.HasPrefix(m.Def.File.Text[typed.Offset:], ":") {
			lead = " " // a field of a pipeline has its own colon
		}
		hint := protocol.InlayHint{Position: cursor.to(typed.Offset), Label: protocol.String(lead + typed.Type), Kind: protocol.InlayHintKindType}
		if letters := []rune(typed.Type); len(letters) > maxHintLength {
			hint.Label, hint.Tooltip = protocol.String(lead+string(letters[:maxHintLength-1])+"…"), protocol.String(typed.Type)
		}
		hints = append(hints, hint)
	}
	return hints, err
}
