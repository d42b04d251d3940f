package compiler

import "rockygo/internal/text"

// FileEdit replaces a span of a file. A file that does not exist yet has no text.
type FileEdit struct {
	text.Location
	Text string
}
