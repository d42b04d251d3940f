package warehouse

// Loader spells the statements that bring a query's rows into a table that
// exists. The query is evaluated once, and columns are matched by name.
type Loader interface {
	// Insert adds the rows.
	Insert(target Name, query string) []string
	// Upsert updates the rows whose keys match, NULL matching NULL, and inserts the rest. It
	// sets the given columns, or with none all. The statements fail if the query repeats a key.
	Upsert(target Name, query string, keys, update []string) []string
	// Overwrite deletes the rows whose keys the query has, NULL matching NULL, and inserts its rows.
	Overwrite(target Name, query string, keys []string) []string
	// RequireKey is a statement that fails if a table repeats a key.
	RequireKey(target Name, keys []string) string
	// Earlier subtracts an interval, such as "6 hours", from a time.
	Earlier(value, interval string) string
	// MD5 joins some strings with a separator, and gives the hash of that in lower-case hex.
	MD5(parts []string, separator string) string
}
