package dsl

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rockygo/compiler/internal/diag"
	"rockygo/internal/text"
)

// parser reads a model. After an error it goes on from the next step.
type parser struct {
	scanner
	tok, ahead token
	// end is where the last token that was read ends.
	end uint32
	// depth counts the enclosing expressions, and arms those of them that are a match.
	depth, arms int
}

func (p *parser) advance() token {
	t := p.tok
	p.tok, p.ahead, p.end = p.ahead, p.next(), max(p.end, t.End)
	return t
}

func (p *parser) accept(word string) bool {
	if !p.tok.is(word) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) since(start uint32) text.Span {
	return text.Span{Start: start, End: max(start, p.end)}
}

// hints says what to write in place of SQL's way of putting things.
var hints = map[string]string{
	"=": "compare with `==`", "<>": "compare with `!=`", ";": "a model needs no `;`",
	"order": "write `sort`, and then the names", "by": "the names follow with no `by`", "in": "compare with `==` and `or`",
	"limit": "write `take`", "having": "write `where` after the `group`", "filter": "write `where`",
}

func (p *parser) expected(what string) {
	found, at := "`"+p.tok.In(p.source)+"`", p.tok.Span
	if p.tok.kind == tokenEnd {
		found, at = "the end of the file", text.Span{Start: p.end, End: p.end}
	}
	help := ""
	if p.tok.kind != tokenString {
		help = hints[p.tok.text]
	}
	switch lower := strings.ToLower(p.tok.text); {
	case p.tok.kind == tokenName && keywords[lower]:
		help = "keywords are lower case: write `" + lower + "`"
	case p.tok.kind == tokenKeyword && help == "" && strings.HasSuffix(what, "name"):
		help = "a keyword cannot be a name"
	case p.tok.kind == tokenName && what == aStep && help == "":
		help = cmp.Or(diag.DidYouMean(text.Nearest(p.tok.text, maps.Keys(stepWords))),
			"the steps are "+diag.List(slices.Sorted(maps.Keys(stepWords)), "and"))
	case what == "`:`":
		help = "write each field as `name: expression`"
	case what == "`{`" && help == "":
		help = "the list goes in braces"
	}
	p.lowered.fail(at, "expected "+what+", found "+found, help)
}

func (p *parser) expect(word string) bool {
	found := p.accept(word)
	if !found {
		p.expected("`" + word + "`")
	}
	return found
}

// missingName stands where a name was expected.
const missingName = "_"

func (p *parser) name() token {
	if p.tok.kind != tokenName {
		p.expected("a name")
		return token{text.Span{Start: p.end, End: p.end}, tokenName, missingName}
	}
	return p.advance()
}

// list parses items with commas between them.
func (p *parser) list(item func()) {
	for item(); p.accept(","); {
		item()
	}
}

// braced parses items in braces, where commas may be left out.
func (p *parser) braced(item func()) {
	if !p.expect("{") {
		return
	}
	p.rest(item)
}

func (p *parser) rest(item func()) {
	for !p.tok.is("}") && p.tok.kind != tokenEnd && (p.tok.kind != tokenKeyword || !stepWords[p.tok.text] || p.ahead.is(":")) {
		before := p.tok
		if item(); p.tok == before {
			p.advance()
		}
		p.accept(",")
	}
	p.expect("}")
}

func (p *parser) model() (m model) {
	p.end = uint32(p.offset)
	p.advance()
	p.advance()
	if p.tok.kind == tokenEnd {
		p.lowered.fail(p.since(p.end), "the model is empty", "start a pipeline with `from TABLE`")
	}
	for p.tok.is("let") {
		p.lowered.steps = append(p.lowered.steps, p.advance())
		name := p.name()
		p.expect("=")
		m.lets = append(m.lets, binding{name, p.pipeline()})
	}
	for m.main = p.pipeline(); p.tok.kind != tokenEnd; p.pipeline() {
		p.lowered.fail(p.tok.Span, "`"+p.tok.text+"` cannot follow the main pipeline", "name each earlier pipeline with `let NAME = …`, and put the main one last")
		p.advance()
	}
	return m
}

const aStep = "a step"

var stepWords = wordSet("let from where derive group select join sort take distinct replicate")

// pipeline parses steps up to a let or a second from.
func (p *parser) pipeline() (line pipeline) {
	start := p.tok
	for p.tok.kind != tokenEnd && !p.tok.is("let") && (!p.tok.is("from") || line.from.parts == nil) {
		switch {
		case p.accept("|"):
		case p.tok.is("from"):
			p.lowered.steps = append(p.lowered.steps, p.advance())
			line.from = p.table()
		case p.atStep():
			line.steps = append(line.steps, p.step())
		default:
			p.expected(aStep)
			p.advance()
		}
	}
	if line.from.parts == nil {
		at := start.Span
		if start.kind == tokenEnd {
			at = p.since(p.end)
		}
		p.lowered.fail(at, "this pipeline reads nothing", "start it with `from TABLE`")
	}
	line.Span = p.since(start.Start)
	return line
}

func (p *parser) atStep() bool {
	return p.tok.kind == tokenKeyword && stepWords[p.tok.text] || p.joinPrefix() != ""
}

// joinPrefix returns the kind of join that the next word announces, or "".
func (p *parser) joinPrefix() string {
	kind, joined := strings.CutSuffix(p.tok.text, "_join")
	if p.tok.kind == tokenName && (joined || p.ahead.is("join")) && slices.Contains([]string{"left", "right", "full", "cross"}, kind) {
		return kind
	}
	return ""
}

func (p *parser) atName() bool { return p.tok.kind == tokenName && p.joinPrefix() == "" }

func (p *parser) table() (t table) {
	for t.parts = []token{p.name()}; p.accept("."); {
		t.parts = append(t.parts, p.name())
	}
	if t.alias = t.parts[len(t.parts)-1]; p.accept("as") {
		t.alias = p.name()
	}
	return t
}

func (p *parser) step() (s step) {
	start := p.tok.Start
	if s.joinKind = p.joinPrefix(); s.joinKind != "" && p.tok.text == s.joinKind {
		p.advance()
	}
	if s.keyword = p.advance(); s.joinKind != "" {
		s.keyword.text = "join"
	}
	p.lowered.steps = append(p.lowered.steps, token{p.since(start), tokenKeyword, s.keyword.text})
	switch s.keyword.text {
	case "where":
		s.x = p.expr()
	case "derive":
		s.fields = p.fields()
	case "group":
		if p.tok.kind == tokenName {
			p.list(func() { s.columns = append(s.columns, p.column()) })
		}
		if s.fields = p.fields(); s.columns == nil && s.fields == nil {
			p.lowered.fail(s.keyword.Span, "this `group` has neither keys nor fields", "")
		}
	case "select":
		if p.braced(func() { s.columns = append(s.columns, p.selected()) }); s.columns == nil {
			p.lowered.fail(s.keyword.Span, "this `select` lists no column", "")
		}
	case "join":
		p.join(&s)
	case "sort":
		if p.atName() {
			p.list(func() { s.columns = append(s.columns, p.sortKey()) })
		}
	case "take":
		s.x = p.count()
	}
	return s
}

func (p *parser) fields() (fields []field) {
	p.braced(func() {
		name := p.name()
		if p.expect(":") {
			fields = append(fields, field{name, p.expr()})
		}
	})
	return fields
}

func (p *parser) selected() *expr {
	if p.tok.is("*") {
		return &expr{Span: p.advance().Span, kind: star, precedence: precAtom}
	}
	return p.column()
}

func (p *parser) column() *expr {
	x := &expr{kind: column, precedence: precAtom, name: p.name()}
	if x.Span = x.name.Span; p.accept(".") {
		x.qualifier, x.name = x.name, p.name()
		x.Span = p.since(x.Start)
	}
	return x
}

func (p *parser) sortKey() *expr {
	key := p.column()
	key.descending = !p.accept("asc") && p.accept("desc")
	return key
}

func (p *parser) join(s *step) {
	s.table = p.table()
	switch on := p.tok; {
	case p.accept("on"):
		if p.list(func() { s.keys = append(s.keys, p.name()) }); s.joinKind == "cross" {
			p.lowered.fail(on.Span, "a cross join takes no `on`", "write `join` to match rows by key")
		}
	case s.joinKind != "cross":
		p.lowered.fail(p.since(s.keyword.Start), "this join has no `on`", "name its keys, as in `on id`, or write `cross join`")
	}
	if p.accept("{") {
		p.expect("keep")
		p.rest(func() { s.columns = append(s.columns, p.column()) })
	}
}

func (p *parser) count() *expr {
	digits := strings.ReplaceAll(p.tok.text, "_", "")
	if _, err := strconv.ParseUint(digits, 10, 64); err != nil || p.tok.kind != tokenNumber {
		p.expected("a whole number of rows that fits in 64 bits")
		return nil
	}
	return &expr{Span: p.advance().Span, precedence: precAtom, text: digits}
}
