package warehouse

// Rows is a query that is to be loaded.
type Rows struct {
	Query string
	// Columns names its columns. They are nil only where statements are spelled with no
	// connection, and a method that cannot do without them then returns no statement.
	Columns []string
}

// Loader spells the statements that bring a query's rows into a table that
// exists. The query is evaluated once, and columns are matched by name.
type Loader interface {
	// Insert adds the rows.
	Insert(target Name, rows Rows) []string
	// Upsert updates the rows whose keys match, NULL matching NULL, and inserts the rest. It
	// sets the given columns, or with none all. The statements fail if the query repeats a key.
	Upsert(target Name, rows Rows, keys, update []string) []string
	// Overwrite deletes the rows whose keys the query has, NULL matching NULL, and inserts its rows.
	Overwrite(target Name, rows Rows, keys []string) []string
	// ReplaceWhere deletes the rows that pass a test and inserts the query's, with UTC as the session's
	// time zone. The statements fail, with a complaint, if a row of the query does not pass it.
	ReplaceWhere(target Name, rows Rows, test, complaint string) []string
	// Staged evaluates a query once, for some statements that read its rows by the name that they are given.
	// With keys, the statements fail if the query repeats one.
	Staged(target Name, query string, keys []string, use func(rows string) []string) []string
	// CreateEmpty makes a table with the query's columns and no rows, unless one exists.
	CreateEmpty(target Name, query string) string
	// ReplaceKeyed is Replace for a table, but fails and changes nothing if the query repeats a key.
	ReplaceKeyed(target Name, query string, keys []string) []string
	// Earlier subtracts an interval, such as "6 hours", from a time.
	Earlier(value, interval string) string
	// MD5 joins some strings with a separator, and gives the hash of that in lower-case hex.
	MD5(parts []string, separator string) string
}
