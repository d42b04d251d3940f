package ledger

import (
	"time"

	"rockygo/internal/store"
)

// Build is what a model's table was last made from.
type Build struct {
	RunID string `json:"run_id"`
	// Logic is a digest of the query, its types and its settings.
	Logic string `json:"logic"`
	// Inputs holds what was seen of each table that it read, just before. One with no evidence is absent.
	Inputs map[string]Evidence `json:"inputs,omitempty"`
	// Output is a row count and a checksum of the table just after. Only remote state has it.
	Output string `json:"output,omitempty"`
}

// Evidence is the state of one input. Only the fields that were looked at are set.
type Evidence struct {
	// RunID is the run that had last built an upstream model.
	RunID    string    `json:"run_id,omitempty"`
	Newest   time.Time `json:"newest,omitzero"`
	Contents string    `json:"contents,omitempty"` // a row count and a checksum
}

// builds is keyed by a table's identity.
const builds bucket[Build] = "builds"

// TakeBuilds removes the records of some tables and returns them. A run holds them
// while it writes, so that no record outlives the table that it describes if the run is killed.
func (l Ledger) TakeBuilds(tables []string) (taken map[string]Build, err error) {
	taken = map[string]Build{}
	err = l.update(func(tx *store.Tx) error {
		for _, table := range tables {
			build, found, err := builds.get(tx, table)
			if found && err == nil {
				taken[table], err = build, tx.Delete(string(builds), table)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return taken, err
}

// SetBuilds stores records, by table.
func (l Ledger) SetBuilds(byTable map[string]Build) error {
	return l.update(func(tx *store.Tx) error {
		for table, build := range byTable {
			if err := builds.put(tx, table, build); err != nil {
				return err
			}
		}
		return nil
	})
}
