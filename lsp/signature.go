package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"rockygo/compiler"
	"rockygo/internal/text"
)

func signatureHelp(ctx context.Context, snap *snapshot, params *protocol.SignatureHelpParams) (*protocol.SignatureHelp, error) {
	m, offset, ok := snap.cursor(params.TextDocumentPositionParams)
	if !ok {
		return nil, nil
	}
	call, err := m.tree.compiled.CallAt(ctx, m.Model, offset)
	if call == nil || err != nil {
		return nil, err
	}
	can := orZero(orZero(orZero(snap.offered.TextDocument).SignatureHelp).SignatureInformation)
	help := &protocol.SignatureHelp{ActiveSignature: new(uint32(call.Active))}
	for i, signature := range call.Signatures {
		shown := protocol.SignatureInformation{
			Label: signature.Label, Documentation: documentation(signature.Doc, can.DocumentationFormat),
			Parameters: snap.parameters(signature, orZero(orZero(can.ParameterInformation).LabelOffsetSupport)),
		}
		active := protocol.NewNullable(uint32(call.Parameters[i]))
		if call.Parameters[i] < 0 {
			active = protocol.NewNullable(uint32(len(signature.Params))) // one past the last marks none
		}
		if orZero(can.ActiveParameterSupport) {
			shown.ActiveParameter = active
		}
		if help.Signatures = append(help.Signatures, shown); i == call.Active {
			help.ActiveParameter = active
		}
	}
	return help, nil
}

func (f features) parameters(signature compiler.Signature, byOffset bool) []protocol.ParameterInformation {
	label := &text.File{Text: signature.Label}
	list := make([]protocol.ParameterInformation, len(signature.Params))
	for i, span := range signature.Params {
		if list[i].Label = protocol.String(span.In(label.Text)); byOffset {
			list[i].Label = protocol.ParameterInformationLabelTuple{
				uint32(label.Position(span.Start, f.unit).Column), uint32(label.Position(span.End, f.unit).Column),
			}
		}
	}
	return list
}
