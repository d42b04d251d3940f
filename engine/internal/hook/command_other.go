//go:build !unix

package hook

import "os/exec"

// endWithDescendants can do nothing without process groups: cancelling kills the shell alone.
func endWithDescendants(*exec.Cmd) {}
