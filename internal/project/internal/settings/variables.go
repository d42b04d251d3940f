package settings

import (
	"cmp"
	"os"
	"slices"
	"sort"
	"strings"

	"rockygo/internal/text"
)

// Variable is one ${NAME} in a document that no fallback stood in for.
type Variable struct {
	Name  string
	Value string
	Unset bool
	At    text.Span
	// Node is the entry that the variable is in or, in a comment, follows. It is
	// nil for a variable in a key.
	Node *Node
}

// unsetStandIn is valid TOML both inside and outside quotes, so a document with
// an unset variable still parses and its caller can decide whether to go on.
const unsetStandIn = "0"

// expand replaces each ${NAME} and ${NAME:-fallback} in src, which starts at
// offset base of its file. Lines that are wholly comments are left alone.
func expand(src string, base uint32) (text.Rewrite, []Variable) {
	if !strings.Contains(src, "${") {
		return text.Rewrite{Text: src}, nil
	}
	var (
		edits     []text.Edit
		variables []Variable
		offset    int
	)
	for line := range strings.Lines(src) {
		if !strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") {
			for ref := range references(line) {
				at := text.SpanOf(offset+ref.start, offset+ref.end)
				value, set := os.LookupEnv(ref.name)
				if ref.hasFallback && value == "" {
					edits = append(edits, text.Edit{Span: at, Text: ref.fallback})
					continue
				}
				variables = append(variables, Variable{Name: ref.name, Value: value, Unset: !set, At: shift(at, base)})
				if !set {
					value = unsetStandIn
				}
				edits = append(edits, text.Edit{Span: at, Text: value})
			}
		}
		offset += len(line)
	}
	return text.Apply(src, edits), variables
}

type reference struct {
	name, fallback string
	hasFallback    bool
	start, end     int
}

// references finds the well-formed references of a line. Anything else after
// "${", such as the shell's ${1} or ${f%.csv} in a hook, stays as text.
func references(line string) func(yield func(reference) bool) {
	return func(yield func(reference) bool) {
		last := strings.LastIndexByte(line, '}')
		for from := 0; from < last; {
			open := strings.Index(line[from:last], "${")
			if open < 0 {
				return
			}
			ref := reference{start: from + open}
			from = ref.start + len("${")
			ref.name = leadingName(line[from:])
			rest := line[from+len(ref.name):]
			ref.hasFallback = strings.HasPrefix(rest, ":-")
			if ref.name == "" || !ref.hasFallback && rest[0] != '}' {
				continue
			}
			closing := strings.IndexByte(rest, '}')
			if ref.hasFallback {
				ref.fallback = rest[len(":-"):closing]
			}
			ref.end = from + len(ref.name) + closing + 1
			from = ref.end
			if !yield(ref) {
				return
			}
		}
	}
}

func leadingName(s string) string {
	for i := range len(s) {
		c := s[i]
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return s[:i]
		}
	}
	return s
}

// placeVariables links each variable to its entry.
func (d *Document) placeVariables() {
	if len(d.Variables) == 0 {
		return
	}
	var nodes []*Node
	d.Root.Walk(func(n *Node) { nodes = append(nodes, n) })
	slices.SortStableFunc(nodes, func(a, b *Node) int { return cmp.Compare(a.KeyAt.Start, b.KeyAt.Start) })
	for i := range d.Variables {
		v := &d.Variables[i]
		after := sort.Search(len(nodes), func(j int) bool { return nodes[j].KeyAt.Start > v.At.Start })
		if after == 0 {
			continue
		}
		node := nodes[after-1]
		if node.Parent.Kind == Table && node.KeyAt.Contains(v.At.Start) {
			continue
		}
		v.Node = node
		if v.Unset && node.At.Contains(v.At.Start) {
			node.Unset = true
		}
	}
}

// UnsetFault reports that v has no value.
func (d *Document) UnsetFault(v Variable) *Fault {
	fault := &Fault{
		At:      text.Location{File: d.File, Span: v.At},
		Message: "environment variable " + v.Name + " is not set",
		Help:    "set it, or give a fallback: ${" + v.Name + ":-value}",
	}
	if v.Node != nil {
		fault.Field = v.Node.Field()
	}
	return fault
}

func shift(s text.Span, by uint32) text.Span { return text.Span{Start: s.Start + by, End: s.End + by} }
