package settings

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2/unstable"

	"rockygo/internal/text"
)

// MaxDepth is how deeply tables and lists may nest.
const MaxDepth = 500

// Fault is something wrong at one place of a document.
type Fault struct {
	At            text.Location
	Field         string // dotted, if the fault concerns one key
	Message, Help string
}

// Document is parsed TOML.
type Document struct {
	File      *text.File
	Root      *Node
	Variables []Variable
}

// Where locates a node's value.
func (d *Document) Where(n *Node) text.Location { return text.Location{File: d.File, Span: n.At} }

// Parse expands variables in one span of a file and parses it. After a fault the
// document holds the lines before it. An unset variable is not a fault here.
func Parse(file *text.File, span text.Span) (*Document, *Fault) {
	expanded, variables := expand(withoutLoneCR(span.In(file.Text)), span.Start)
	return read(&Document{File: file, Variables: variables}, span, expanded)
}

// ParseVerbatim is Parse for a file in which ${NAME} is plain text.
func ParseVerbatim(file *text.File, span text.Span) (*Document, *Fault) {
	return read(&Document{File: file}, span, text.Rewrite{Text: withoutLoneCR(span.In(file.Text))})
}

func read(doc *Document, span text.Span, expanded text.Rewrite) (*Document, *Fault) {
	start := text.Span{Start: span.Start, End: span.Start}
	b := builder{
		doc: doc, expanded: expanded, base: span.Start,
		// A guess at one node for every twelve bytes fits most sidecars in one block.
		spare: make([]Node, min(4+(span.End-span.Start)/12, blockSize)),
	}
	b.doc.Root = b.newNode(Node{Kind: Table, At: start, KeyAt: start})
	fault := b.build()
	b.doc.placeVariables()
	return b.doc, fault
}

// withoutLoneCR turns classic Mac line endings into ones that TOML knows,
// moving no offset.
func withoutLoneCR(src string) string {
	if !strings.Contains(src, "\r") {
		return src
	}
	return strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(src)
}

const blockSize = 64

// builder turns the parser's stream of lines into a tree, and enforces the
// rules of TOML that span lines.
type builder struct {
	doc      *Document
	expanded text.Rewrite
	base     uint32
	spare    []Node
}

type scratch struct {
	parser unstable.Parser
	bytes  []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (b *builder) build() *Fault {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.bytes = append(s.bytes[:0], b.expanded.Text...)
	s.parser.Reset(s.bytes)

	table, depth := b.doc.Root, 0
	for s.parser.NextExpression() {
		var fault *Fault
		if line := s.parser.Expression(); line.Kind == unstable.KeyValue {
			fault = b.assign(table, line, depth)
		} else {
			table, depth, fault = b.open(line)
		}
		if fault != nil {
			return fault
		}
	}
	var syntax *unstable.ParserError
	if errors.As(s.parser.Error(), &syntax) {
		// The highlight is a slice of the input, which gives away its offset.
		start := min(max(cap(s.bytes)-cap(syntax.Highlight), 0), len(s.bytes))
		return b.syntaxFault(start, syntax.Message)
	}
	return nil
}

// open handles a [table] or [[list]] header, and returns the table it starts.
func (b *builder) open(line *unstable.Node) (*Node, int, *Fault) {
	parent, key, depth, fault := b.descend(b.doc.Root, line, 0, implied)
	if fault != nil {
		return nil, 0, fault
	}
	at := b.span(key.Raw)
	node := parent.child(b.text(key))
	if line.Kind == unstable.ArrayTable {
		if node == nil {
			node = b.addKey(parent, key, List, header)
		} else if node.Kind != List || node.origin != header {
			return nil, 0, b.duplicate(node, at)
		}
		item := b.newNode(Node{Kind: Table, origin: header, KeyAt: at, At: at})
		node.Add(item)
		return item, depth, nil
	}
	switch {
	case node == nil:
		node = b.addKey(parent, key, Table, header)
	case node.origin == implied:
		node.origin, node.KeyAt, node.At = header, at, at
	default:
		return nil, 0, b.duplicate(node, at)
	}
	return node, depth, nil
}

// descend follows all but the last part of a dotted key, making tables of the
// given origin on the way, and returns the last part with its table.
func (b *builder) descend(table *Node, line *unstable.Node, depth int, as origin) (*Node, *unstable.Node, int, *Fault) {
	keys := line.Key()
	for keys.Next() {
		key := keys.Node()
		if depth++; depth > MaxDepth {
			return nil, nil, 0, b.tooDeep(b.span(key.Raw))
		}
		if keys.IsLast() {
			break
		}
		next := table.child(b.text(key))
		switch {
		case next == nil:
			next = b.addKey(table, key, Table, as)
		case next.origin == literal, as == dotted && next.origin != dotted:
			return nil, nil, 0, b.duplicate(next, b.span(key.Raw))
		case next.Kind == List:
			next = next.Children[len(next.Children)-1]
		}
		table = next
	}
	return table, keys.Node(), depth, nil
}

func (b *builder) assign(table *Node, line *unstable.Node, depth int) *Fault {
	table, key, depth, fault := b.descend(table, line, depth, dotted)
	if fault != nil {
		return fault
	}
	if earlier := table.child(b.text(key)); earlier != nil {
		return b.duplicate(earlier, b.span(key.Raw))
	}
	return b.fill(b.addKey(table, key, Table, literal), line.Value(), depth)
}

var scalarKinds = map[unstable.Kind]Kind{
	unstable.String: String, unstable.Integer: Integer, unstable.Float: Float, unstable.Bool: Bool,
	unstable.LocalDate: Time, unstable.LocalTime: Time, unstable.LocalDateTime: Time, unstable.DateTime: Time,
}

func (b *builder) fill(node *Node, value *unstable.Node, depth int) *Fault {
	if depth > MaxDepth {
		return b.tooDeep(node.At)
	}
	switch items := value.Children(); value.Kind {
	case unstable.InlineTable:
		for items.Next() {
			if fault := b.assign(node, items.Node(), depth); fault != nil {
				return fault
			}
		}
	case unstable.Array:
		node.Kind = List
		for items.Next() {
			at := node.At // the parser gives a nested list no place of its own
			if raw := items.Node().Raw; raw.Length > 0 {
				at = b.span(raw)
			}
			item := b.newNode(Node{KeyAt: at, At: at})
			node.Add(item)
			if fault := b.fill(item, items.Node(), depth+1); fault != nil {
				return fault
			}
		}
	default:
		node.Kind, node.Text, node.At = scalarKinds[value.Kind], b.text(value), b.span(value.Raw)
	}
	return nil
}

func (b *builder) addKey(table *Node, key *unstable.Node, kind Kind, as origin) *Node {
	at := b.span(key.Raw)
	node := b.newNode(Node{Kind: kind, origin: as, Key: b.text(key), KeyAt: at, At: at})
	table.Add(node)
	return node
}

func (b *builder) newNode(n Node) *Node {
	if len(b.spare) == 0 {
		b.spare = make([]Node, blockSize)
	}
	node := &b.spare[0]
	*node, b.spare = n, b.spare[1:]
	return node
}

// text shares the document's memory unless the value had escapes.
func (b *builder) text(n *unstable.Node) string {
	raw := b.expanded.Text[n.Raw.Offset:][:n.Raw.Length]
	if len(raw) == len(n.Data)+len(`""`) {
		raw = raw[1 : len(raw)-1]
	}
	if raw == string(n.Data) {
		return raw
	}
	// A checkout's line endings must not change what a multi-line string says.
	if strings.Contains(raw, "\r\n") {
		return strings.ReplaceAll(string(n.Data), "\r\n", "\n")
	}
	return string(n.Data)
}

func (b *builder) span(r unstable.Range) text.Span {
	return shift(b.expanded.Original(text.Span{Start: r.Offset, End: r.Offset + r.Length}), b.base)
}

func (b *builder) fault(at text.Span, message, help string) *Fault {
	return &Fault{At: text.Location{File: b.doc.File, Span: at}, Message: message, Help: help}
}

func (b *builder) duplicate(earlier *Node, at text.Span) *Fault {
	line := b.doc.File.Position(earlier.KeyAt.Start, text.Bytes).Line + 1
	fault := b.fault(at, fmt.Sprintf("`%s` is already defined on line %d", earlier.Field(), line), "")
	fault.Field = earlier.Field()
	return fault
}

func (b *builder) tooDeep(at text.Span) *Fault {
	return b.fault(at, "settings are nested more than "+strconv.Itoa(MaxDepth)+" levels deep", "")
}
