//go:build !cgo

package pgquery

const linked = false

func objection(string) (message string, character int) { return "", 0 }
