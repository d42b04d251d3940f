package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func oneOf(value *string, allowed ...string) choice { return choice{value, allowed} }

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(text string) error {
	if !slices.Contains(c.allowed, text) {
		return fmt.Errorf("must be one of: %s", strings.Join(c.allowed, ", "))
	}
	*c.value = text
	return nil
}

// word is a flag that refuses an empty value. An unset shell variable in
// --model "$NAME" must not come to mean every model.
type word struct {
	value       *string
	placeholder string
}

func nonEmpty(value *string, placeholder string) word { return word{value, placeholder} }

func (w word) String() string { return *w.value }
func (w word) Type() string   { return w.placeholder }

func (w word) Set(text string) error {
	if text == "" {
		return errors.New("must not be empty")
	}
	*w.value = text
	return nil
}

// seconds is a flag that takes a duration in whole seconds, and is nil until given.
type seconds struct{ value *time.Duration }

func (s *seconds) Type() string { return "SECONDS" }

func (s *seconds) String() string {
	if s.value == nil {
		return ""
	}
	return strconv.FormatInt(int64(*s.value/time.Second), 10)
}

func (s *seconds) Set(text string) error {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return errors.New("must be a whole number of seconds, 0 or more")
	}
	const longest = uint64(math.MaxInt64 / time.Second)
	s.value = new(time.Duration(min(n, longest)) * time.Second)
	return nil
}

// count is a flag that takes a positive integer.
type count int

func (c *count) Type() string   { return "N" }
func (c *count) String() string { return strconv.Itoa(int(*c)) }

func (c *count) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("must be a whole number, 1 or more")
	}
	*c = count(n)
	return nil
}

// bindings is the repeatable --var flag. The last binding of a name wins.
type bindings map[string]string

func (b *bindings) Type() string   { return "NAME=VALUE" }
func (b *bindings) String() string { return "" }

func (b *bindings) Set(text string) error {
	name, value, found := strings.Cut(text, "=")
	if !found || !isVariableName(name) {
		return errors.New("must be NAME=VALUE, where NAME has only letters, digits and _ and does not start with a digit")
	}
	if *b == nil {
		*b = bindings{}
	}
	(*b)[name] = value
	return nil
}

func isVariableName(name string) bool {
	for i, c := range name {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		digit := '0' <= c && c <= '9'
		if !letter && (!digit || i == 0) {
			return false
		}
	}
	return name != ""
}
