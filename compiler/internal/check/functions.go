package check

import "rockygo/compiler/internal/types"

// Functions is what a project adds to the engine's own functions.
type Functions struct {
	// Seeded holds the folded names that the project defines.
	Seeded map[string]bool
	// Unreadable is true if the seed script could not be read, so that it may define any name.
	Unreadable bool
	// Extended is true if the project loads an extension, whose functions are not known.
	Extended bool
}

// callState is what the checker knows of the calls around an expression.
type callState struct {
	// refused is the first misfit in the body of the macro being expanded.
	refused *types.Misfit
	// optional counts the enclosing calls that may never bind their arguments.
	optional int
}
