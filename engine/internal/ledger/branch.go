package ledger

import (
	"fmt"
	"strings"
	"time"

	"rockygo/internal/store"
)

// Branch is a named schema that runs write to in place of production.
type Branch struct {
	Name        string    `json:"name"`
	Schema      string    `json:"schema_prefix"`
	CreatedBy   string    `json:"created_by"`
	CreatedAt   time.Time `json:"created_at"`
	Description *string   `json:"description"`
}

const branches bucket[Branch] = "branches"

// Branches lists the branches by name.
func (l Ledger) Branches() (all []Branch, err error) {
	err = l.view(func(tx *store.Tx) error {
		_, all, err = branches.all(tx)
		return err
	})
	return all, err
}

// AddBranch stores a new branch. Names that differ only by case would share a schema, so they clash.
func (l Ledger) AddBranch(branch Branch) error {
	return l.update(func(tx *store.Tx) error {
		names, _, err := branches.all(tx)
		if err != nil {
			return err
		}
		for _, name := range names {
			if strings.EqualFold(name, branch.Name) {
				return fmt.Errorf("the branch %s already exists", name)
			}
		}
		return branches.put(tx, branch.Name, branch)
	})
}

// DeleteBranch forgets a branch, and reports whether there was one. Its Shadows are kept, as its tables are.
func (l Ledger) DeleteBranch(name string) (found bool, err error) {
	err = l.update(func(tx *store.Tx) error {
		if _, found, err = branches.get(tx, name); err != nil {
			return err
		}
		return tx.Delete(string(branches), name)
	})
	return found, err
}
