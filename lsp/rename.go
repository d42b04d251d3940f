package lsp

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rockygo/compiler"
)

func announceRename(c *protocol.ServerCapabilities, f features) {
	c.RenameProvider = protocol.Boolean(true)
	if orZero(orZero(orZero(f.offered.TextDocument).Rename).PrepareSupport) {
		c.RenameProvider = &protocol.RenameOptions{PrepareProvider: new(true)}
	}
}

// refused gives a refusal the code that makes a client show its reason.
func refused(err error) error {
	if refusal, ok := errors.AsType[compiler.Refusal](err); ok {
		return requestFailed(refusal.Error())
	}
	return err
}

const notInProject = compiler.Refusal("this file is not part of a model")

func prepareRename(ctx context.Context, snap *snapshot, params *protocol.PrepareRenameParams) (*protocol.Range, error) {
	at, ok := snap.spotAt(params.TextDocumentPositionParams)
	if !ok {
		return nil, nil
	}
	name, err := at.tree.compiled.RenamableAt(ctx, at.path, at.offset)
	if err != nil {
		return nil, refused(err)
	}
	return new(snap.location(name).Range), nil
}

func rename(ctx context.Context, snap *snapshot, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	at, ok := snap.spotAt(params.TextDocumentPositionParams)
	if !ok {
		return nil, refused(notInProject)
	}
	// The editor offers the name as it is written, which may be in quotes.
	name := strings.Trim(params.NewName, "\"` ")
	renaming, err := at.tree.compiled.RenameAt(ctx, at.path, at.offset, name, reloader(at.view, at.tree))
	if err != nil {
		return nil, refused(err)
	}
	edit, err := snap.renamingEdit(renaming)
	if err != nil {
		return nil, refused(compiler.Refusal(err.Error()))
	}
	return edit, nil
}

func (s *snapshot) renamingEdit(renaming *compiler.Renaming) (*protocol.WorkspaceEdit, error) {
	moves := make([]move, len(renaming.Moves))
	for i, m := range renaming.Moves {
		moves[i] = move{m.From, m.To}
	}
	return s.workspaceEdit(renaming.Edits, moves)
}

// reloader reads a tree again with some texts in place of its files'.
func reloader(v *view, t *tree) compiler.Reloader {
	return func(texts map[string]string) (compiler.Inputs, error) {
		overlay := v.overlay()
		maps.Copy(overlay, texts)
		files, err := t.files.ReloadModels(overlay, slices.Collect(maps.Keys(texts))...)
		if err != nil {
			return compiler.Inputs{}, err
		}
		return files.Inputs(), nil
	}
}

func announceFileRenames(c *protocol.ServerCapabilities, _ features) {
	queries := []protocol.FileOperationFilter{{Scheme: new("file"), Pattern: protocol.FileOperationPattern{Glob: "**/*.{sql,rocky}"}}}
	c.Workspace.FileOperations = &protocol.FileOperationOptions{WillRename: protocol.FileOperationRegistrationOptions{Filters: queries}}
}

// willRenameFiles follows the renaming of one model's query file within its directory.
func willRenameFiles(ctx context.Context, snap *snapshot, params *protocol.RenameFilesParams) (*protocol.WorkspaceEdit, error) {
	if len(params.Files) != 1 {
		return nil, nil
	}
	from, to := pathOf(uri.URI(params.Files[0].OldURI)), pathOf(uri.URI(params.Files[0].NewURI))
	if from == "" || filepath.Dir(from) != filepath.Dir(to) || filepath.Ext(from) != filepath.Ext(to) {
		return nil, nil
	}
	for _, v := range snap.views {
		for _, path := range v.layout.spell(realPlace(from)) {
			for _, t := range v.loaded() {
				if m := t.compiled.ModelAt(path); m != nil && !m.Def.Sets("name") {
					return snap.followRename(ctx, spot{view: v, tree: t, path: path}, strings.TrimSuffix(filepath.Base(to), filepath.Ext(to)))
				}
			}
		}
	}
	return nil, nil
}

func (s *snapshot) followRename(ctx context.Context, at spot, name string) (*protocol.WorkspaceEdit, error) {
	renaming, err := at.tree.compiled.RenameModel(ctx, at.tree.compiled.ModelAt(at.path), name, reloader(at.view, at.tree))
	if err != nil {
		return nil, refused(err)
	}
	// The editor moves the query's file itself.
	renaming.Moves = slices.DeleteFunc(renaming.Moves, func(m compiler.FileMove) bool { return m.From == at.path })
	return s.renamingEdit(renaming)
}
