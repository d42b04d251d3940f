package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/tabular"
	"rockygo/internal/project"
)

// Verdict is what a load contract says of one file.
type Verdict struct {
	Passed     bool        `json:"passed"`
	Violations []Violation `json:"violations"`
	Warnings   []string    `json:"warnings,omitempty"`
}

// Violation is one rule that a file breaks.
type Violation struct {
	Rule    string `json:"rule"`
	Column  string `json:"column"`
	Message string `json:"message"`
}

func (v *Verdict) violate(rule, column, format string, args ...any) {
	v.Passed, v.Violations = false, append(v.Violations, Violation{rule, column, fmt.Sprintf(format, args...)})
}

// checkContract needs no staging table, since each file has been read through.
func (l *load) checkContract(context.Context) error {
	if l.Contract == nil {
		return nil
	}
	for i, s := range l.sources {
		verdict := l.judge(s)
		for _, warning := range verdict.Warnings {
			l.Warn(s.path + ": " + warning)
		}
		if l.outcome.Files[i].Verdict = verdict; !verdict.Passed {
			messages := make([]string, len(verdict.Violations))
			for i, violation := range verdict.Violations {
				messages[i] = violation.Message
			}
			l.outcome.Files[i].Err = fmt.Errorf("%s breaks the contract: %s", s.path, strings.Join(messages, "; "))
		}
	}
	return nil
}

func (l *load) judge(s *source) *Verdict {
	verdict := &Verdict{Passed: true, Violations: []Violation{}}
	find := func(name string) int {
		return slices.IndexFunc(s.fields, func(f field) bool { return l.conn.Fold(f.name) == l.conn.Fold(name) })
	}
	for _, required := range l.Contract.RequiredColumns {
		i := find(required.Name)
		if i < 0 {
			verdict.violate("required_column", required.Name, "the required column %s is missing", required.Name)
			continue
		}
		l.judgeType(verdict, required, s.fields[i])
		if f := s.fields[i]; !required.Nullable && f.nullable {
			verdict.violate("required_column_nullability", required.Name, "column %s may not be NULL, and is in %s", required.Name, s.place(f.nullLine))
		}
	}
	for _, protected := range l.Contract.ProtectedColumns {
		if find(protected) < 0 {
			verdict.violate("protected_column", protected, "the protected column %s is missing", protected)
		}
	}
	return verdict
}

func (l *load) judgeType(verdict *Verdict, required project.RequiredColumn, f field) {
	if asked := l.askedType(f.name); asked != "" {
		f.declared, f.holds = asked, tabular.TypeNamed(asked)
	}
	wanted := tabular.TypeNamed(required.Type).Kind
	allows := func(change project.TypeChange) bool {
		return tabular.TypeNamed(change.From).Kind == wanted && satisfies(f, tabular.TypeNamed(change.To).Kind)
	}
	switch {
	case wanted == tabular.Unknown:
		verdict.Warnings = append(verdict.Warnings, fmt.Sprintf("the contract's type %s is not one that can be compared, so column %s passes", required.Type, f.name))
	case !satisfies(f, wanted) && !slices.ContainsFunc(l.Contract.AllowedTypeChanges, allows):
		message := fmt.Sprintf("column %s is %s, not %s", f.name, cmp.Or(f.declared, l.importer.TypeFor(f.holds)), required.Type)
		if f.note != "" {
			message += " (" + f.note + ")"
		}
		verdict.violate("required_column_type", required.Name, "%s", message)
	}
}

// satisfies compares families of types. A text file states none, so there 5 is a decimal too, and a date a timestamp.
func satisfies(f field, wanted tabular.Kind) bool {
	has := f.holds.Kind
	switch {
	case has == wanted, has == tabular.Unknown, min(has, wanted) == tabular.Timestamp && max(has, wanted) == tabular.Instant:
		return true
	case f.declared != "":
		return false
	}
	return has.IsNumber() && wanted.IsNumber() && wanted != tabular.Integer || has == tabular.Date && wanted.IsTime()
}
