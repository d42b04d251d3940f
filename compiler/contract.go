package compiler

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rockygo/compiler/internal/check"
	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// A broken promise is reported at the output that breaks it. One that no output
// answers for is reported in the contract.

func (r *review) contract() {
	c := r.def.Contract
	if c == nil {
		return
	}
	for i := range c.Columns {
		r.promisedColumn(i)
	}
	r.promisedNames(diag.RequiredMissing, "required", c.Rules.Required)
	r.promisedNames(diag.ProtectedMissing, "protected", c.Rules.Protected)
	if c.Rules.NoNewNullable {
		r.noNewNullable()
	}
	if c.Rules.NoExtraColumns {
		r.noExtraColumns()
	}
	if r.found.output.AsTable() != r.found.output {
		r.promisedTwice()
	}
}

func (r *review) promise(column int, key string) text.Location {
	return r.def.Contract.Where("columns", strconv.Itoa(column), key)
}

func (r *review) promisedColumn(n int) {
	want := &r.def.Contract.Columns[n]
	// Most contracts list the columns in order.
	i, outputs := n, r.found.output.Columns
	if n >= len(outputs) || outputs[n].Name != want.Name {
		i = r.index(want.Name)
	}
	switch {
	case i >= 0:
		r.promisedType(n, outputs[i].Type, i)
		if !want.Nullable && !outputs[i].NotNull && (outputs[i].Type != nil || !r.followsFault()) {
			r.report(diag.MayBeNull, r.place(i), "`"+outputs[i].Name+"` may be NULL, and the contract says that it is not",
				"filter out its NULLs or give it a default with coalesce, or drop `nullable = false` at "+r.promise(n, "nullable").String())
		}
	case r.found.output.Open:
		r.promisedType(n, nil, i)
		if !want.Nullable && !r.followsFault() {
			r.report(diag.MayBeNull, r.promise(n, "nullable"),
				"`"+want.Name+"` is not proven to be free of NULLs, as the columns of `"+r.model.Name+"` are not all known", r.helpUnknown())
		}
	case !hasName(r.def.Contract.Rules.Required, want.Name) && !hasName(r.def.Contract.Rules.Protected, want.Name):
		r.notOutput(diag.DeclaredMissing, "the contract's", want.Name, r.promise(n, "name"))
	}
}

// helpUnknown says how to fill the gaps in what is known of the model.
func (r *review) helpUnknown() string {
	if slices.ContainsFunc(r.found.findings, func(f diag.Finding) bool { return f.Code == diag.MaybeNotInSource }) {
		return "mend the name that W041 marks in its query, or refresh the source with `rocky discover --with-schemas`"
	}
	return "make its sources' columns known with `rocky discover --with-schemas`"
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return dialect.Fold(other) == dialect.Fold(name) })
}

func (r *review) promisedType(n int, got *types.Type, output int) {
	want := &r.def.Contract.Columns[n]
	switch {
	case want.Type == "":
	case !isTyped(got):
		code := diag.TypeUnchecked
		if r.in.StrictContracts {
			code = diag.TypeUnproven
		}
		if !r.followsFault() {
			r.report(code, r.promise(n, "type"), "the type of `"+want.Name+"` is unknown, so `"+want.Type+"` is not checked",
				"cast the column, or "+r.helpUnknown())
		}
	case !r.holds(want.Type, r.found.output.Columns[output]):
		is, help := got.String(), "cast it, or write `type = \""+r.contractType(got)+"\"` at "+r.promise(n, "type").String()
		if view := r.portable(got); view.kind != "" && !strings.EqualFold(view.String(), is) {
			is += " (" + view.String() + ")"
		}
		if _, ok := parsePortable(want.Type); !ok && !check.Types(r.dialect).Parse(want.Type).IsKnown() {
			if meant := text.Nearest(want.Type, slices.Values(portableNames)); meant != "" {
				help = diag.DidYouMean(meant) + " See " + r.promise(n, "type").String()
			}
		}
		r.report(diag.TypeDiffers, r.place(output), fmt.Sprintf("`%s` is %s, and the contract says `%s`", want.Name, is, want.Type), help)
	}
}

func (r *review) holds(declared string, column check.Column) bool {
	return r.spells(declared, column.Type) || declared == "Int64" && r.isPlainInteger(column)
}

// spells reports whether a contract's type is the given one, by its portable name or in the warehouse's spelling.
func (s *Snapshot) spells(declared string, t *types.Type) bool {
	if want, ok := parsePortable(declared); ok {
		got := s.portable(t)
		return want.kind == got.kind && (want.digits == "" || want.digits == got.digits)
	}
	squeezed := func(spelling string) string { return strings.Join(strings.Fields(spelling), "") }
	return declared == t.String() || check.Types(s.dialect).Parse(declared).Equal(t) ||
		!t.IsKnown() && strings.EqualFold(squeezed(declared), squeezed(t.String()))
}

func (r *review) promisedNames(code diag.Code, rule string, names []string) {
	for i, name := range names {
		// A column that is both required and protected is missed once.
		if r.lacks(name) && (code == diag.RequiredMissing || !hasName(r.def.Contract.Rules.Required, name)) {
			r.notOutput(code, "the "+rule+" column", name, r.def.Contract.Where("rules", rule, strconv.Itoa(i)))
		}
	}
}

// promised returns the folded names of the contract's columns, and of any others given.
func promised(c *project.Contract, others ...[]string) map[string]bool {
	keys := make(map[string]bool, len(c.Columns))
	for _, column := range c.Columns {
		keys[dialect.Fold(column.Name)] = true
	}
	for _, name := range slices.Concat(others...) {
		keys[dialect.Fold(name)] = true
	}
	return keys
}

func (r *review) noNewNullable() {
	c := r.def.Contract
	if len(c.Columns) == 0 {
		r.report(diag.NewNullable, c.Where("rules", "no_new_nullable"), "`no_new_nullable` has no `[[columns]]` to compare the model with",
			"list the columns, or write them with `rocky contract generate --force`")
		return
	}
	listed := promised(c)
	for i, column := range r.found.output.Columns {
		if !column.NotNull && !listed[dialect.Fold(column.Name)] && (column.Type != nil || !r.followsFault()) {
			r.report(diag.NewNullable, r.place(i), "`"+column.Name+"` may be NULL and is not in the contract, which sets `no_new_nullable`",
				"list it under `[[columns]]` in "+r.def.ContractPath+", or keep NULLs out of it")
		}
	}
	r.unprovable(diag.NewNullable, "no_new_nullable")
}

func (r *review) noExtraColumns() {
	c := r.def.Contract
	listed := promised(c, c.Rules.Required, c.Rules.Protected)
	for i, column := range r.found.output.Columns {
		if !listed[dialect.Fold(column.Name)] {
			r.report(diag.ExtraColumn, r.place(i), "`"+column.Name+"` is not in the contract, which sets `no_extra_columns`",
				"list it under `[[columns]]` in "+r.def.ContractPath+", or leave it out of the select list")
		}
	}
	r.unprovable(diag.ExtraColumn, "no_extra_columns")
}

func (r *review) unprovable(code diag.Code, rule string) {
	if r.found.output.Open && !r.followsFault() {
		r.report(code, r.def.Contract.Where("rules", rule),
			"`"+rule+"` cannot be proven, as the columns of `"+r.model.Name+"` are not all known", "list them in the query, or "+r.helpUnknown())
	}
}

func (r *review) promisedTwice() {
	c := r.def.Contract
	listed := promised(c, c.Rules.Required, c.Rules.Protected)
	for i, column := range r.found.output.Columns {
		if listed[dialect.Fold(column.Name)] && r.index(column.Name) != i {
			r.report(diag.PromisedTwice, r.place(i), "`"+column.Name+"` is output twice, so the contract cannot tell which one it describes",
				"give one of them another name, or leave it out")
		}
	}
}

// strayContracts reports the files of a named contracts directory that are for no
// model. The project's own directory serves every pipeline, so it may hold such files.
func (s *Snapshot) strayContracts() (faults []Diagnostic) {
	for _, file := range s.in.Models.NamedContracts {
		if s.names.byFolded[dialect.Fold(file.Model)] == nil {
			help := diag.DidYouMean(s.names.nearest(file.Model, ""))
			if help == "" {
				help = "name the file after its model, or delete it"
			}
			faults = append(faults, diagnose(diag.StrayContract, "", text.Location{File: &text.File{Path: file.Path}},
				"there is a contract for `"+file.Model+"`, which is not a model", help))
		}
	}
	return faults
}
