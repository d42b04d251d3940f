package compiler

import (
	"errors"
	"maps"
	"slices"
	"testing"
)

// reload is a Reloader over the fixture's files.
func (f *fixture) reload(texts map[string]string) (Inputs, error) {
	overlay, in := maps.Clone(f.overlay), f.inputs
	maps.Copy(overlay, texts)
	var err error
	in.Models, err = in.Models.Reload(overlay, slices.Collect(maps.Keys(texts))...)
	return in, err
}

// Every name of every query is renamed in turn, once to a new name and once to
// one that is likely to be taken. Unless that is refused, the rows must not change.
func TestRenamingLeavesTheRowsAlone(t *testing.T) {
	o, renamed := newOracle(t, clauseTables), 0
	rows := func(query string) (all string, err error) {
		err = o.db.QueryRow("SELECT coalesce(list(r ORDER BY r), [])::varchar FROM (SELECT row(*columns(*))::varchar AS r FROM (" + query + "\n))").Scan(&all)
		return all, err
	}
	for _, query := range slices.Concat(statements(t, "testdata/oracle/clauses.sql"), statements(t, "testdata/oracle/names.sql")) {
		want, err := rows(query)
		if err != nil {
			continue
		}
		o.compile(query)
		x, _ := o.index(t.Context(), o.Model("subject"))
		for _, u := range x.uses {
			for _, name := range []string{"fresh", "b"} {
				renaming, err := o.RenameAt(t.Context(), x.model.Def.File.Path, u.Start, name, o.reload)
				if _, refused := errors.AsType[Refusal](err); refused || err == nil && renaming.Edits == nil {
					continue
				} else if err != nil {
					t.Fatal(err)
				}
				texts, _ := (&renamer{Renaming: *renaming}).texts()
				edited := texts[x.model.Def.File.Path]
				if got, err := rows(edited); err != nil || got != want {
					t.Errorf("%s\nbecame\n%s\n\tgot %s (%v), want %s", query, edited, got, err, want)
				}
				renamed++
			}
		}
	}
	if renamed < 250 {
		t.Errorf("only %d renames were made", renamed)
	}
}
