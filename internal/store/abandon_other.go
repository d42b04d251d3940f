//go:build !unix

package store

import "os"

// abandon lets go of a file that bbolt panicked over while opening.
func abandon(file *os.File) { file.Close() }
