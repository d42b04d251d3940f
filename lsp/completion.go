package lsp

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"rockygo/compiler"
)

var completionKinds = map[compiler.CompletionKind]protocol.CompletionItemKind{
	compiler.ColumnCompletion:    protocol.CompletionItemKindField,
	compiler.ConditionCompletion: protocol.CompletionItemKindSnippet,
	compiler.AliasCompletion:     protocol.CompletionItemKindVariable,
	compiler.CTECompletion:       protocol.CompletionItemKindStruct,
	compiler.ModelCompletion:     protocol.CompletionItemKindClass,
	compiler.SourceCompletion:    protocol.CompletionItemKindInterface,
	compiler.SchemaCompletion:    protocol.CompletionItemKindModule,
	compiler.FunctionCompletion:  protocol.CompletionItemKindFunction,
	compiler.TypeCompletion:      protocol.CompletionItemKindTypeParameter,
	compiler.KeywordCompletion:   protocol.CompletionItemKindKeyword,
	compiler.VariableCompletion:  protocol.CompletionItemKindConstant,
}

// completionTriggers open the list by themselves. The last two do so in settings alone.
var completionTriggers = []string{".", "@", ":", `"`, "[", "="}

func completion(ctx context.Context, snap *snapshot, params *protocol.CompletionParams) (*protocol.CompletionList, error) {
	if list, ok, err := completeSettings(ctx, snap, params); ok {
		return list, err
	}
	list := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	m, offset, ok := snap.cursor(params.TextDocumentPositionParams)
	if !ok {
		return list, nil
	}
	trigger, before := orZero(params.Context.TriggerCharacter), m.Def.File.Text[:offset]
	if trigger == "[" || trigger == "=" || trigger == ":" && !strings.HasSuffix(before, "::") {
		return list, nil
	}
	found, err := m.tree.compiled.Complete(ctx, m.Model, offset)
	if err != nil || trigger == `"` && found.Typed.End-found.Typed.Start > 1 { // that quote ended a name
		return list, err
	}
	mapper := snap.mapper(m.Def.File)
	typed, word := mapper.rangeOf(found.Typed), mapper.rangeOf(found.Word)
	can := orZero(orZero(orZero(snap.offered.TextDocument).Completion).CompletionItem)
	for i, offered := range found.Items {
		item := completionItem(offered, can)
		item.SortText = protocol.NewOptional(fmt.Sprintf("%04d", i))
		switch {
		case offered.Filter[0] == '"' || offered.Filter[0] == '`': // the closing quote is replaced too
			item.TextEdit = &protocol.TextEdit{Range: word, NewText: offered.Text}
		case typed != word && orZero(can.InsertReplaceSupport):
			item.TextEdit = &protocol.InsertReplaceEdit{Insert: typed, Replace: word, NewText: offered.Text}
		default:
			item.TextEdit = &protocol.TextEdit{Range: typed, NewText: offered.Text}
		}
		list.Items = append(list.Items, item)
	}
	list.IsIncomplete = found.Incomplete
	return list, nil
}

func completionItem(offered compiler.Completion, can protocol.ClientCompletionItemOptions) protocol.CompletionItem {
	item := protocol.CompletionItem{Label: offered.Label, Kind: completionKinds[offered.Kind]}
	if offered.Filter != offered.Label {
		item.FilterText = protocol.NewOptional(offered.Filter)
	}
	if offered.Detail != "" {
		item.Detail = protocol.NewOptional(offered.Detail)
	}
	if offered.Origin != "" && orZero(can.LabelDetailsSupport) {
		item.LabelDetails = &protocol.CompletionItemLabelDetails{Detail: new(" " + offered.Detail), Description: &offered.Origin}
	}
	item.Documentation = documentation(offered.Doc, can.DocumentationFormat)
	return item
}

// documentation gives Markdown as such to a client that prefers it.
func documentation(doc string, formats []protocol.MarkupKind) protocol.InlayHintTooltip {
	switch {
	case doc == "":
		return nil
	case len(formats) > 0 && formats[0] == protocol.MarkupKindMarkdown:
		return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: doc}
	}
	return protocol.String(doc)
}
