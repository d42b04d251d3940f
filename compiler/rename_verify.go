package compiler

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"rockygo/internal/dialect"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// verify compiles the edited project, and refuses unless it has no new fault and
// each model takes the same columns from the same places. That is what catches
// a name that captures another, or one that NATURAL, BY NAME or a pattern relied on.
func (r *renamer) verify(ctx context.Context, reload Reloader) error {
	texts, err := r.texts()
	if err != nil {
		return err
	}
	in, err := reload(texts)
	if err != nil {
		return err
	}
	next := r.With(r.asMoved(in))
	if err := r.compareFaults(ctx, next); err != nil {
		return err
	}
	for _, m := range r.models {
		if r.touched[m] {
			if err := r.compareModels(ctx, next, m); err != nil {
				return err
			}
		}
	}
	if r.local == nil {
		return nil
	}
	edited, err := next.index(ctx, next.ModelAt(r.local.model.Def.File.Path))
	if err == nil && !slices.Equal(r.local.bindings(), edited.bindings()) {
		return refusef("`%s` is the name of another table, CTE or alias there", r.to)
	}
	return err
}

// bindings numbers what each name of a relation means, so that two spellings of a query can be compared.
func (x *index) bindings() (numbers []int) {
	seen := map[text.Span]int{{}: 0}
	for _, u := range x.uses {
		if u.Column == nil {
			if _, known := seen[u.Defined]; !known {
				seen[u.Defined] = len(seen)
			}
			numbers = append(numbers, seen[u.Defined])
		}
	}
	return numbers
}

// texts applies the edits, which are in order.
func (r *renamer) texts() (map[string]string, error) {
	texts := map[string]string{}
	var edits []text.Edit
	for i, edit := range r.Edits {
		if len(edits) > 0 && edit.Start < edits[len(edits)-1].End {
			return nil, refusef("the name at %s would have to change in two ways", edit.Location)
		}
		if edits = append(edits, text.Edit{Span: edit.Span, Text: edit.Text}); i+1 == len(r.Edits) || r.Edits[i+1].File.Path != edit.File.Path {
			texts[edit.File.Path], edits = text.Apply(edit.File.Text, edits).Text, nil
		}
	}
	return texts, nil
}

// asMoved gives a renamed model the name and table that moving its files will.
func (r *renamer) asMoved(in Inputs) Inputs {
	if r.model == nil {
		return in
	}
	models := *in.Models
	models.List = slices.Clone(models.List)
	for i, def := range models.List {
		if def.File.Path == r.model.Def.File.Path {
			renamed := *def
			if renamed.Name = r.to; r.moved {
				renamed.Target.Table = r.to
			}
			models.List[i] = &renamed
		}
	}
	in.Models = &models
	return in
}

func (r *renamer) compareFaults(ctx context.Context, next *Snapshot) error {
	type kind struct {
		model string
		code  Code
	}
	before, err := r.Diagnostics(ctx)
	if err != nil {
		return err
	}
	had := map[kind]int{}
	for _, d := range before {
		had[kind{r.modelName(d.Model), d.Code}]++
	}
	after, err := next.Diagnostics(ctx)
	for _, d := range after {
		if had[kind{d.Model, d.Code}]--; had[kind{d.Model, d.Code}] < 0 && d.Severity != Info {
			return refusef("after the rename, `%s` would have %s: %s", cmp.Or(d.Model, d.At.String()), d.Code, d.Message)
		}
	}
	return err
}

func (r *renamer) modelName(old string) string {
	if r.model != nil && old == r.model.Name {
		return r.to
	}
	return old
}

// renamed gives the key that a column will have.
func (r *renamer) renamed(column ColumnRef) ColumnRef {
	if r.columns[column.key()] {
		column.Column = r.to
	}
	if !column.External {
		column.Table = r.modelName(column.Table)
	}
	return column.key()
}

func (r *renamer) compareModels(ctx context.Context, next *Snapshot, m *Model) error {
	edited := next.ModelAt(m.Def.File.Path)
	before, err := r.Lineage(ctx, m)
	if err != nil {
		return err
	}
	after, err := next.Lineage(ctx, edited)
	if err != nil {
		return err
	}
	if len(before.Columns) != len(after.Columns) {
		return refusef("the rename would change how many columns `%s` has, through a `*`, a pattern or a match by name", m.Name)
	}
	for i, was := range before.Columns {
		// The name of an expression without an alias spells its columns.
		named, now := dialect.IsPlain(was.Name) || keepsHistory(m), after.Columns[i]
		if named && r.renamed(ColumnRef{Table: m.Name, Column: was.Name}).Column != strings.ToLower(now.Name) || was.Type != now.Type || !r.sameDependencies(was.From, now.From) {
			return refusef("the rename would change the name or the meaning of `%s` in `%s`", was.Name, m.Name)
		}
	}
	if !r.sameDependencies(before.Rows, after.Rows) {
		return refusef("the rename would change how `%s` filters, joins, groups or orders its rows", m.Name)
	}
	return r.compareSettings(m, edited.Def)
}

func (r *renamer) sameDependencies(before, after []Dependency) bool {
	set := func(list []Dependency, key func(ColumnRef) ColumnRef) map[Dependency]bool {
		all := map[Dependency]bool{}
		for _, d := range list {
			all[Dependency{ColumnRef: key(d.ColumnRef), Role: d.Role}] = true
		}
		return all
	}
	return maps.Equal(set(before, r.renamed), set(after, ColumnRef.key))
}

// compareSettings finds what no diagnostic would: a changed table, or a test that the model shares with others.
func (r *renamer) compareSettings(m *Model, edited *project.Model) error {
	if want := m.Def.Target; edited.Target != want && (m != r.model || !r.moved) {
		return refusef("the rename would move `%s` from %s to %s", m.Name, want, edited.Target)
	}
	if edited.Extras == nil || !r.columns[ColumnRef{Table: m.Name, Column: r.from}.key()] || strings.EqualFold(r.from, r.to) {
		return nil
	}
	for _, test := range edited.Extras.Tests {
		if slices.ContainsFunc(append([]string{test.Column}, test.Columns...), func(column string) bool { return strings.EqualFold(column, r.from) }) {
			return refusef("`%s` uses a test of test_definitions.toml that names `%s`; give its `[[use_test]]` a `column` first", m.Name, r.from)
		}
	}
	return nil
}
