package ledger

import "rockygo/internal/store"

// Shadow says that a table or view was made by a shadow or branch run, which may therefore replace it.
type Shadow struct {
	// Of identifies the production table that it stands for.
	Of     string `json:"of"`
	Branch string `json:"branch,omitempty"`
	// Model is the fingerprint of the model that last built it, if one did.
	Model string `json:"model_fingerprint,omitempty"`
}

// shadows is keyed by a table's identity.
const shadows bucket[Shadow] = "shadows"

// Shadows returns the records, by table.
func (l Ledger) Shadows() (byTable map[string]Shadow, err error) {
	byTable = map[string]Shadow{}
	err = l.view(func(tx *store.Tx) error {
		keys, values, err := shadows.all(tx)
		for i, key := range keys {
			byTable[key] = values[i]
		}
		return err
	})
	return byTable, err
}

// SetShadows stores records, by table, and forgets those that are nil.
func (l Ledger) SetShadows(byTable map[string]*Shadow) error {
	return l.update(func(tx *store.Tx) (err error) {
		for table, shadow := range byTable {
			if shadow == nil {
				err = tx.Delete(string(shadows), table)
			} else {
				err = shadows.put(tx, table, *shadow)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
