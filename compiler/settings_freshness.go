package compiler

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rockygo/compiler/internal/check"
	"rockygo/compiler/internal/diag"
	"rockygo/internal/dialect"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

const helpTemporal = "name a column that is a date or a timestamp"

func (r *review) freshness() {
	f := r.def.Freshness
	if f == nil {
		r.missingFreshness()
		return
	}
	where := func(keys ...string) text.Location { return r.def.WhereAny("freshness", keys...) }
	r.faults = append(r.faults, thresholdFaults(r.model.Name, f.MaxLagSeconds != nil, f.WarnAfter, f.ErrorAfter, where)...)
	if f.TimeColumn == "" {
		return
	}
	// A block that many models inherit cannot name a column of each.
	if column := r.column(f.TimeColumn); r.lacks(f.TimeColumn) && r.def.Sets("freshness") {
		r.notOutput(diag.BadFreshness, "the freshness column", f.TimeColumn, where("time_column"))
	} else if column != nil && isNotTemporal(column.Type) {
		r.report(diag.DoubtfulFreshness, where("time_column"),
			fmt.Sprintf("the freshness column `%s` of `%s` is %s", column.Name, r.model.Name, column.Type), helpTemporal)
	}
}

// missingFreshness spares a folder of queries that is no project, and a model with no table to go stale.
func (r *review) missingFreshness() {
	if r.in.Config == nil || r.def.Strategy.Type == project.Ephemeral {
		return
	}
	columns := r.found.output.Columns
	if i := slices.IndexFunc(columns, func(c check.Column) bool { return isTemporal(c.Type) }); i >= 0 {
		r.report(diag.NoFreshness, r.place(i), "`"+r.model.Name+"` has the time column `"+columns[i].Name+"`, but nothing says how fresh it must be",
			"add `[freshness]` to its settings, or `[freshness] expected_lag_seconds` to rocky.toml for every model")
	}
}

// thresholdFaults checks the part that the freshness of a model and of a source share.
func thresholdFaults(model string, hasLag bool, warn, fail project.Duration, where func(...string) text.Location) (faults []Diagnostic) {
	report := func(at text.Location, message, help string) {
		faults = append(faults, diagnose(diag.BadFreshness, model, at, message, help))
	}
	seconds := func(key string, d project.Duration) int64 {
		n, ok := d.Seconds()
		if !ok && d != "" {
			report(where(key), written(where(key))+" is not a duration", "write a positive whole number and s, m, h or d, like \"12h\"")
		}
		return n
	}
	switch warnAt, failAt := seconds("warn_after", warn), seconds("error_after", fail); {
	case !hasLag && warn == "" && fail == "":
		report(where(), "`freshness` has no threshold", "add `warn_after` or `error_after`, like \"12h\"")
	case failAt > 0 && failAt < warnAt:
		report(where("error_after"), "`error_after` is "+written(where("error_after"))+", which is sooner than `warn_after`", "swap the two")
	}
	return faults
}

func (s *Snapshot) sourceFreshnessFaults() (faults []Diagnostic) {
	for _, pipeline := range s.in.Pipelines {
		for i, declared := range pipeline.Sources {
			if declared.Freshness != nil {
				faults = append(faults, s.sourceFreshness(declared, func(keys ...string) text.Location {
					return s.in.Config.Where(append([]string{"pipeline", pipeline.Name, "sources", strconv.Itoa(i), "freshness"}, keys...)...)
				})...)
			}
		}
	}
	return faults
}

func (s *Snapshot) sourceFreshness(declared project.DeclaredSource, where func(...string) text.Location) []Diagnostic {
	f := declared.Freshness
	faults := thresholdFaults("", false, f.WarnAfter, f.ErrorAfter, where)
	report := func(code diag.Code, key, message, help string) {
		faults = append(faults, diagnose(code, "", where(key), message, help))
	}
	if strings.Contains(f.Filter, ";") {
		report(diag.BadFreshness, "filter", "a freshness `filter` must not hold `;`", "write one condition, as after WHERE")
	}
	field, name := written(where("loaded_at_field")), TableName{declared.Catalog, declared.Schema, declared.Table}
	known := s.in.Sources.find(name, s.in.DefaultCatalog).first
	if !isIdentifier(f.LoadedAtField) {
		report(diag.BadFreshness, "loaded_at_field", field+" is not an identifier", "name a column, with only letters, digits and _")
	} else if known != nil {
		columns := known.schema(s.dialect).Columns
		i := slices.IndexFunc(columns, func(c check.Column) bool { return dialect.Fold(c.Name) == dialect.Fold(f.LoadedAtField) })
		if i < 0 {
			report(diag.DoubtfulFreshness, "loaded_at_field", fmt.Sprintf("%s is not a column of `%s`, whose schema is %s", field, name, known.provenance()),
				helpTemporal+", or refresh the schema with `rocky discover --with-schemas`")
		} else if isNotTemporal(columns[i].Type) {
			report(diag.DoubtfulFreshness, "loaded_at_field", fmt.Sprintf("the freshness column %s of `%s` is %s", field, name, columns[i].Type), helpTemporal)
		}
	}
	return faults
}
