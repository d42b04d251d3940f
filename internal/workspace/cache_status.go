package workspace

import "time"

// CacheStatus describes the schema cache as it was when last read.
type CacheStatus struct {
	Enabled         bool // false with no connection too
	Tables, Expired int
	Newest          time.Time // when an entry was last written; zero if there is none
}

// CacheStatus tells how warm the schema cache is.
func (w *Workspace) CacheStatus(now time.Time) CacheStatus {
	status := CacheStatus{Tables: len(w.cached.tables)}
	_, status.Enabled = w.cache()
	ttl := w.policy().ttl
	for _, table := range w.cached.tables {
		if table.Expired(now, ttl) {
			status.Expired++
		}
		if table.CachedAt.After(status.Newest) {
			status.Newest = table.CachedAt
		}
	}
	return status
}
