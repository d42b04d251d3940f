package schemacache

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rockygo/internal/text"
)

// parser reads a schema file token by token, so that every fault has a place.
// After the first fault it reads nothing more, and its loops end.
type parser struct {
	file    *text.File
	decoder *jsontext.Decoder
	fault   *FileError

	// Scratch space for the table being read.
	columns     []Column
	columnNames map[string]struct{}
}

// token is a JSON token and its place. Its kind is 0 after a fault.
type token struct {
	kind jsontext.Kind
	text.Span
}

func newParser(file *text.File) *parser {
	// The parser finds repeated keys itself, faster and with better words.
	decoder := jsontext.NewDecoder(strings.NewReader(file.Text), jsontext.AllowDuplicateNames(true))
	return &parser{file: file, decoder: decoder, columnNames: map[string]struct{}{}}
}

func (p *parser) document() ([]Table, error) {
	var tables []Table
	open := p.expect('{', `an object such as {"version": 1, "tables": {}}`)
	p.fields(open, []string{"version", "tables", "$schema"}, 2, func(key string) {
		switch key {
		case "version":
			p.version()
		case "tables":
			tables = p.tables()
		default:
			p.expect('"', "a string")
		}
	})
	if p.fault == nil {
		if rest := strings.TrimLeft(p.file.Text[p.decoder.InputOffset():], jsonSpace); rest != "" {
			p.fail(text.SpanOf(len(p.file.Text)-len(rest), len(p.file.Text)), "unexpected text after the closing brace")
		}
	}
	if p.fault != nil {
		return nil, p.explained()
	}
	return tables, nil
}

// explained prefers "too new" to a fault that is only a newer version's syntax,
// met before the version itself.
func (p *parser) explained() *FileError {
	var header struct {
		Version int `json:"version"`
	}
	if json.Unmarshal([]byte(p.file.Text), &header) == nil && header.Version > fileVersion {
		p.fault.Message = fmt.Sprintf("version %d of this file is not supported by this release, which reads version %d; upgrade rocky",
			header.Version, fileVersion)
	}
	return p.fault
}

func (p *parser) version() {
	want := strconv.Itoa(fileVersion)
	if number := p.expect('0', "the number "+want); p.fault == nil && number.In(p.file.Text) != want {
		p.fail(number.Span, `"version" must be %s`, want)
	}
}

func (p *parser) tables() []Table {
	var tables []Table
	seen := map[[3]string]bool{}
	p.expect('{', `an object that maps "schema.table" to a list of columns`)
	for key := p.next(); key.kind == '"'; key = p.next() {
		table, ok := parseKey(p.unquote(key))
		name := [3]string{table.Catalog, table.Schema, table.Name}
		if !ok {
			p.fail(key.Span, "%s is not a table name; write schema.table or catalog.schema.table", key.In(p.file.Text))
		} else if seen[name] {
			p.fail(key.Span, "the table %s is listed twice", key.In(p.file.Text))
		}
		seen[name] = true
		table.Columns = p.columnList()
		tables = append(tables, table)
	}
	return tables
}

func (p *parser) columnList() []Column {
	p.columns = p.columns[:0]
	clear(p.columnNames)
	p.expect('[', "a list of columns")
	for open := p.next(); open.kind != ']' && p.fault == nil; open = p.next() {
		p.require(open, '{', `a column such as {"name": "id", "type": "BIGINT", "nullable": false}`)
		p.columns = append(p.columns, p.column(open))
	}
	return slices.Clone(p.columns)
}

var columnKeys = []string{"name", "type", "nullable"}

func (p *parser) column(open token) Column {
	column := Column{Nullable: true} // claims nothing
	p.fields(open, columnKeys, 1, func(key string) {
		switch value := p.next(); {
		case key == "name":
			column.Name = p.columnName(value)
		case value.kind == 'n':
		case key == "type":
			column.Type = strings.TrimSpace(p.unquote(p.require(value, '"', "a type in quotes")))
		case value.kind != 't':
			p.require(value, 'f', "true or false")
			column.Nullable = false
		}
	})
	return column
}

func (p *parser) columnName(value token) string {
	name := p.unquote(p.require(value, '"', "a column name in quotes"))
	before := len(p.columnNames)
	p.columnNames[name] = struct{}{}
	if name == "" {
		p.fail(value.Span, "the column name is empty")
	} else if len(p.columnNames) == before {
		p.fail(value.Span, "the column %q is listed twice in this table", name)
	}
	return name
}

// fields reads the rest of an object that has fixed keys, of which the first
// few are required. The function value must read each key's value.
func (p *parser) fields(open token, keys []string, required int, value func(key string)) {
	var seen uint
	for at := p.next(); at.kind == '"'; at = p.next() {
		key := p.unquote(at)
		switch index := slices.Index(keys, key); {
		case index < 0:
			p.unknownKey(at, key, keys)
		case seen&(1<<index) != 0:
			p.fail(at.Span, "the key %q is given twice", key)
		default:
			seen |= 1 << index
			value(key)
		}
	}
	for index, key := range keys[:required] {
		if seen&(1<<index) == 0 {
			p.fail(open.Span, "this object has no %q", key)
		}
	}
}

func (p *parser) unknownKey(at token, key string, keys []string) {
	if nearest := text.Nearest(key, slices.Values(keys)); nearest != "" {
		p.fail(at.Span, "unknown key %q; did you mean %q?", key, nearest)
		return
	}
	p.fail(at.Span, "unknown key %q; the keys here are %s", key, strings.Join(keys, ", "))
}

func (p *parser) expect(kind jsontext.Kind, what string) token {
	return p.require(p.next(), kind, what)
}

func (p *parser) require(t token, kind jsontext.Kind, what string) token {
	if t.kind != kind {
		p.fail(t.Span, "expected %s, found %.40s", what, t.In(p.file.Text))
		return token{}
	}
	return t
}

const jsonSpace = " \t\r\n"

func (p *parser) next() token {
	if p.fault != nil {
		return token{}
	}
	start := int(p.decoder.InputOffset())
	read, err := p.decoder.ReadToken()
	if err != nil {
		p.syntaxError(err)
		return token{}
	}
	src := p.file.Text
	for src[start] <= ' ' || src[start] == ',' || src[start] == ':' {
		start++
	}
	return token{read.Kind(), text.SpanOf(start, int(p.decoder.InputOffset()))}
}

// unquote returns a string token's value, as a slice of the file if it can.
func (p *parser) unquote(t token) string {
	if t.kind != '"' {
		return ""
	}
	quoted := t.In(p.file.Text)
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	value, _ := jsontext.AppendUnquote(nil, quoted) // the decoder has checked it
	return string(value)
}

func (p *parser) syntaxError(err error) {
	src := p.file.Text
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case strings.TrimSpace(src) == "":
		p.fail(text.Span{}, "the file is empty; delete it, or write it with `rocky discover --with-schemas --export-schemas`")
	case !ok || errors.Is(err, io.ErrUnexpectedEOF):
		p.fail(text.SpanOf(len(src), len(src)), "invalid JSON: the file ends too soon")
	default:
		at := min(int(syntax.ByteOffset), len(src))
		p.fail(text.SpanOf(at, min(at+1, len(src))), "invalid JSON: %s", syntaxCause(src[at:], syntax.Err))
	}
}

// syntaxCause names the slips that people make by hand or in a merge.
func syntaxCause(rest string, err error) string {
	afterComma, comma := strings.CutPrefix(rest, ",")
	afterComma = strings.TrimLeft(afterComma, jsonSpace)
	switch {
	case strings.HasPrefix(rest, "<<<<<<<"):
		return "a merge conflict is unresolved"
	case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "/*"):
		return "comments are not allowed"
	case comma && strings.IndexAny(afterComma, "]}") == 0:
		return "a comma is not allowed after the last item"
	}
	return err.Error()
}

func (p *parser) fail(at text.Span, format string, args ...any) {
	if p.fault == nil {
		p.fault = &FileError{text.Location{File: p.file, Span: at}, fmt.Sprintf(format, args...)}
	}
}
