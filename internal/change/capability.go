package change

import (
	"maps"
	"reflect"
	"slices"

	"rockygo/compiler"
	"rockygo/internal/project"
)

// Capability is what [policy] calls a change to a model.
type Capability string

// The capabilities.
const (
	Unchanged Capability = "unchanged"
	// SchemaAdditive is a new model, or one that gains columns and provably keeps its rows and other values.
	SchemaAdditive Capability = "schema_change.additive"
	// ValueChange is a query that differs, and gives the same columns of the same types.
	ValueChange Capability = "value_change"
	// SchemaBreaking is anything else, and any doubt.
	SchemaBreaking Capability = "schema_change.breaking"
)

// with returns the capability of two changes together.
func (c Capability) with(other Capability) Capability {
	switch {
	case c == Unchanged:
		return other
	case other == Unchanged, other == c:
		return c
	default:
		return SchemaBreaking
	}
}

func (m *Model) judge() {
	switch {
	case m.Head == nil:
		m.Status, m.Capability = Removed, SchemaBreaking
	case m.Base == nil:
		m.Status, m.Capability = Added, SchemaAdditive
	default:
		m.Edited, m.Settings = !sameQuery(m.Base, m.Head), differingSettings(m.Base, m.Head)
		if m.Status, m.Capability = Modified, m.capability(); m.Capability == Unchanged {
			m.Status = Unmodified
		}
	}
}

func (m *Model) capability() Capability {
	schema := Unchanged
	for _, finding := range compareTables(m.Base, m.Head) {
		switch finding.Change.Kind {
		case ColumnAdded:
			schema = schema.with(SchemaAdditive)
		case QueryChanged, NullabilityChanged: // a table is built without constraints, so that is a fact about its values
		default:
			schema = SchemaBreaking
		}
	}
	values := Unchanged
	for _, e := range m.Effects {
		if e.Column == compiler.AnyColumn && len(e.Causes) > 0 || slices.Contains(e.Causes, compiler.Rewritten) && !m.typeIsKnown(e.Column) {
			return SchemaBreaking
		}
		if len(e.Causes) > 0 && e.Causes[0] != compiler.Added {
			values = ValueChange
		}
	}
	switch {
	case m.Settings != nil, m.Base.Broken != m.Head.Broken, m.Edited && (m.Head.Broken || m.mayHideColumns()):
		return SchemaBreaking
	case m.Edited && schema == Unchanged:
		return ValueChange
	default:
		return schema.with(values)
	}
}

// mayHideColumns reports whether the query is not known in full, and has changed in a way that has no name.
func (m *Model) mayHideColumns() bool {
	return m.Head.Open && slices.ContainsFunc(m.Effects, func(e compiler.Effect) bool { return slices.Contains(e.Causes, compiler.Restructured) })
}

func (m *Model) typeIsKnown(column string) bool {
	return slices.ContainsFunc(PairColumns(m.Base, m.Head), func(p ColumnPair) bool {
		return p.New.Name == column && p.New.Type != "" && p.Old.Type != ""
	})
}

// differingSettings names the settings that bear on a table, or on who may change it, and differ.
func differingSettings(base, head *Version) (names []string) {
	a, b := base.extras(), head.extras()
	same := map[string]bool{
		"target":             base.Def.Target == head.Def.Target,
		"strategy":           reflect.DeepEqual(base.Def.Strategy, head.Def.Strategy),
		"tags":               maps.Equal(base.Def.Tags, head.Def.Tags),
		"governance":         maps.Equal(a.Governance.Tags, b.Governance.Tags),
		"contract":           keepsPromises(base.Def.Contract, head.Def.Contract),
		"adapter":            a.Adapter == b.Adapter,
		"sources":            slices.Equal(base.sources(), head.sources()),
		"retention":          a.Retention == b.Retention,
		"format":             a.Format == b.Format,
		"format_options":     reflect.DeepEqual(a.FormatOptions, b.FormatOptions),
		"drop_existing_kind": a.DropExistingKind == b.DropExistingKind,
		"access":             a.Access == b.Access && a.AccessGroup == b.AccessGroup,
		"redshift":           reflect.DeepEqual(a.Redshift, b.Redshift),
		"clickhouse":         reflect.DeepEqual(a.ClickHouse, b.ClickHouse),
		"classification":     !slices.ContainsFunc(keptClassified(base, head), func(c string) bool { return base.tagOf(c) != head.tagOf(c) }),
	}
	for _, name := range slices.Sorted(maps.Keys(same)) {
		if !same[name] {
			names = append(names, name)
		}
	}
	return names
}

// keepsPromises reports whether a contract promises all that an earlier one did. Either may be nil.
func keepsPromises(old, now *project.Contract) bool {
	if old == nil || now == nil {
		return old == nil
	}
	for _, promised := range old.Columns {
		if !slices.ContainsFunc(now.Columns, func(c project.ContractColumn) bool {
			return c.Name == promised.Name && (promised.Type == "" || c.Type == promised.Type) && (promised.Nullable || !c.Nullable)
		}) {
			return false
		}
	}
	holdsAll := func(list, wanted []string) bool {
		return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(list, name) })
	}
	a, b := old.Rules, now.Rules
	return holdsAll(b.Required, a.Required) && holdsAll(b.Protected, a.Protected) &&
		(b.NoNewNullable || !a.NoNewNullable) && (b.NoExtraColumns || !a.NoExtraColumns)
}
