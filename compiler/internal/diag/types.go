package diag

// The codes for operands that do not fit.
const (
	AggregateType        Code = "E042"
	MaybeAggregateType   Code = "W042"
	ComparedWithNumber   Code = "E043"
	MaybeComparedAsText  Code = "W043"
	UnknownFunction      Code = "E057"
	MaybeUnknownFunction Code = "W057"
	ArgumentCount        Code = "E068"
	MaybeArgumentCount   Code = "W068"
	UncheckedFunction    Code = "E073"
	Misfit               Code = "E100"
	FutileCast           Code = "W120"
	OutdatedSyntax       Code = "W121"
)
