package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"rockygo/engine/internal/ledger"
	"rockygo/engine/internal/replicate"
	"rockygo/internal/boundary"
	"rockygo/internal/project"
)

// recorder stores watermarks and the checkpoint behind the copies. Those that
// end while it writes are stored together, so it never holds a copy up.
type recorder struct {
	*execution
	copier *replicate.Copier
	copied chan *tableCopy
	hurry  chan struct{}
	done   sync.WaitGroup
	failed error
}

// recordEvery spaces the writes of a run of many small tables.
const recordEvery = 250 * time.Millisecond

func (x *execution) startRecorder(ctx context.Context, copier *replicate.Copier) *recorder {
	r := &recorder{execution: x, copier: copier, copied: make(chan *tableCopy, len(x.replication.copies)), hurry: make(chan struct{})}
	r.done.Go(func() {
		for first := range r.copied {
			batch := []*tableCopy{first}
			for len(r.copied) > 0 {
				batch = append(batch, <-r.copied)
			}
			// What has been copied is recorded after Ctrl-C too.
			r.record(context.WithoutCancel(ctx), batch)
			select {
			case <-time.After(recordEvery):
			case <-r.hurry:
			}
		}
	})
	return r
}

func (r *recorder) add(c *tableCopy) { r.copied <- c }

// stop only warns of a failure: the rows are safe, and the next run goes by the targets.
func (r *recorder) stop() {
	close(r.copied)
	close(r.hurry)
	if r.done.Wait(); r.failed != nil {
		r.warn("the state file is behind the warehouse, which the next run mends: %v", r.failed)
	}
}

// watermarksAtOnce bounds the size of one query.
const watermarksAtOnce = 100

func (r *recorder) record(ctx context.Context, batch []*tableCopy) {
	checkpoint := &r.replication.checkpoint
	var marks []ledger.Watermark
	timed := map[string][]*tableCopy{} // by the type of their timestamps
	for _, c := range batch {
		if checkpoint.Copied = append(checkpoint.Copied, c.Target.String()); c.Strategy == project.Incremental {
			kind := c.TimestampType(c.found.Source.Columns)
			timed[kind] = append(timed[kind], c)
		} else {
			marks = append(marks, ledger.Watermark{Table: c.Target.String()}) // one from an earlier strategy is void
		}
	}
	for _, alike := range timed {
		for some := range slices.Chunk(alike, watermarksAtOnce) {
			marks = append(marks, r.watermarks(ctx, some)...)
		}
	}
	if r.shadow != nil {
		return // its watermarks are only for the report
	}
	if err := r.ledger().Advance(*checkpoint, marks); err != nil {
		r.failed = err
	}
	boundary.Pass("watermarks stored")
}

func (r *recorder) watermarks(ctx context.Context, copies []*tableCopy) (marks []ledger.Watermark) {
	values, err := r.copier.Watermarks(ctx, tablesOf(copies)...)
	if err != nil {
		r.failed = err
		return nil
	}
	for i, value := range values {
		copies[i].result.Watermark = value
		marks = append(marks, ledger.Watermark{Table: copies[i].Target.String(), Value: value, UpdatedAt: time.Now().UTC().Truncate(time.Second)})
	}
	return marks
}
