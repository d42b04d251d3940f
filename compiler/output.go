package compiler

import (
	"cmp"
	"fmt"
	"slices"

	"rockygo/compiler/internal/check"
	"rockygo/compiler/internal/diag"
	"rockygo/internal/text"
)

// outputFindings judges a model's column list as a whole. What is unknown upstream has been told there.
func (s *Snapshot) outputFindings(m *Model, report *check.Report, inputs []input) (findings []diag.Finding) {
	findings = s.repeatedNames(m, report)
	switch blind := report.Blind; {
	case blind != nil:
		findings = append(findings, blindStar(blind))
	case report.Star.End > 0 && !report.Output.Open:
		findings = append(findings, diag.Finding{
			Code: diag.StarOutput, Span: report.Star, Help: "list the columns, so that a change upstream cannot change this model unseen",
			Message: "`*` passes on whatever columns its input has",
		})
	}
	inherited := slices.ContainsFunc(inputs, func(in input) bool { return in.model != "" && hasUnknowns(in.schema) })
	if finding, ok := unknownTypes(report); ok && !inherited && report.Findings == nil {
		findings = append(findings, finding)
	}
	return findings
}

// withoutEchoes drops the advice on a model's columns while a name in its query is wrong, since that is what makes them unknown.
func withoutEchoes(list []Diagnostic) []Diagnostic {
	isAny := func(codes ...diag.Code) func(Diagnostic) bool {
		return func(d Diagnostic) bool { return slices.Contains(codes, diag.Code(d.Code)) }
	}
	if !slices.ContainsFunc(list, isAny(diag.UnboundVariable, diag.AmbiguousColumn, diag.NotInModel, diag.NotInSource, diag.MaybeNotInSource,
		diag.MisspeltModel, diag.UnknownQualifier, diag.NotInQuery, diag.NoSuchTable, diag.MaybeNoSuchTable)) {
		return list
	}
	return slices.DeleteFunc(list, isAny(diag.UnclearOutput, diag.StarOutput, diag.UnknownTypes))
}

func hasUnknowns(schema *check.Schema) bool {
	return schema.Open || slices.ContainsFunc(schema.Columns, func(c check.Column) bool { return c.Type == nil })
}

func blindStar(blind *check.BlindStar) diag.Finding {
	finding := diag.Finding{
		Code: diag.UnclearOutput, Span: blind.Span, Help: "list the columns that you need",
		Message: "`*` stands for columns that are not known until the query runs, so readers of this model cannot be checked",
	}
	if blind.Table != "" {
		finding.Message = "the columns of `" + blind.Table + "` are not known, so neither are those of this `*`"
		finding.Help = "run `rocky discover --with-schemas`, or list the columns that you need"
	}
	return finding
}

// writesIntoTable reports whether a model's strategy adds to the table that is there, rather than replacing it.
func writesIntoTable(m *Model) bool {
	return slices.Contains([]string{"incremental", "merge", "delete_insert", "time_interval", "microbatch", "snapshot", "content_addressed"}, m.Def.Strategy.Type)
}

func (s *Snapshot) repeatedNames(m *Model, report *check.Report) (findings []diag.Finding) {
	code, consequence := diag.UnclearOutput, ""
	if writesIntoTable(m) {
		code, consequence = diag.RepeatedStoredName, ", and the strategy `"+m.Def.Strategy.Type+"` writes columns by name"
	}
	for _, i := range report.Output.Repeats(s.dialect) {
		at := report.Places[i]
		// One * may repeat many names.
		if len(findings) < diag.MaxFindings && (findings == nil || findings[len(findings)-1].Span != at) {
			findings = append(findings, diag.Finding{
				Code: code, Span: at, Help: "give one of them another name with `AS`, or leave it out",
				Message: fmt.Sprintf("the column `%s` is output twice%s", report.Output.Columns[i].Name, consequence),
			})
		}
	}
	return findings
}

func unknownTypes(report *check.Report) (_ diag.Finding, some bool) {
	var names []string
	var at text.Span
	for i, column := range report.Output.Columns {
		if column.Type == nil {
			names, at = append(names, "`"+column.Name+"`"), cmp.Or(at, report.Places[i])
		}
	}
	if len(names) == 0 || len(names) == len(report.Output.Columns) {
		return diag.Finding{}, false
	}
	message := "the type of " + names[0] + " is not known"
	if len(names) > 1 {
		message = "the types of " + diag.List(names, "and") + " are not known"
	}
	return diag.Finding{
		Code: diag.UnknownTypes, Span: at, Message: message,
		Help: "a cast states a type, and `rocky discover --with-schemas` learns those of the sources",
	}, true
}

// namedStar reports a model whose columns come from a *, if its readers rely on their names.
func (r *Result) namedStar(readers []*Result) []Diagnostic {
	var names []string
	for _, reader := range readers {
		if slices.ContainsFunc(reader.inputs, func(in input) bool { return in.named && in.model == r.model.Name }) {
			names = append(names, "`"+reader.model.Name+"`")
		}
	}
	if names == nil {
		return nil
	}
	verb := " name"
	if len(names) == 1 {
		verb = " names"
	}
	d := r.unit.diagnose(diag.Finding{
		Code: diag.NamedStar, Span: r.star, Help: "list the columns, so that a change upstream is caught here",
		Message: diag.List(names, "and") + verb + " columns of `" + r.model.Name + "`, which passes them on with `*`",
	})
	return slices.DeleteFunc([]Diagnostic{d}, r.unit.silences)
}
