package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rockygo/compiler"
	"rockygo/internal/text"
)

const (
	contractAction protocol.CodeActionKind = "source.contract"
	warmAction     protocol.CodeActionKind = "source.warmSchemaCache"
)

var (
	// contractCodes go when the contract is drafted again, and cacheCodes may when the cache is warmed.
	contractCodes = []compiler.Code{"E010", "E011", "E012", "E013", "E014", "E062", "E063", "W010"}
	cacheCodes    = []compiler.Code{"E041", "W041", "E045", "W045", "E059", "W002", "I002", "I003"}
)

func announceCodeActions(c *protocol.ServerCapabilities, f features) {
	c.CodeActionProvider = protocol.Boolean(true)
	if f.takesLiterals() {
		c.CodeActionProvider = &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{
			protocol.CodeActionKindQuickFix, protocol.CodeActionKindRefactorRewrite, contractAction, warmAction,
		}}
	}
}

func (f features) takesLiterals() bool {
	return orZero(orZero(f.offered.TextDocument).CodeAction).CodeActionLiteralSupport.CodeActionKind.ValueSet != nil
}

// action is a change to some files, or else the warming of the schema cache.
type action struct {
	title     string
	kind      protocol.CodeActionKind // unless it mends something
	mends     []compiler.Diagnostic
	preferred bool
	edits     []compiler.FileEdit
}

func codeActions(ctx context.Context, snap *snapshot, params *protocol.CodeActionParams) (offered []protocol.CommandOrCodeAction, _ error) {
	actions, err := snap.actionsAt(ctx, params.TextDocument.URI, params.Range)
	if err != nil {
		return nil, err
	}
	for _, a := range actions {
		if a.mends != nil {
			a.kind = protocol.CodeActionKindQuickFix
		}
		wanted := func(kind protocol.CodeActionKind) bool {
			return kind == "" || strings.HasPrefix(string(a.kind)+".", string(kind)+".")
		}
		if only := params.Context.Only; len(only) > 0 && !slices.ContainsFunc(only, wanted) {
			continue
		}
		// An action that the client could not carry out is not offered.
		if encoded, err := snap.encodeAction(a, params.TextDocument.URI); err == nil {
			offered = append(offered, encoded)
		}
	}
	return offered, nil
}

func (s *snapshot) actionsAt(ctx context.Context, file uri.URI, at protocol.Range) (actions []action, _ error) {
	doc, models := s.document(file), s.modelsUsing(file)
	if doc == nil || models == nil {
		return nil, nil
	}
	m, v := models[0], s.viewAround(file)
	path, span := v.spellings(file)[0], newMapper(&text.File{Text: doc.content()}, doc, s.unit).span(at)
	if !isTOML(path) {
		path = m.Def.File.Path // a link gives it several
	}
	fixes, err := m.tree.compiled.FixesIn(ctx, m.Model, path, span)
	if err != nil {
		return nil, err
	}
	found, err := m.tree.compiled.DiagnosticsIn(ctx, m.Model, path)
	if err != nil {
		return nil, err
	}
	// here picks the diagnostics of some codes that touch a span of the file.
	here := func(span text.Span, codes ...compiler.Code) (picked []compiler.Diagnostic) {
		for _, d := range found {
			if d.At.Start <= span.End && span.Start <= d.At.End && slices.Contains(codes, d.Code) {
				picked = append(picked, d)
			}
		}
		return picked
	}
	for _, fix := range fixes {
		actions = append(actions, action{fix.Title, protocol.CodeActionKindRefactorRewrite, here(fix.At, fix.Code), fix.Preferred, fix.Edits})
	}
	if title, edit, ok := redraftContract(ctx, m); ok {
		actions = append(actions, action{title: title, kind: contractAction, mends: here(span, contractCodes...), edits: []compiler.FileEdit{edit}})
	}
	if len(m.External) > 0 && v.discoverable() != nil && v.config.Cache.Schemas.Enabled {
		actions = append(actions, action{title: "Warm the schema cache (connects to the warehouse)", kind: warmAction, mends: here(span, cacheCodes...)})
	}
	return actions, ctx.Err()
}

// redraftContract offers nothing for a contract that is up to date, or that is being typed and does not load.
func redraftContract(ctx context.Context, m openModel) (title string, _ compiler.FileEdit, ok bool) {
	draft, err := m.tree.compiled.DraftContract(ctx, m.Model)
	if err != nil {
		return "", compiler.FileEdit{}, false
	}
	edit := compiler.FileEdit{Text: draft.Text}
	if old := m.Def.Contract; old != nil {
		edit.File = old.Where().File
		edit.Span, title = text.SpanOf(0, len(edit.File.Text)), "Update the contract of `"+m.Name+"`"
		if draft.Dropped != nil {
			title += ", dropping `" + strings.Join(draft.Dropped, "`, `") + "`"
		}
		return title, edit, old.Format() != draft.Text
	}
	path, err := m.tree.files.NewContractPath(m.Def)
	edit.File = &text.File{Path: path}
	return "Generate a contract for `" + m.Name + "`", edit, err == nil && m.Def.ContractPath == ""
}

// encodeAction gives a command to a client that knows no other form, if it can
// apply an edit that comes back. Nothing but a literal is of use to the rest.
func (s *snapshot) encodeAction(a action, file uri.URI) (_ protocol.CommandOrCodeAction, err error) {
	literal := &protocol.CodeAction{Title: a.title, Kind: &a.kind}
	if a.edits == nil {
		literal.Command, err = command(a.title, commandWarm, file)
	} else if literal.Edit, err = s.workspaceEdit(a.edits, nil); err == nil && !s.takesLiterals() && orZero(orZero(s.offered.Workspace).ApplyEdit) {
		literal.Command, err = command(a.title, commandApplyEdit, literal.Edit)
	}
	if literal.Command.Command != "" && !s.takesLiterals() {
		return &literal.Command, err
	}
	if a.mends != nil {
		literal.Diagnostics = encodeAll(s.showAll(a.mends))
	}
	if a.preferred {
		literal.IsPreferred = new(true)
	}
	return literal, err
}
