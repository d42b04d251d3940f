// Package boundary marks the moments of a run between one durable write and the
// next, so that a test can stop the process at each of them.
package boundary

// Hook is told of each boundary. Only tests set it, before anything runs.
var Hook func(name string)

// Pass marks a boundary. It may be called from any goroutine.
func Pass(name string) {
	if Hook != nil {
		Hook(name)
	}
}
