package dsl

import (
	"rockygo/compiler/internal/syntax"
	"rockygo/internal/text"
)

// IsKeyword reports whether a word cannot be a name.
func IsKeyword(word string) bool { return keywords[word] }

var publicKinds = [...]syntax.TokenKind{
	tokenName: syntax.NameToken, tokenKeyword: syntax.KeywordToken, tokenNumber: syntax.NumberToken,
	tokenString: syntax.StringToken, tokenDate: syntax.NumberToken, tokenSymbol: syntax.OperatorToken,
}

// Tokens returns the tokens and comments from offset start on. A step is a clause.
func Tokens(source string, start uint32) (tokens syntax.Tokens, comments []text.Span) {
	p := &parser{scanner: scanner{source: source, offset: int(start), lowered: &Lowered{}}}
	p.advance()
	var open []int
	for p.advance(); p.tok.kind != tokenEnd; p.advance() {
		t := syntax.Token{Span: p.tok.Span, Word: p.tok.text, Kind: publicKinds[p.tok.kind], Partner: -1}
		switch last := len(open) - 1; {
		case t.Kind == syntax.StringToken:
			t.Word = ""
		case t.Opens():
			t.Kind, open = syntax.PunctuationToken, append(open, len(tokens))
		case t.Closes():
			t.Kind, open = syntax.PunctuationToken, pair(tokens, open, &t)
		case t.Word == "," || t.Word == "." || t.Word == ":":
			t.Kind = syntax.PunctuationToken
		case p.atStep() && (t.Word != "sort" || last < 0 || tokens[open[last]].Word != "("):
			previous := tokens.At(len(tokens) - 1)
			t.Kind, t.Clause, open = syntax.KeywordToken, t.Word != "join" || !previous.Clause || stepWords[previous.Word], nil
		}
		tokens = append(tokens, t)
	}
	return tokens, p.lowered.Comments
}

// pair gives a closing bracket, which is about to be appended, the nearest open one of its kind.
func pair(tokens syntax.Tokens, open []int, closer *syntax.Token) (stillOpen []int) {
	for last := len(open) - 1; last >= 0; last-- {
		if opener := &tokens[open[last]]; (opener.Word == "{") == (closer.Word == "}") {
			opener.Partner, closer.Partner = len(tokens), open[last]
			return open[:last]
		}
	}
	return nil
}

// StepAt returns where the step that holds an offset of the source starts, and its keyword.
// Every kind of join is "join". The keyword is "" before the first step.
func (l *Lowered) StepAt(offset uint32) (start uint32, keyword string) {
	for _, step := range l.steps {
		if step.Start <= offset {
			start, keyword = step.Start, step.text
		}
	}
	return start, keyword
}

// Constructs returns the spans of the source that gave some SQL: expressions, names and pipelines.
func (l *Lowered) Constructs() []text.Span {
	spans := make([]text.Span, len(l.places))
	for i, p := range l.places {
		spans[i] = p.source
	}
	return spans
}
