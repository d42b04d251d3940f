//go:build !unix

package cli

import "os"

// takeStdio keeps standard output from any other Go code.
func takeStdio() (in, out *os.File, _ error) {
	out, os.Stdout = os.Stdout, os.Stderr
	return os.Stdin, out, nil
}
