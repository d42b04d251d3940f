package compiler

import (
	"fmt"

	"rockygo/compiler/internal/format"
	"rockygo/internal/dialect"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// Format returns the edits, in order, that lay out a model's file for a type of warehouse.
// They change only white space and the case of keywords. It fails, with the place
// and the cause, for a file that must be left alone, such as one that does not parse.
func Format(file *text.File, language project.Language, warehouse string) (edits []text.Edit, _ error) {
	var refusal *format.Refusal
	if language == project.DSL {
		edits, refusal = format.Pipeline(file.Text)
	} else {
		edits, refusal = format.SQL(file.Text, project.QueryStart(file.Text), dialect.For(warehouse))
	}
	if refusal != nil {
		return nil, fmt.Errorf("%s: %s", text.Location{File: file, Span: refusal.Span}, refusal.Reason)
	}
	return edits, nil
}

// Format is the function of that name, for one of the snapshot's models.
func (s *Snapshot) Format(m *Model) ([]text.Edit, error) {
	return Format(m.Def.File, m.Def.Language, s.in.Warehouse)
}
