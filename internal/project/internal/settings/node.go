// Package settings reads the TOML of rocky.toml and of model files: it expands
// ${VAR}, parses the result into a tree, and decodes the tree into tagged structs.
//
// Every place that it reports is a place in the file as the user wrote it,
// before expansion. It does no I/O beyond reading the environment.
package settings

import (
	"slices"
	"strconv"
	"strings"

	"rockygo/internal/text"
)

// Kind is the TOML type of a value.
type Kind uint8

// The kinds of value.
const (
	Table Kind = iota
	List
	String
	Integer
	Float
	Bool
	Time
)

// String names the kind as it reads in a sentence.
func (k Kind) String() string {
	return [...]string{"a table", "a list", "a string", "an integer", "a number", "true or false", "a date or time"}[k]
}

// origin is how a table or list came to be, which decides whether TOML lets a
// later line add to it.
type origin uint8

const (
	literal origin = iota // written out after "=", so complete
	implied               // only passed through by a longer header
	header
	dotted
)

// Node is one value of a document. Lookups on a nil Node find nothing.
type Node struct {
	Kind Kind
	// Unset marks a value that holds a variable with no value, so Kind and Text mean nothing.
	Unset bool
	// Secret is set by the decoder of a value that is a credential.
	Secret bool
	origin origin

	Key      string // in a list, the index
	KeyAt    text.Span
	At       text.Span // the value; for a table or list, its key
	Text     string    // a string's content, or another scalar as spelled
	Parent   *Node
	Children []*Node // in file order

	index map[string]*Node // built once a table is too long to search
}

const indexedFrom = 16

// Get follows keys through tables and lists. It returns nil if one is absent.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		n = n.child(key)
	}
	return n
}

// Closest follows as many of the keys as are present.
func (n *Node) Closest(keys ...string) *Node {
	for _, key := range keys {
		next := n.child(key)
		if next == nil {
			break
		}
		n = next
	}
	return n
}

func (n *Node) child(key string) *Node {
	if n == nil {
		return nil
	}
	if n.index != nil {
		return n.index[key]
	}
	for _, child := range n.Children {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// Path returns the keys that lead from the root to the node.
func (n *Node) Path() []string {
	var keys []string
	for ; n.Parent != nil; n = n.Parent {
		keys = append(keys, n.Key)
	}
	slices.Reverse(keys)
	return keys
}

// Field is the dotted form of Path.
func (n *Node) Field() string { return strings.Join(n.Path(), ".") }

// Add makes child the last entry of a table or list.
func (n *Node) Add(child *Node) {
	if n.Kind == List {
		child.Key = strconv.Itoa(len(n.Children))
	}
	child.Parent = n
	n.Children = append(n.Children, child)
	switch {
	case n.index != nil:
		n.index[child.Key] = child
	case len(n.Children) >= indexedFrom:
		n.index = make(map[string]*Node, 2*indexedFrom)
		for _, c := range n.Children {
			n.index[c.Key] = c
		}
	}
}

// Remove takes the entry with that key out of a table and returns it, or nil.
func (n *Node) Remove(key string) *Node {
	child := n.child(key)
	if child != nil {
		n.Children = slices.DeleteFunc(n.Children, func(c *Node) bool { return c == child })
		delete(n.index, key)
	}
	return child
}

// Nest moves everything in a table down into one new table named key.
func (n *Node) Nest(key string) {
	inner := &Node{Kind: Table, Key: key, KeyAt: n.KeyAt, At: n.At}
	for _, child := range n.Children {
		inner.Add(child)
	}
	n.Children, n.index = nil, nil
	n.Add(inner)
}

// Walk visits every value below the node.
func (n *Node) Walk(visit func(*Node)) {
	for _, child := range n.Children {
		visit(child)
		child.Walk(visit)
	}
}
