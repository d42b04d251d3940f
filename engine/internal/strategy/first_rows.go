package strategy

import (
	"fmt"
	"strings"

	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

// Keyed adds surrogate keys to a query, as every strategy does.
func Keyed(spell warehouse.Speller, keys []project.SurrogateKey, query string) string {
	return replace{surrogates: keys}.keyed(spell, query)
}

// FirstRows gives what a model's target holds after its first run, from the query for all its rows.
// Only a snapshot adds anything: each row that has a key is its current version.
func FirstRows(spell warehouse.Speller, m *project.Model, query string) string {
	if m.Strategy.Type != project.Snapshot {
		return query
	}
	keys, meta := m.Strategy.Keys, m.Strategy.Keys.SnapshotColumns()
	from := "CAST(CURRENT_TIMESTAMP AS TIMESTAMP)"
	if keys.UpdatedAt != "" {
		from = fmt.Sprintf("coalesce(CAST(%s AS TIMESTAMP), %s)", spell.Identifier(keys.UpdatedAt), from)
	}
	open := "NULL"
	if keys.ValidToCurrent != "" {
		open = keys.ValidToCurrent
	}
	var identity, present []string
	for _, key := range keys.UniqueKey {
		identity, present = append(identity, spell.Text(spell.Identifier(key))), append(present, spell.Identifier(key)+" IS NOT NULL")
	}
	list := []string{"*"}
	for _, column := range [][2]string{
		{meta.ValidFrom, from}, {meta.ValidTo, "CAST(" + open + " AS TIMESTAMP)"}, {meta.IsCurrent, "TRUE"},
		{meta.ID, spell.MD5(append(identity, spell.Text(from)), "|")}, {meta.UpdatedAt, from}, {meta.IsDeleted, "FALSE"},
	} {
		if column[0] != "" {
			list = append(list, column[1]+" AS "+spell.Identifier(column[0]))
		}
	}
	return fmt.Sprintf("SELECT %s FROM (\n%s\n) AS __rocky_versions WHERE %s", strings.Join(list, ", "), query, strings.Join(present, " AND "))
}
