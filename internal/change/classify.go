package change

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"rockygo/compiler"
	"rockygo/internal/project"
)

// classify pairs models by target, since that is what a reader knows of them.
func classify(before, now []*Version) (findings []Finding) {
	unpaired := map[project.Target]*Version{}
	for _, base := range before {
		unpaired[base.Def.Target] = base
	}
	for _, head := range now {
		if base := unpaired[head.Def.Target]; base != nil {
			findings = append(findings, compareTables(base, head)...)
			delete(unpaired, head.Def.Target)
		} else {
			findings = append(findings, Finding{Change{Kind: ModelAdded, Model: head.Def.Target.String()}, Info})
		}
	}
	for _, base := range before {
		if unpaired[base.Def.Target] == base {
			findings = append(findings, Finding{Change{Kind: ModelRemoved, Model: base.Def.Target.String()}, Breaking})
		}
	}
	return findings
}

// table is the comparison of two versions of one table.
type table struct {
	base, head *Version
	findings   []Finding
}

func compareTables(base, head *Version) []Finding {
	t := &table{base: base, head: head}
	t.columns()
	t.masks()
	t.settings()
	if !sameQuery(base, head) {
		t.find(Info, QueryChanged, "", nil)
	}
	return t.findings
}

func (t *table) find(severity Severity, kind Kind, column string, more details) {
	t.findings = append(t.findings, Finding{Change{kind, t.head.Def.Target.String(), column, more}, severity})
}

func graveIf(grave bool, severity Severity) Severity {
	if grave {
		return severity
	}
	return Info
}

// ColumnPair is a column of either side. An index is -1 on the side that lacks it.
type ColumnPair struct {
	Old, New           compiler.Column
	OldIndex, NewIndex int
}

// Retyped reports whether both sides have the column, with known types that differ.
func (p ColumnPair) Retyped() bool {
	return p.Old.Type != "" && p.New.Type != "" && p.Old.Type != p.New.Type
}

// PairColumns pairs by name the columns of two versions, either of which may be
// nil. It leaves out a column that only one side lists, if the other alone has a *
// that may stand for it.
func PairColumns(base, head *Version) (pairs []ColumnPair) {
	key := cmp.Or(head, base).Graph.Snapshot.ColumnKey
	base, head = cmp.Or(base, &Version{}), cmp.Or(head, &Version{})
	unpaired := map[string]int{}
	for i, column := range base.Columns {
		unpaired[key(column.Name)] = i
	}
	for i, column := range head.Columns {
		if old, ok := unpaired[key(column.Name)]; ok {
			pairs = append(pairs, ColumnPair{base.Columns[old], column, old, i})
			delete(unpaired, key(column.Name))
		} else if !base.Open || head.Open {
			pairs = append(pairs, ColumnPair{New: column, OldIndex: -1, NewIndex: i})
		}
	}
	for _, old := range slices.Sorted(maps.Values(unpaired)) {
		// Nothing is known of a broken query, so it keeps no column for certain.
		if !head.Open || base.Open || head.Broken {
			pairs = append(pairs, ColumnPair{Old: base.Columns[old], OldIndex: old, NewIndex: -1})
		}
	}
	return pairs
}

const unknownType = "unknown"

func (t *table) columns() {
	for _, p := range PairColumns(t.base, t.head) {
		switch {
		case p.NewIndex < 0:
			t.find(Breaking, ColumnDropped, p.Old.Name, details{"data_type": cmp.Or(p.Old.Type, unknownType)})
		case p.OldIndex < 0:
			t.find(graveIf(!p.New.Nullable, Warning), ColumnAdded, p.New.Name, details{"data_type": cmp.Or(p.New.Type, unknownType), "nullable": p.New.Nullable})
		default:
			t.column(p)
		}
	}
}

func (t *table) column(p ColumnPair) {
	if p.Retyped() {
		narrows := t.head.Graph.Snapshot.Narrows(p.Old.Type, p.New.Type)
		t.find(graveIf(narrows, Breaking), TypeChanged, p.New.Name, details{"old_type": p.Old.Type, "new_type": p.New.Type, "narrowing": narrows})
	}
	if p.Old.Nullable != p.New.Nullable {
		t.find(graveIf(!p.New.Nullable, Warning), NullabilityChanged, p.New.Name, details{"old_nullable": p.Old.Nullable, "new_nullable": p.New.Nullable})
	}
	if p.OldIndex != p.NewIndex && t.base.Open == t.head.Open {
		t.find(Warning, ColumnReordered, p.New.Name, details{"old_index": p.OldIndex, "new_index": p.NewIndex})
	}
}

func (v *Version) extras() *project.Extras { return cmp.Or(v.Def.Extras, &project.Extras{}) }

func (v *Version) masking() project.Mask {
	if v.Graph.Config == nil {
		return project.Mask{}
	}
	return v.Graph.Config.Mask
}

// tagOf returns a column's classification, or "".
func (v *Version) tagOf(column string) string {
	tags := v.extras().Classification
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		if strings.EqualFold(name, column) {
			return tags[name]
		}
	}
	return ""
}

// maskOf returns the strategy that hides a column in an environment, or nil.
func (v *Version) maskOf(column, env string) any {
	mask, tag := v.masking(), v.tagOf(column)
	if strategy := cmp.Or(mask.Environments[env][tag], mask.Strategies[tag]); strategy != "" && strategy != "none" {
		return strategy
	}
	return nil
}

// keptClassified lists the columns that either side classifies and both may have.
func keptClassified(base, head *Version) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(base.extras().Classification)), maps.Keys(head.extras().Classification))
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
	})
	return slices.DeleteFunc(slices.CompactFunc(names, strings.EqualFold), func(name string) bool { return !base.mayHave(name) || !head.mayHave(name) })
}

func (v *Version) mayHave(column string) bool {
	return v.Open || slices.ContainsFunc(v.Columns, func(c compiler.Column) bool { return strings.EqualFold(c.Name, column) })
}

// masks reports each column's mask once: where it is lost, or else in the first environment where it differs.
func (t *table) masks() {
	envs := slices.AppendSeq(slices.AppendSeq([]string{""}, maps.Keys(t.base.masking().Environments)), maps.Keys(t.head.masking().Environments))
	slices.Sort(envs)
	for _, column := range keptClassified(t.base, t.head) {
		differing := slices.DeleteFunc(slices.Clone(envs), func(env string) bool { return t.base.maskOf(column, env) == t.head.maskOf(column, env) })
		if len(differing) == 0 {
			continue
		}
		env, severity := differing[0], Warning
		if i := slices.IndexFunc(differing, func(env string) bool { return t.head.maskOf(column, env) == nil }); i >= 0 {
			env, severity = differing[i], Breaking
		}
		more := details{"old_strategy": t.base.maskOf(column, env), "new_strategy": t.head.maskOf(column, env)}
		if env != "" {
			more["env"] = env
		}
		t.find(severity, MaskChanged, column, more)
	}
}

func (t *table) settings() {
	lists := func(severity Severity, kind Kind, old, now []string, more details) {
		if !slices.Equal(old, now) {
			more["old"], more["new"] = append([]string{}, old...), append([]string{}, now...)
			t.find(severity, kind, "", more)
		}
	}
	old, now := t.base.Def.Strategy, t.head.Def.Strategy
	if old.Type != now.Type {
		t.find(Breaking, StrategyChanged, "", details{"old_strategy": old.Type, "new_strategy": now.Type})
	} else if before, after := keysOf(old), keysOf(now); old.Keys != nil {
		for _, key := range slices.Sorted(maps.Keys(before)) {
			severity := Breaking
			if key == "target_lag" {
				severity = Warning
			}
			lists(severity, KeyChanged, before[key], after[key], details{"key_kind": key})
		}
		lists(Breaking, PartitionByChanged, slices.Concat(old.Keys.PartitionBy, old.Keys.PartitionColumns), slices.Concat(now.Keys.PartitionBy, now.Keys.PartitionColumns), details{})
	}
	lists(Breaking, PartitionByChanged, t.base.partitions(), t.head.partitions(), details{})
	lists(Breaking, SourceChanged, t.base.sources(), t.head.sources(), details{})
	if old, now := t.base.extras().Format, t.head.extras().Format; old != now {
		t.find(Breaking, FormatChanged, "", details{"old": cmp.Or(old, "none"), "new": cmp.Or(now, "none")})
	}
}

// keysOf returns the settings by which a strategy tells its rows apart, or keeps them current.
func keysOf(s project.Strategy) map[string][]string {
	k := cmp.Or(s.Keys, &project.StrategyKeys{})
	keys := map[string][]string{"unique_key": k.UniqueKey, "update_columns": k.UpdateColumns, "check_cols": k.CheckColumns}
	for name, value := range map[string]string{
		"timestamp_column": k.TimestampColumn, "time_column": k.TimeColumn, "granularity": k.Granularity, "target_lag": k.TargetLag,
		"storage_prefix": k.StoragePrefix, "strategy": k.ChangeTest, "updated_at": k.UpdatedAt,
	} {
		if keys[name] = nil; value != "" {
			keys[name] = []string{value}
		}
	}
	return keys
}

func (v *Version) partitions() []string {
	return cmp.Or(v.extras().FormatOptions, &project.FormatOptions{}).PartitionBy
}

func (v *Version) sources() (names []string) {
	for _, source := range v.extras().Sources {
		names = append(names, project.Target{Catalog: source.Catalog, Schema: source.Schema, Table: source.Table}.String())
	}
	slices.Sort(names)
	return names
}
