package compiler

import (
	"context"
	"slices"
	"strings"

	"rockygo/internal/parallel"
)

// Unused is what nothing reads of one model that has readers.
type Unused struct {
	Model   *Model
	Columns []UnusedColumn
	// Doubt is set in place of Columns if that cannot be told. It is the model
	// itself, or a reader, whose query is broken or was not followed.
	Doubt *Model
}

// UnusedColumn is a column that no model reads.
type UnusedColumn struct {
	Column
	// ExcludedBy names the readers that leave it out of a *, and so break if it goes.
	ExcludedBy []string
}

// Unused finds the columns of some models that no other model reads. A model
// that nothing reads is a product, and is passed over; so are the columns that
// a model's own strategy needs. It fails only if ctx is cancelled.
func (s *Snapshot) Unused(ctx context.Context, models []*Model) ([]Unused, error) {
	results, err := s.Check(ctx)
	if err != nil {
		return nil, err
	}
	readers := s.readerIndex()
	found := make([]Unused, len(models))
	parallel.For(len(models), func(i int) {
		if ctx.Err() == nil {
			found[i] = s.unused(results[models[i].index], readers[ColumnRef{Table: models[i].Name}])
		}
	})
	return slices.DeleteFunc(found, func(u Unused) bool { return u.Columns == nil && u.Doubt == nil }), ctx.Err()
}

func (s *Snapshot) unused(result *Result, readers []*Model) Unused {
	m := result.model
	read, excluded, queried := map[string]bool{}, map[string][]string{}, false
	for _, reader := range readers {
		// depends_on alone orders a run, and reads no column.
		if !slices.ContainsFunc(reader.reads, func(b binding) bool { return slices.Contains(b.models, m.index) }) && reader.unit.understood() {
			continue
		}
		lineage := s.lineage(s.results[reader.index].Load())
		if queried = true; lineage.Partial || s.cycles[reader.index] != nil {
			return Unused{Model: m, Doubt: reader}
		}
		used := slices.Clone(lineage.Named)
		for _, edge := range lineage.Edges(reader.Name) {
			used = append(used, edge.From.ColumnRef)
		}
		for _, ref := range used {
			if !ref.External && ref.Table == m.Name {
				read[strings.ToLower(ref.Column)] = true
			}
		}
		for _, ref := range lineage.Excluded {
			if key := strings.ToLower(ref.Column); !ref.External && ref.Table == m.Name {
				excluded[key] = append(excluded[key], reader.Name)
			}
		}
	}
	if !queried {
		return Unused{}
	}
	if !m.unit.understood() {
		return Unused{Model: m, Doubt: m}
	}
	for _, name := range settingColumns(m, result) {
		read[strings.ToLower(name)] = true
	}
	unused := Unused{Model: m}
	for _, column := range result.table.Columns {
		if key := strings.ToLower(column.Name); !read[key] {
			unused.Columns = append(unused.Columns, UnusedColumn{publicColumn(column), excluded[key]})
		}
	}
	return unused
}

// settingColumns lists the output columns that building a model depends on.
func settingColumns(m *Model, result *Result) (names []string) {
	if keys := m.Def.Strategy.Keys; keys != nil {
		names = slices.Concat(keys.UniqueKey, keys.UpdateColumns, keys.PartitionBy, keys.PartitionColumns, keys.CheckColumns,
			[]string{keys.TimestampColumn, keys.TimeColumn, keys.UpdatedAt})
		for i := 0; i < len(result.output.Columns) && slices.Equal(keys.CheckColumns, []string{"all"}); i++ {
			names = append(names, result.output.Columns[i].Name)
		}
	}
	if m.Def.Freshness != nil {
		names = append(names, m.Def.Freshness.TimeColumn)
	}
	if m.Def.Extras != nil {
		for _, key := range m.Def.Extras.SurrogateKeys {
			names = append(names, key.Columns...)
		}
	}
	return names
}
