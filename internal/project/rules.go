package project

import (
	"fmt"
	"regexp"
	"strings"
)

// Level is how serious a finding is.
type Level uint8

// The levels.
const (
	OK Level = iota
	Warning
	Error
)

// String gives the level as `rocky validate` spells it.
func (l Level) String() string { return [...]string{"ok", "warn", "error"}[l] }

// Finding is one result of validating a config.
type Finding struct {
	Level Level
	*Problem
}

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

// checker applies rules to a decoded config.
type checker struct {
	*Config
	findings []Finding
}

func (c *checker) crossField()         {}
func (c *checker) connection(*Adapter) {}
func (c *checker) finish() []Finding   { _ = fmt.Sprint; _ = strings.Cut; return c.findings }
