package duckdb

import (
	_ "embed" // for the generated table
	"strings"
	"sync"

	"rockygo/compiler/internal/syntax"
	"rockygo/compiler/internal/types"
	"rockygo/internal/dialect"
)

//go:generate go run rockygo/internal/dialect/gen typing.tsv

//go:embed typing.tsv
var generated string

// catalog is typing.tsv, indexed. The generator describes each kind of row.
type catalog struct {
	functions, tables map[string]*function
	// options and columns belong to table functions.
	options, columns map[string]string
	// elsewhere holds the functions that exist, or will once an extension loads, with unknown signatures.
	elsewhere map[string]bool
	relations map[kindPair]relation
}

type kindPair struct{ from, to string }

// relation is how one kind of type converts to another.
type relation struct {
	implicit, wins, futile bool
	common                 string
}

var engine = sync.OnceValue(func() *catalog {
	c := &catalog{
		functions: map[string]*function{}, tables: map[string]*function{}, options: map[string]string{},
		columns: map[string]string{}, elsewhere: map[string]bool{}, relations: map[kindPair]relation{},
	}
	aliases := map[string]string{}
	for line := range strings.Lines(generated) {
		kind, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		switch name, rest, _ := strings.Cut(rest, "\t"); kind {
		case "alias":
			aliases[name] = rest
		case "function":
			addOverload(c.functions, name, rest)
		case "table":
			addOverload(c.tables, name, rest)
		case "options":
			c.options[name] = rest
		case "columns":
			c.columns[name] = rest
		case "elsewhere":
			c.elsewhere[name] = true
		case "common", "implicit", "wins", "futile":
			c.relate(kind, name, rest)
		}
	}
	for alias, name := range aliases {
		c.functions[alias] = c.functions[name]
	}
	return c
})

func (c *catalog) relate(how, from, others string) {
	common := ""
	if how == "common" {
		others, common, _ = strings.Cut(others, "\t")
	}
	for to := range strings.SplitSeq(others, "\t") {
		r := c.relations[kindPair{from, to}]
		c.relations[kindPair{from, to}] = relation{
			r.implicit || how == "implicit", r.wins || how == "wins", r.futile || how == "futile", r.common + common,
		}
	}
}

func relationOf(from, to *types.Type) relation {
	return engine().relations[kindPair{from.Kind(), to.Kind()}]
}

// function is a built-in under its own name, which its aliases share.
type function struct {
	name    string
	written []string
	once    sync.Once
	read    []signature
	mutex   sync.RWMutex
	chosen  map[shape][]*signature
}

func addOverload(functions map[string]*function, name, row string) {
	if functions[name] == nil {
		functions[name] = &function{name: name, chosen: map[shape][]*signature{}}
	}
	functions[name].written = append(functions[name].written, row)
}

// overloads reads the signatures on first use, since a project calls few of the functions.
func (f *function) overloads() []signature {
	f.once.Do(func() {
		for _, row := range f.written {
			f.read = append(f.read, readSignature(strings.Split(row, "\t")))
		}
	})
	return f.read
}

// signature is one overload.
type signature struct {
	params []param
	// positional is how many of the parameters can be given by position, and required how many must be given.
	positional, required int
	// rest and named are the types of any further arguments, without names and with them.
	rest, named *types.Type
	result      *types.Type
}

type param struct {
	name                         string
	pattern                      *types.Type
	nameless, optional, constant bool
}

func readSignature(cells []string) signature {
	s := signature{result: pattern(cells[0])}
	for _, cell := range cells[1:] {
		words := strings.SplitN(cell, " ", 3)
		has := func(flag string) bool { return strings.Contains(words[0], flag) }
		switch p := (param{words[1], pattern(words[2]), has("p"), has("?"), has("c")}); {
		case has("*") && has("k"):
			s.named = p.pattern
		case has("*"):
			s.rest = p.pattern
		default:
			if s.params = append(s.params, p); !has("k") {
				s.positional++
			}
			if !p.optional {
				s.required++
			}
		}
	}
	return s
}

// The kinds that only a signature holds.
const (
	anyKind    = "ANY"
	lambdaKind = "LAMBDA"
	// variableKind stands for one type throughout a signature.
	variableKind = "variable"
)

// pattern reads a type of a signature. A bare kind such as DECIMAL stands for every type of it.
func pattern(spelling string) *types.Type {
	switch spelling {
	case anyKind, lambdaKind, types.DecimalKind, types.ListKind, types.ArrayKind, types.MapKind, types.StructKind, types.TupleKind, types.UnionKind:
		return scalar(spelling)
	}
	if element, ok := strings.CutSuffix(spelling, "[]"); ok {
		return listOf(pattern(element))
	}
	if element, ok := strings.CutSuffix(spelling, "[ANY]"); ok {
		return types.Array(spelling, pattern(element), 0)
	}
	t := build(syntax.ParseType(spelling, dialect.DuckDB()), func(name string) *types.Type {
		return types.New(variableKind, strings.ToUpper(name), 0, 0)
	})
	if t == nil {
		return scalar(anyKind)
	}
	return t
}

func isVariable(pattern *types.Type) bool { return pattern.Kind() == variableKind }

// isComplete reports whether a pattern is one type, rather than a family of them.
func isComplete(pattern *types.Type) bool {
	return !holds(pattern, func(t *types.Type) bool {
		switch size, _ := t.Size(); t.Kind() {
		case anyKind, lambdaKind, variableKind:
			return true
		case types.DecimalKind, types.ArrayKind:
			return size == 0
		case types.ListKind, types.MapKind, types.StructKind, types.TupleKind, types.UnionKind:
			return t.Parts() == nil
		}
		return false
	})
}
