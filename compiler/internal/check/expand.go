package check

import "rockygo/compiler/internal/syntax"

// expansion checks a call that can stand for several columns: COLUMNS, UNPACK or UNNEST.
func (c *checker) expansion(s *scope, call *syntax.Call) (v value, is bool) {
	switch call.Function.Key() {
	case "columns", "unpack":
		c.arguments(s, call)
		c.expands = true
		return value{}, true
	case "unnest", "unlist":
		return c.unnest(c.arguments(s, call)), true
	}
	return value{}, false
}

// unpacked gives the arguments that *COLUMNS(…) stands for. If they are not
// known it sets c.expands, and the caller cannot count its arguments.
func (c *checker) unpacked(s *scope, call *syntax.Call) (args []value, is bool) {
	if call.Function.Key() != "unpack" {
		return nil, false
	}
	return []value{c.expr(s, call)}, true
}

// starValue checks a * inside an expression.
func (c *checker) starValue(s *scope, star *syntax.Star) value {
	c.expands = true
	for _, item := range star.Replace {
		c.expr(s, item.X)
	}
	return value{}
}

// unnest gives a list's elements. On a struct, or with options, it makes a column of each field.
func (c *checker) unnest(args []value) value {
	if len(args) != 1 || args[0].Type.Element() == nil {
		c.expands = true
		return value{}
	}
	return c.typed(args[0].Type.Element(), false)
}
