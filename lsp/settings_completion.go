package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"rockygo/compiler"
	"rockygo/internal/project"
	"rockygo/internal/text"
	"rockygo/internal/workspace"
)

// maxSettingItems keeps the names of a very large project quick to send.
const maxSettingItems = 300

// completeSettings answers in a project's TOML files and in front matter, and is not ok elsewhere.
func completeSettings(ctx context.Context, snap *snapshot, params *protocol.CompletionParams) (_ *protocol.CompletionList, ok bool, _ error) {
	doc, v := snap.document(params.TextDocument.URI), snap.viewAround(params.TextDocument.URI)
	if doc == nil || v == nil {
		return nil, false, nil
	}
	positions := newMapper(&text.File{Text: doc.content()}, doc, snap.unit)
	offset, source := positions.offset(params.Position), nameSource{view: v, models: snap.modelsUsing(doc.uri)}
	kind, span, ok := source.settingsAt(v.spellings(doc.uri)[0], doc.content(), offset)
	if !ok {
		return nil, false, nil
	}
	suggestions := project.Suggest(kind, doc.content(), span, offset, func(kind, beside string) []project.Name {
		return source.names(ctx, kind, beside)
	})
	list := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	if len(suggestions) > maxSettingItems {
		suggestions, list.IsIncomplete = bestFits(suggestions, doc.content()[suggestions[0].Span.Start:offset]), true
	}
	for i, s := range suggestions {
		list.Items = append(list.Items, snap.settingItem(s, positions, i))
	}
	return list, true, ctx.Err()
}

func bestFits(suggestions []project.Suggestion, typed string) []project.Suggestion {
	costs := map[string]int{}
	suggestions = slices.DeleteFunc(suggestions, func(s project.Suggestion) bool {
		cost, fits := fuzzyCost(strings.ToLower(typed), s.Label)
		costs[s.Label] = cost
		return !fits
	})
	slices.SortStableFunc(suggestions, func(a, b project.Suggestion) int { return costs[a.Label] - costs[b.Label] })
	return suggestions[:min(len(suggestions), maxSettingItems)]
}

var snippetEscapes = strings.NewReplacer(`\`, `\\`, "$", `\$`, "}", `\}`)

func (s *snapshot) settingItem(suggestion project.Suggestion, positions mapper, rank int) protocol.CompletionItem {
	edit := &protocol.TextEdit{Range: positions.rangeOf(suggestion.Span), NewText: suggestion.Before + suggestion.After}
	item := protocol.CompletionItem{
		Label: suggestion.Label, Kind: protocol.CompletionItemKindEnumMember, TextEdit: edit,
		SortText: protocol.NewOptional(fmt.Sprintf("%04d", rank)),
	}
	switch {
	case suggestion.Names == project.NamesColumn:
		item.Kind = protocol.CompletionItemKindField
	case suggestion.Names == project.NamesModel:
		item.Kind = protocol.CompletionItemKindClass
	case suggestion.IsKey:
		item.Kind = protocol.CompletionItemKindProperty
	}
	if suggestion.Detail != "" {
		item.Detail = protocol.NewOptional(suggestion.Detail)
	}
	if suggestion.Doc != "" {
		item.Documentation = protocol.String(suggestion.Doc)
	}
	if orZero(orZero(orZero(orZero(s.offered.TextDocument).Completion).CompletionItem).SnippetSupport) && suggestion.After != "" {
		item.InsertTextFormat = protocol.InsertTextFormatSnippet
		edit.NewText = snippetEscapes.Replace(suggestion.Before) + "$0" + snippetEscapes.Replace(suggestion.After)
	} else if suggestion.IsKey && suggestion.After != "" {
		edit.NewText = suggestion.Before[:len(suggestion.Before)-1] // the cursor could not be put inside the pair
	}
	return item
}

// nameSource knows what the settings in one file can name.
type nameSource struct {
	view   *view
	models []openModel // that the file is about
}

// settingsAt finds the settings that an offset is in. Other tools' TOML files hold none.
func (n nameSource) settingsAt(path, content string, offset uint32) (_ project.FileKind, _ text.Span, ok bool) {
	if !isTOML(path) {
		span, found := project.FrontMatter(content)
		// A closed block ends where the line that closes it begins.
		inside := span.Contains(offset) || offset == span.End && int(offset) == len(content)
		return project.SidecarSettings, span, found && inside && n.models != nil && n.models[0].Def.Language == project.SQL
	}
	kind, whole := project.KindOf(path), text.SpanOf(0, len(content))
	if n.models != nil && n.models[0].Def.ContractPath != path && filepath.Base(path) != project.ConfigName {
		return project.SidecarSettings, whole, true
	}
	amongModels := slices.ContainsFunc(n.view.modelsDirs(), func(dir string) bool { return workspace.Contains(dir, path) })
	return kind, whole, amongModels || kind == project.ConfigSettings || kind == project.ContractSettings
}

func (n nameSource) names(ctx context.Context, kind, beside string) (names []project.Name) {
	config := n.view.config
	switch {
	case kind == project.NamesModel:
		return n.modelNames()
	case kind == project.NamesAdapter && config != nil:
		for _, a := range config.Adapters {
			names = append(names, project.Name{Name: a.Name, Detail: a.Type})
		}
	case kind == project.NamesPipeline && config != nil:
		for _, p := range config.Pipelines {
			names = append(names, project.Name{Name: p.Name, Detail: p.Type})
		}
	case kind == project.NamesColumn:
		return n.columnNames(ctx)
	case kind == project.NamesType:
		for _, column := range n.columnNames(ctx) {
			if strings.EqualFold(column.Name, beside) && column.Detail != "" {
				names = append(names, project.Name{Name: column.Detail, Detail: "the type of " + column.Name})
			}
		}
		return append(names, plainNames(compiler.PortableTypes())...)
	case n.models != nil:
		groups, tests := n.models[0].tree.files.SharedNames(n.models[0].Def)
		return plainNames(map[string][]string{project.NamesGroup: groups, project.NamesTest: tests}[kind])
	}
	return names
}

func plainNames(words []string) (names []project.Name) {
	for _, word := range words {
		names = append(names, project.Name{Name: word})
	}
	return names
}

// modelNames lists the other models of the file's own graph, or else all.
func (n nameSource) modelNames() (names []project.Name) {
	for _, t := range n.view.loaded() {
		for _, m := range t.compiled.Models() {
			if n.models == nil || n.models[0].tree == t && n.models[0].Model != m {
				names = append(names, project.Name{Name: m.Name, Detail: m.Def.Strategy.Type})
			}
		}
	}
	return names
}

func (n nameSource) columnNames(ctx context.Context) (names []project.Name) {
	if n.models == nil {
		return nil
	}
	columns, _, _ := n.models[0].tree.compiled.TableColumns(ctx, n.models[0].Model) // the caller reports a cancellation
	for _, column := range columns {
		names = append(names, project.Name{Name: column.Name, Detail: column.Type})
	}
	return names
}
