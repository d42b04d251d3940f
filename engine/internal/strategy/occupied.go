package strategy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/partition"
	"rockygo/engine/internal/warehouse"
)

// windowsAtOnce bounds the width of one query.
const windowsAtOnce = 200

// Vacant returns those of some partitions that have no row in the target.
func (p Partitioned) Vacant(ctx context.Context, spell warehouse.Speller, conn warehouse.Conn, target warehouse.Name, keys []string) (vacant []string, _ error) {
	var windows []partition.Window
	for _, key := range slices.Sorted(slices.Values(keys)) {
		if window, err := p.Scheme().Grain.Window(key); err == nil { // or it is of an earlier grain
			windows = append(windows, window)
		}
	}
	for some := range slices.Chunk(windows, windowsAtOnce) {
		probes := make([]string, len(some))
		for i, w := range some {
			probes[i] = "max(CASE WHEN " + p.within(spell, w) + " THEN 1 ELSE 0 END)"
		}
		span := partition.Window{Start: some[0].Start, End: some[len(some)-1].End}
		rows, err := conn.Query(ctx, "SELECT "+strings.Join(probes, ", ")+" FROM "+spell.Relation(target)+" WHERE "+p.within(spell, span))
		if err != nil {
			return nil, err
		}
		for i, w := range some {
			if fmt.Sprint(rows[0][i]) != "1" {
				vacant = append(vacant, w.Keys...)
			}
		}
	}
	return vacant, nil
}

// within is the condition that a row lies in a window.
func (p Partitioned) within(spell warehouse.Speller, w partition.Window) string {
	column := spell.Identifier(cmp.Or(p.load.TimeColumn, p.load.TimestampColumn))
	return fmt.Sprintf("%s >= %s AND %[1]s < %[3]s", column, spell.Instant(w.Start, ""), spell.Instant(w.End, ""))
}
