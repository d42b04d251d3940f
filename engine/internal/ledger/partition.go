package ledger

import (
	"strings"
	"time"

	"rockygo/internal/store"
)

// Partition is how the last build of one partition went.
type Partition struct {
	Key    string `json:"key"`
	Status string `json:"status"`
	// At is when the run began, so that rows which came later are known not to be in it.
	At         time.Time `json:"at"`
	Rows       *int64    `json:"row_count,omitempty"` // of the write, which may have covered several
	DurationMS int64     `json:"duration_ms"`
	RunID      string    `json:"run_id"`
}

// The statuses of a Partition.
const (
	Computed    = "Computed"
	Failed      = "Failed"
	InProgress  = "InProgress"
	Interrupted = "Interrupted"
)

// partitions is keyed by a table's identity, a space and the partition's key.
const partitions bucket[Partition] = "partitions"

// Partitions returns a table's records, by key.
func (l Ledger) Partitions(table string) (byKey map[string]Partition, err error) {
	byKey = map[string]Partition{}
	err = l.view(func(tx *store.Tx) error {
		return tx.ForEach(string(partitions), table+" ", store.Forwards, func(key string, raw []byte) (err error) {
			byKey[strings.TrimPrefix(key, table+" ")], err = partitions.decode(key, raw)
			return err
		})
	})
	return byKey, err
}

// SetPartitions stores some of a table's records.
func (l Ledger) SetPartitions(table string, records []Partition) error {
	return l.update(func(tx *store.Tx) (err error) {
		for i := 0; i < len(records) && err == nil; i++ {
			err = partitions.put(tx, table+" "+records[i].Key, records[i])
		}
		return err
	})
}

// ForgetPartitions deletes a table's records.
func (l Ledger) ForgetPartitions(table string) error {
	known, err := l.Partitions(table)
	if len(known) == 0 || err != nil {
		return err
	}
	return l.update(func(tx *store.Tx) error {
		for key := range known {
			if err := tx.Delete(string(partitions), table+" "+key); err != nil {
				return err
			}
		}
		return nil
	})
}
