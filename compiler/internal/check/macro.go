package check

import (
	"sync"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
)

// maxMacroDepth is deeper than any built-in macro goes, unless it calls itself.
const maxMacroDepth = 6

var macroBodies sync.Map // SQL to syntax.Expr

// macro types a built-in macro by checking its body on the arguments.
func (c *checker) macro(function *dialect.Function, args []value) value {
	var matches []dialect.Signature
	for _, signature := range function.Signatures {
		if len(signature.Params) == len(args) {
			matches = append(matches, signature)
		}
	}
	if len(matches) != 1 || c.macros == maxMacroDepth || !c.Dialect.Exact {
		return value{}
	}
	s := &scope{params: make(map[string]value, len(args))}
	for i, arg := range args {
		param := matches[0].Params[i]
		if arg.Name != "" {
			param, arg.Name = arg.Name, ""
		}
		s.params[dialect.Fold(param)] = arg
	}
	body, ok := macroBodies.Load(matches[0].Result)
	if !ok {
		body, _ = macroBodies.LoadOrStore(matches[0].Result, syntax.ParseExpr(matches[0].Result, c.Dialect))
	}
	c.macros++
	defer func() { c.macros-- }()
	x, _ := body.(syntax.Expr)
	return c.expr(s, x)
}
