package compiler

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"rockygo/compiler/internal/check"
)

func (r *renamer) renameModel(ctx context.Context, m *Model) error {
	if others := r.names.byFolded[strings.ToLower(r.to)]; len(others) > 0 && others[0] != m.index {
		return refusef("there is a model named `%s` already", r.models[others[0]].Name)
	}
	if len(m.Def.Problems) > 0 {
		return refusef("the settings of `%s` do not load; mend them first", m.Name)
	}
	r.model, r.touched[m] = m, true
	paths := m.Def.OwnFiles()
	switch {
	case m.Def.Sets("target", "table"):
	case keepsHistory(m):
		at, insert := m.Def.PinTable()
		if r.Edits = append(r.Edits, FileEdit{at, insert}); !slices.Contains(paths, at.File.Path) {
			paths = append(paths, at.File.Path)
		}
	default:
		r.moved = true
	}
	for _, reader := range r.Readers(m) {
		if err := r.renameReads(ctx, reader); err != nil {
			return err
		}
	}
	for _, mention := range r.modelMentions(m) {
		if r.moved || !strings.Contains(mention.Table, ".") {
			r.Edits = append(r.Edits, FileEdit{mention.At, r.to})
		}
	}
	r.moveFiles(paths)
	return nil
}

// renameReads edits a reader. A read with a schema is of the table, and changes only if that does.
func (r *renamer) renameReads(ctx context.Context, reader *Model) error {
	r.touched[reader] = true
	x, err := r.index(ctx, reader)
	if err != nil {
		return err
	}
	uses := x.tableUses(ColumnRef{Table: r.model.Name})
	qualified := map[*check.Input]bool{}
	for _, u := range uses {
		if u.Read != nil && len(u.Read.Parts) > 1 {
			qualified[u.Input] = true
		}
	}
	for _, u := range uses {
		if !strings.EqualFold(u.Name, r.from) || qualified[u.Input] && !r.moved {
			continue
		}
		// query_table takes the name as a string.
		if written := u.In(reader.Def.File.Text); u.Read != nil && u.Read.Argument && strings.HasPrefix(written, "'") {
			r.replace(reader, u.Span, written[:max(0, len(written)-len(r.from)-1)]+r.to+"'")
		} else {
			r.replace(reader, u.word, r.spelled(reader, r.to))
		}
	}
	return r.requireUnderstood(reader)
}

// moveFiles moves the files that are named after the model.
func (r *renamer) moveFiles(paths []string) {
	for _, path := range paths {
		if extensions, ok := strings.CutPrefix(filepath.Base(path), r.from+"."); ok {
			r.Moves = append(r.Moves, FileMove{path, filepath.Join(filepath.Dir(path), r.to+"."+extensions)})
		}
	}
}
