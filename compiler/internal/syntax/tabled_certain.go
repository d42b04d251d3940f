package syntax

import (
	"slices"
	"strings"
)

// infixOnly lists the operators that need a value on each side.
var infixOnly = []string{"=", "==", "<>", "!=", "<=", ">=", "<=>", "||", "/", "%"}

// certainFault returns an error that the tokens alone prove, or nil. Our grammar of
// a Tabled dialect has gaps, but its strings, comments and operators are the engine's.
func (p *parser) certainFault() *Error {
	if strings.HasSuffix(p.err.Message, "is never closed") && !strings.ContainsAny(p.src, "‘“") { // which ClickHouse takes for quotes
		return p.err
	}
	var open []*token
	for i := range len(p.tokens) - 1 {
		switch tok, next := &p.tokens[i], &p.tokens[i+1]; {
		case tok.word == "(":
			open = append(open, tok)
		case tok.word == ")" && len(open) == 0:
			return &Error{Span: tok.Span, Message: "this `)` closes nothing", Help: "remove it"}
		case tok.word == ")":
			open = open[:len(open)-1]
		case slices.Contains(infixOnly, tok.word) && (slices.Contains(infixOnly, next.word) || next.kind == tokenEnd):
			return &Error{Span: tok.Span, Message: "expected an expression after " + p.describe(tok)}
		}
	}
	if len(open) > 0 {
		return &Error{Span: open[len(open)-1].Span, Message: "this `(` is never closed", Help: "end it with )"}
	}
	return nil
}
