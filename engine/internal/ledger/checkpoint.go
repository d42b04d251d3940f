package ledger

import (
	"slices"
	"time"

	"rockygo/internal/store"
)

// Checkpoint is how far one replication run got.
type Checkpoint struct {
	RunID     string    `json:"run_id"`
	StartedAt time.Time `json:"started_at"`
	Pipeline  string    `json:"pipeline"`
	Filter    string    `json:"filter"`
	// Endpoint identifies the warehouse that was written.
	Endpoint string `json:"endpoint"`
	// Planned and Copied list targets. They are dropped once the run can no longer be resumed.
	Planned []string `json:"planned,omitempty"`
	Copied  []string `json:"copied,omitempty"`
	// Status is the run's, and "" if it never ended.
	Status       string `json:"status,omitempty"`
	SupersededBy string `json:"superseded_by,omitempty"`
}

// Unchecked reports whether every table was copied by a run that then stopped before its checks were recorded.
func (c *Checkpoint) Unchecked() bool {
	return c.Status == "" && c.SupersededBy == "" && len(c.Copied) >= len(c.Planned)
}

// key sorts checkpoints by age.
func (c *Checkpoint) key() string {
	return c.StartedAt.UTC().Format("2006-01-02T15:04:05.000000000Z ") + c.RunID
}

const checkpoints bucket[Checkpoint] = "checkpoints"

// Checkpoints lists the checkpoints, the newest first.
func (l Ledger) Checkpoints() (all []Checkpoint, err error) {
	err = l.view(func(tx *store.Tx) error {
		_, all, err = checkpoints.all(tx)
		return err
	})
	slices.Reverse(all)
	return all, err
}

// Advance stores a checkpoint, and with it the watermarks of the tables that it has gained.
func (l Ledger) Advance(c Checkpoint, marks []Watermark) error {
	return l.update(func(tx *store.Tx) error {
		if err := putWatermarks(tx, marks); err != nil {
			return err
		}
		return checkpoints.put(tx, c.key(), c)
	})
}

// checkpointsKept bounds the checkpoints that have nothing left to resume. They serve only to say so.
const checkpointsKept = 100

// Close stores the checkpoint of a run that has been recorded, and its sources'
// change markers. It supersedes the older ones whose every table this run has dealt with.
func (l Ledger) Close(c Checkpoint, succeeded bool, changeMarkers map[string]string) error {
	planned := map[string]bool{}
	for _, target := range c.Planned {
		planned[target] = true
	}
	return l.update(func(tx *store.Tx) error {
		for target, marker := range changeMarkers {
			if err := markers.put(tx, target, marker); err != nil {
				return err
			}
		}
		_, all, err := checkpoints.all(tx)
		for i := 0; i < len(all) && err == nil; i++ {
			switch old := all[i]; {
			case old.Planned == nil && i < len(all)-checkpointsKept:
				err = tx.Delete(string(checkpoints), old.key())
			case old.Planned == nil, old.RunID == c.RunID, old.Endpoint != c.Endpoint:
			case !slices.ContainsFunc(old.Planned, func(target string) bool { return !planned[target] }):
				old.SupersededBy, old.Planned, old.Copied = c.RunID, nil, nil
				err = checkpoints.put(tx, old.key(), old)
			}
		}
		if err != nil {
			return err
		}
		if succeeded {
			c.Planned, c.Copied = nil, nil
		}
		return checkpoints.put(tx, c.key(), c)
	})
}
