package strategy

import (
	"cmp"
	"context"
	"fmt"

	"rockygo/engine/internal/partition"
	"rockygo/engine/internal/warehouse"
)

// Partitioned is time_interval and microbatch. A build is Prepare, and then Statements for each window.
type Partitioned struct{ load load }

// Scheme says how the model's time is cut up.
func (p Partitioned) Scheme() partition.Scheme {
	keys := p.load.StrategyKeys
	return partition.Scheme{Grain: partition.Grain(keys.Granularity), First: keys.FirstPartition, Lookback: keys.LookbackPartitions, BatchSize: keys.BatchSize}
}

// Prepare returns what makes the target exist, with columns that hold the query's. It notes those in work.Inferred.
func (p Partitioned) Prepare(ctx context.Context, spell warehouse.Speller, work *Work) (statements []string, err error) {
	query := p.rows(spell, *work)
	if work.Existing == warehouse.Table {
		statements, work.Inferred, err = p.load.fit(ctx, spell, *work, query)
		return statements, err
	}
	if work.Inferred = p.load.first.inferred(*work); work.Conn != nil {
		columns, err := columnsOf(ctx, *work, query)
		if work.Inferred = warehouse.Names(columns); err != nil {
			return nil, err
		}
	}
	return p.load.first.inPlaceOf(spell, *work, spell.CreateEmpty(work.Target, query))
}

// Statements replaces one window. A row outside it is refused, since no later run of the window would delete it.
func (p Partitioned) Statements(ctx context.Context, spell warehouse.Speller, work Work) (statements []string, err error) {
	if work.Conn == nil {
		statements, err = p.Prepare(ctx, spell, &work)
	}
	column := cmp.Or(p.load.TimeColumn, p.load.TimestampColumn)
	start, end := partition.Literal(work.Window.Start), partition.Literal(work.Window.End)
	complaint := fmt.Sprintf("the query gives a row whose %s is NULL, or is not from %s up to %s; filter with %[1]s >= @start_date and %[1]s < @end_date", column, start, end)
	replacing := spell.ReplaceWhere(work.Target, warehouse.Rows{Query: p.rows(spell, work), Columns: work.Inferred}, p.within(spell, work.Window), complaint)
	if replacing == nil {
		return nil, ErrNeedsWarehouse
	}
	return append(statements, replacing...), err
}

func (p Partitioned) rows(spell warehouse.Speller, work Work) string {
	return p.load.first.keyed(spell, work.Windowed(partition.Literal(work.Window.Start), partition.Literal(work.Window.End)))
}

// Note implements Strategy.
func (Partitioned) Note() string {
	return "this is for one window of time; a run sends the like for each"
}
