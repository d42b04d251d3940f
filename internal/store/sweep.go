package store

// Sweep deletes a bucket's keys that sort before a bound, but for the last few of all.
func Sweep(path, bucket, bound string, spared int, dryRun bool) (deleted, kept int, err error) {
	var old []string
	err = View(path, func(tx *Tx) error {
		return tx.ForEach(bucket, "", Backwards, func(key string, _ []byte) error {
			if kept >= spared && key < bound {
				old = append(old, key)
			} else {
				kept++
			}
			return nil
		})
	})
	if err != nil || dryRun || old == nil {
		return len(old), kept, err
	}
	return len(old), kept, Update(path, func(tx *Tx) (err error) {
		for i := 0; i < len(old) && err == nil; i++ {
			err = tx.Delete(bucket, old[i])
		}
		return err
	})
}
