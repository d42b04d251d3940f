package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"rockygo/internal/dialect"
	"rockygo/internal/text"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenQuoted
	tokenString
	tokenNumber
	tokenOpaque // a parameter, or a bit or hex string
	tokenMarker
	tokenOperator
	tokenPunctuation
)

type token struct {
	text.Span
	// word is what the grammar matches on: a folded word, an operator or a
	// punctuation mark. It is empty for quoted text, which matches nothing.
	word string
	// closer is the index of the bracket that closes this one, or 0.
	closer int32
	kind   tokenKind
	class  dialect.KeywordClass
}

// scanner splits source into tokens and comments.
type scanner struct {
	src      string
	dialect  *dialect.Dialect
	at       int
	tokens   []token
	comments []text.Span
	open     []int // unclosed brackets, as indexes of tokens
	// signsEnd is the end of a run of + and - already known to be single operators.
	signsEnd int
	err      *Error
}

// scan appends the tokens from s.at on, and then one tokenEnd.
func (s *scanner) scan() {
	for s.skipSpace(); s.at < len(s.src); s.skipSpace() {
		start := s.at
		s.emit(start, s.next())
	}
	s.tokens = append(s.tokens, token{Span: text.SpanOf(s.at, s.at)})
}

func (s *scanner) emit(start int, kind tokenKind) {
	tok := token{Span: text.SpanOf(start, s.at), kind: kind}
	switch kind {
	case tokenWord:
		tok.word = dialect.Fold(s.src[start:s.at])
		tok.class = s.dialect.Keyword(tok.word)
	case tokenOperator:
		tok.word = s.src[start:s.at]
	case tokenPunctuation:
		tok.word = s.src[start:s.at]
		s.pairBrackets(tok.word[0])
	}
	s.tokens = append(s.tokens, tok)
}

func (s *scanner) pairBrackets(c byte) {
	switch c {
	case '(', '[', '{':
		s.open = append(s.open, len(s.tokens))
	case ')', ']', '}':
		if last := len(s.open) - 1; last >= 0 {
			s.tokens[s.open[last]].closer = int32(len(s.tokens))
			s.open = s.open[:last]
		}
	}
}

// peek returns the byte n ahead, or 0 past the end.
func (s *scanner) peek(n int) byte {
	if s.at+n < len(s.src) {
		return s.src[s.at+n]
	}
	return 0
}

func (s *scanner) next() tokenKind {
	c := s.peek(0)
	switch {
	case s.peek(1) == '\'' && strings.IndexByte("eEnNxXbB", c) >= 0:
		return s.prefixedString(c | 0x20)
	case isWordStart(c):
		s.skipWord()
		return tokenWord
	case isDigit(c), c == '.' && isDigit(s.peek(1)):
		s.number()
		return tokenNumber
	case c == '\'':
		s.quoted("string", false)
		return tokenString
	case c == '"', c == '`':
		s.quoted("quoted name", false)
		return tokenQuoted
	case c == '$', c == '?':
		return s.dollarOrParameter()
	case c == '@' && s.markerLength() > 0:
		s.at += s.markerLength()
		return tokenMarker
	case isOperator(c):
		s.operator()
		return tokenOperator
	case c == ':' && (s.peek(1) == ':' || s.peek(1) == '='):
		s.at++
	}
	s.at++
	return tokenPunctuation
}

func (s *scanner) skipSpace() {
	for s.at < len(s.src) {
		switch c := s.src[s.at]; {
		case c == ' ' || '\t' <= c && c <= '\r':
			s.at++
		case c == '-' && s.peek(1) == '-', c == '/' && s.peek(1) == '*':
			s.comment()
		case c >= utf8.RuneSelf && s.wideSpace() > 0:
			s.at += s.wideSpace()
		default:
			return
		}
	}
}

// wideSpace returns the size of a non-ASCII space here, or 0. They arrive with
// SQL pasted from documents, and DuckDB reads them as spaces.
func (s *scanner) wideSpace() int {
	r, size := utf8.DecodeRuneInString(s.src[s.at:])
	if unicode.Is(unicode.Zs, r) || r == '\u200B' || r == '\u2060' || r == '\uFEFF' {
		return size
	}
	return 0
}

func (s *scanner) comment() {
	start := s.at
	if s.peek(0) == '/' {
		s.blockComment()
	} else if length := strings.IndexAny(s.src[start:], "\r\n"); length >= 0 {
		s.at += length
	} else {
		s.at = len(s.src)
	}
	s.comments = append(s.comments, text.SpanOf(start, s.at))
}

func (s *scanner) blockComment() {
	start := s.at
	for depth := 0; s.at < len(s.src); {
		switch {
		case s.peek(0) == '/' && s.peek(1) == '*':
			depth++
			s.at += 2
		case s.peek(0) == '*' && s.peek(1) == '/':
			s.at += 2
			if depth--; depth == 0 {
				return
			}
		default:
			s.at++
		}
	}
	s.unclosed(start, "comment", "*/")
	s.emit(start, tokenOpaque) // so that the text it swallows is not dropped in silence
}

func (s *scanner) unclosed(start int, what, closer string) {
	s.at = len(s.src)
	if s.err == nil {
		s.err = &Error{Span: text.SpanOf(start, start+len(closer)), Message: "this " + what + " is never closed", Help: "end it with " + closer}
	}
}

func (s *scanner) skipWord() {
	for c := s.peek(0); isWordStart(c) || isDigit(c) || c == '$'; c = s.peek(0) {
		if c >= utf8.RuneSelf && s.wideSpace() > 0 {
			return
		}
		s.at++
	}
}

func (s *scanner) number() {
	s.digits()
	if s.peek(0) == '.' {
		s.at++
		s.digits()
	}
	if s.peek(0)|0x20 != 'e' {
		return
	}
	sign := 0
	if s.peek(1) == '+' || s.peek(1) == '-' {
		sign = 1
	}
	if isDigit(s.peek(1 + sign)) {
		s.at += 1 + sign
		s.digits()
	}
}

func (s *scanner) digits() {
	for isDigit(s.peek(0)) || s.peek(0) == '_' && isDigit(s.peek(1)) {
		s.at++
	}
}

func (s *scanner) prefixedString(prefix byte) tokenKind {
	s.at++
	s.quoted("string", prefix == 'e')
	if prefix == 'x' || prefix == 'b' {
		return tokenOpaque
	}
	return tokenString
}

// quoted passes text in which the quote is written twice, or after a backslash where those escape.
func (s *scanner) quoted(what string, backslashes bool) {
	start, quote := s.at, s.peek(0)
	for s.at++; s.at < len(s.src); s.at++ {
		switch c := s.src[s.at]; {
		case c == '\\' && backslashes, c == quote && s.peek(1) == quote:
			s.at++
		case c == quote:
			s.at++
			return
		}
	}
	s.unclosed(start, what, string(quote))
}

// dollarOrParameter passes $tag$text$tag$, $name, $1, ? or ?1.
func (s *scanner) dollarOrParameter() tokenKind {
	start := s.at
	for s.at++; isWordStart(s.peek(0)) || isDigit(s.peek(0)); {
		s.at++
	}
	if s.src[start] != '$' || s.peek(0) != '$' {
		return tokenOpaque
	}
	s.at++
	tag := s.src[start:s.at]
	if length := strings.Index(s.src[s.at:], tag); length >= 0 {
		s.at += length + len(tag)
	} else {
		s.unclosed(start, "string", tag)
	}
	return tokenString
}

// markerLength returns the length of a strategy's marker here, or 0.
func (s *scanner) markerLength() int {
	for _, marker := range [...]string{"@start_date", "@end_date", "@incremental_filter"} {
		if after := s.peek(len(marker)); strings.HasPrefix(s.src[s.at:], marker) && !isWordStart(after) && !isDigit(after) {
			return len(marker)
		}
	}
	return 0
}

// operator passes the longest operator. As in Postgres, one made only of
// standard characters cannot end in a sign, so that a*-1 is a product.
func (s *scanner) operator() {
	start := s.at
	if s.at++; start < s.signsEnd {
		return
	}
	for isOperator(s.peek(0)) && !s.endsOperator() {
		s.at++
	}
	if run := s.src[start:s.at]; len(run) > 1 && !strings.ContainsAny(run, "~!@%^&|") {
		s.signsEnd = s.at
		s.at = start + max(len(strings.TrimRight(run, "+-")), 1)
	}
}

func (s *scanner) endsOperator() bool {
	c, after := s.peek(0), s.peek(1)
	return c == '-' && after == '-' || c == '/' && after == '*' || c == '@' && s.markerLength() > 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordStart(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf
}

func isOperator(c byte) bool {
	switch c {
	case '+', '-', '*', '/', '<', '>', '=', '~', '!', '@', '%', '^', '&', '|':
		return true
	}
	return false
}

// unquote returns the content of a string or quoted name, closed or not.
// Backslash escapes stay as written: no check depends on them.
func unquote(quoted string) string {
	if quoted[0] == '$' {
		tag := quoted[:strings.IndexByte(quoted[1:], '$')+2]
		return strings.TrimSuffix(quoted[len(tag):], tag)
	}
	if isWordStart(quoted[0]) {
		quoted = quoted[1:]
	}
	quote := quoted[:1]
	return strings.ReplaceAll(strings.TrimSuffix(quoted[1:], quote), quote+quote, quote)
}

// Comments returns the spans of the comments in src.
func Comments(src string, d *dialect.Dialect) []text.Span {
	s := scanner{src: src, dialect: d}
	s.scan()
	return s.comments
}
