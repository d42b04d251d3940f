package compiler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rockygo/compiler/internal/diag"
	"rockygo/compiler/internal/syntax"
	"rockygo/internal/text"
)

// checkRead reports what is wrong with a read once it is bound.
func (s *Snapshot) checkRead(m *Model, read *syntax.Table, b binding) {
	switch {
	case len(b.models) == 1:
		s.checkModelRead(m, read, s.names.models[b.models[0]])
	case len(b.models) > 0 || len(read.Parts) == 1 || !m.unit.understood():
	case s.names.ephemerals[b.name.key()] != nil:
		s.checkEphemeralRead(m, read, b.name)
	case b.source.first == nil && !s.names.schemas[b.name.key().Schema]:
		s.checkMissingTable(m, read, b.name)
	}
}

func (s *Snapshot) checkModelRead(m *Model, read *syntax.Table, upstream identity) {
	if upstream.ephemeral && m.unit.isOpaque() {
		m.fault(diag.EphemeralMisused, m.unit.locate(read.Span),
			"the ephemeral model `"+upstream.name+"` cannot be inlined into a query that is not understood", "make `"+upstream.name+"` a view")
	}
	// m.edges holds the earlier reads, so a model that is read twice is reported once.
	if declared := m.Def.DependsOn; len(declared) > 0 && !slices.Contains(declared, upstream.name) &&
		!slices.ContainsFunc(m.edges, func(i int) bool { return s.names.models[i].name == upstream.name }) {
		m.fault(diag.UndeclaredRead, m.unit.locate(read.Span), "`"+upstream.name+"` is read here, but `depends_on` leaves it out",
			"add it at "+m.Def.Where("depends_on").String()+", or remove the list: every read is a dependency anyway")
	}
}

func (u *unit) isOpaque() bool {
	return slices.ContainsFunc(u.faults, func(d Diagnostic) bool { return diag.Code(d.Code) == diag.Opaque })
}

func (s *Snapshot) checkEphemeralRead(m *Model, read *syntax.Table, name TableName) {
	models := s.names.ephemerals[name.key()]
	if name.Catalog != "" {
		models = s.inCatalog(models, name.Catalog)
	}
	if len(models) > 0 && !slices.Contains(models, m.index) {
		meant := s.names.models[models[0]].name
		m.fault(diag.EphemeralMisused, m.unit.locate(read.Span), fmt.Sprintf("`%s` is never built, as the model `%s` is ephemeral", name, meant),
			"read it by its bare name, `"+meant+"`")
	}
}

// checkMissingTable reports a table that its schema's known tables do not include.
func (s *Snapshot) checkMissingTable(m *Model, read *syntax.Table, name TableName) {
	siblings := s.in.Sources.inSchema(name, s.in.DefaultCatalog)
	if siblings == nil || len(m.faults) >= diag.MaxFindings {
		return
	}
	meant := text.Nearest(name.Table, func(yield func(string) bool) {
		for _, sibling := range siblings {
			if !yield(sibling.Name.Table) {
				return
			}
		}
	})
	if strings.EqualFold(meant, name.Table) {
		return // it exists, though its columns or its catalog are not known
	}
	code := diag.MaybeNoSuchTable
	if s.in.StrictSources {
		code = diag.NoSuchTable
	}
	m.fault(code, m.unit.locate(read.Span),
		fmt.Sprintf("table `%s` is not among those known in `%s`, which are %s", name.Table, name.Schema, siblings[0].provenance()),
		cmp.Or(diag.DidYouMean(meant), "if it is new, learn its columns with `rocky discover --with-schemas`"))
}
