package diag

// The codes of rules that only Postgres has.
const (
	SortAgainstDistinct Code = "E130"
	BadRecursion        Code = "E131"
)
