package dialect

import (
	_ "embed" // for the generated catalog
	"strings"
	"sync"
)

//go:generate go run ./genpostgres postgres.tsv

//go:embed postgres.tsv
var postgresCatalog string

var postgres = sync.OnceValue(func() *Dialect {
	return &Dialect{
		Name: "postgres", Exact: true, Quote: '"', OneCatalog: true, DefaultSchema: "public",
		Features: postgresFeatures, catalog: readPostgresCatalog(),
	}
})

// Postgres returns the dialect of PostgreSQL 15 and later.
func Postgres() *Dialect { return postgres() }

// grammarFunctions look like functions, but Postgres's grammar defines them, so
// its catalog lacks them. The names with a space are what the parser makes of operators.
var grammarFunctions = map[FunctionKind][]string{
	Scalar: append(strings.Fields(`coalesce nullif greatest least row array grouping
		user current_role current_catalog current_date current_time current_timestamp localtime localtimestamp
		json json_array json_exists json_query json_scalar json_serialize json_value
		xmlconcat xmlelement xmlforest xmlparse xmlpi xmlroot xmlserialize`), "is json", "is document", "json object"),
	Aggregate: {"json_arrayagg", "json_objectagg"},
}

func readPostgresCatalog() *catalog {
	c := readCatalog(postgresCatalog)
	for kind, names := range grammarFunctions {
		for _, name := range names {
			c.functions[name] = &Function{Name: name, Kind: kind}
		}
	}
	return c
}

// TypeClass is what Postgres's type resolution knows of a type.
type TypeClass struct {
	// Category is a letter of pg_type.typcategory, such as N for numbers and S for strings.
	Category byte
	// Preferred types win among the overloads of their category.
	Preferred bool
	// Inner is what a subscript gives, a range's bound or a multirange's range, or "".
	Inner string
}

// CastContext says where a cast applies.
type CastContext uint8

// The contexts. A cast applies in its own and in all before it.
const (
	NoCast CastContext = iota
	ExplicitCast
	AssignmentCast
	ImplicitCast
)

// Class describes a type by its own name. It is the zero TypeClass for any other name.
func (c *catalog) Class(name string) TypeClass { return c.classes[name] }

// addRoutine reads a function or operator of Postgres: its name, kind, result,
// variadic type, traits, output columns and then parameters, as "name:type?".
func (c *catalog) addRoutine(row []string) {
	name, traits := row[0], row[4]
	signature := Signature{
		Result: row[2], Variadic: strings.TrimPrefix(row[3], "-"), Params: row[6:],
		Set: strings.Contains(traits, "set"), Ordered: strings.Contains(traits, "ordered"),
	}
	for i, param := range signature.Params {
		param, optional := strings.CutSuffix(param, "?")
		if optional {
			signature.Optional++
		}
		if label, kind, named := strings.Cut(param, ":"); named {
			signature.Names, param = append(signature.Names, label), kind
		}
		signature.Params[i] = param
	}
	if row[5] != "-" {
		for column := range strings.SplitSeq(row[5], ",") {
			label, kind, _ := strings.Cut(column, ":")
			signature.Columns = append(signature.Columns, Column{label, kind})
		}
	}
	functions := c.functions
	if strings.Contains(traits, "extension") {
		functions = c.extensions
	}
	// rank and its like are window functions first, and aggregates only WITHIN GROUP.
	if function := addOverload(functions, name, functionKinds[row[1]], signature); row[1] == "window" {
		function.Kind = Window
	}
}

// Extension returns what the engine's bundled extensions add under a name, or nil.
func (c *catalog) Extension(name string) *Function { return c.extensions[name] }
