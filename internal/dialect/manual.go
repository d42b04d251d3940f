package dialect

import (
	"cmp"
	_ "embed" // for the generated manuals
	"maps"
	"slices"
	"strings"
	"sync"
)

//go:generate go run ./gen duckdb_manual.tsv
//go:generate go run ./genpostgres postgres_manual.tsv

var (
	//go:embed duckdb_manual.tsv
	duckDBManualRows string
	//go:embed postgres_manual.tsv
	postgresManualRows string
)

// The grammar's own functions are in no catalog, and DuckDB describes none of its
// macros. These rows have the generated ones' form, with | for a tab, and replace them.
const (
	standardRows = `scalar|coalesce|-|The first value that is not NULL.|value:|values...:
scalar|nullif|-|NULL if the two are equal, and otherwise the first.|value:|unwanted:
scalar|greatest|-|The largest of the values.|value:|values...:
scalar|least|-|The smallest of the values.|value:|values...:
aggregate|grouping|-|A bit for each key, set where the row's grouping set leaves that key out.|key:|keys...:
`
	duckDBRows = `scalar|ifnull|-|The value, or the fallback if it is NULL.|value:|fallback:
scalar|if|-|One value if the condition is true, and otherwise the other.|condition:BOOLEAN|then:|otherwise:
scalar|split_part|VARCHAR|The part of a string at a position from 1, after splitting it at a delimiter.|string:VARCHAR|delimiter:VARCHAR|position:BIGINT
scalar|try|-|The value, or NULL if computing it fails.|value:
scalar|columns|-|Repeats the expression around it for each column that a pattern, list, star or lambda chooses.|choice:
set|unnest|-|A row for each element of a list, or a column for each field of a struct.|list:ANY|recursive?=:BOOLEAN|max_depth?=:INTEGER
`
	postgresRows = `scalar|trim|text|The string without these characters, or spaces, at either end.|string:text|characters?:text
`
)

// Usage is one way to call a function, as an editor shows it.
type Usage struct {
	Params []Parameter
	// Result is a type, or "" where the catalog states none.
	Result string
	// Description is one line, or "".
	Description string
	// kind is "scalar", "aggregate", "window", "table", or "set" for what gives rows anywhere.
	kind string
}

// Stands reports whether the call may be a table in FROM, or else an expression.
func (u Usage) Stands(inFrom bool) bool { return u.kind == "set" || (u.kind == "table") == inFrom }

// Parameter is one of a Usage. Either of Name and Type may be "".
type Parameter struct {
	Name, Type        string
	Optional, Repeats bool
	// ByName is true if only a named argument can give it.
	ByName bool
}

// Manual tells how to call a warehouse's functions. It is read-only.
type Manual struct {
	// Names lists the functions, sorted.
	Names  []string
	usages map[string][]Usage
}

// Usages returns the overloads of a folded name, those with the fewest parameters first.
func (m *Manual) Usages(name string) []Usage { return m.usages[name] }

var (
	duckDBManual   = sync.OnceValue(func() *Manual { return readManual(duckDBManualRows, standardRows+duckDBRows) })
	postgresManual = sync.OnceValue(func() *Manual { return readManual(postgresManualRows, standardRows+postgresRows) })
	standardManual = sync.OnceValue(func() *Manual { return readManual("", standardRows+everywhereRows) })
)

// everywhereRows are what every warehouse has under one name and with one order of arguments.
const everywhereRows = `aggregate|count|-|The number of rows, or of values that are not NULL.|value:
aggregate|sum|-|The sum of the values.|value:
aggregate|avg|-|The mean of the values.|value:
aggregate|min|-|The smallest value.|value:
aggregate|max|-|The largest value.|value:
window|row_number|-|The row's number in its partition, from 1.
window|rank|-|The row's rank in its partition, with gaps after ties.
window|dense_rank|-|The row's rank in its partition, with no gaps.
window|ntile|-|The row's bucket, when its partition is split evenly.|buckets:
window|lag|-|The value of an earlier row of the partition.|value:|offset?:|default?:
window|lead|-|The value of a later row of the partition.|value:|offset?:|default?:
window|first_value|-|The value of the frame's first row.|value:
window|last_value|-|The value of the frame's last row.|value:
scalar|abs|-|The number without its sign.|number:
scalar|round|-|The number rounded to some decimal places.|number:|places?:
scalar|floor|-|The number rounded down.|number:
scalar|lower|-|The string in lower case.|string:
scalar|upper|-|The string in upper case.|string:
scalar|trim|-|The string without spaces at either end.|string:
scalar|replace|-|The string with each occurrence of one text replaced by another.|string:|old:|new:
scalar|concat|-|The strings joined together.|string:|strings...:
`

// Manual is read when it is first asked for, so that a compile never pays for it.
// A warehouse whose catalog is not known gets only what all of them share.
func (d *Dialect) Manual() *Manual {
	switch {
	case !d.Exact:
		return standardManual()
	case d.Has(PostgresGrammar):
		return postgresManual()
	}
	return duckDBManual()
}

func readManual(generated, written string) *Manual {
	usages := readUsages(generated, "\t")
	maps.Copy(usages, readUsages(written, "|"))
	for _, overloads := range usages {
		slices.SortStableFunc(overloads, func(a, b Usage) int { return cmp.Compare(len(a.Params), len(b.Params)) })
	}
	return &Manual{slices.Sorted(maps.Keys(usages)), usages}
}

func readUsages(rows, separator string) map[string][]Usage {
	usages := map[string][]Usage{}
	for line := range strings.Lines(rows) {
		if line[0] == '#' {
			continue
		}
		row := strings.Split(strings.TrimRight(line, "\r\n"), separator)
		usage := Usage{kind: row[0], Result: strings.TrimPrefix(row[2], "-"), Description: strings.TrimPrefix(row[3], "-")}
		for _, cell := range row[4:] {
			var p Parameter
			p.Name, p.Type, _ = strings.Cut(cell, ":")
			p.Name, p.ByName = strings.CutSuffix(p.Name, "=")
			p.Name, p.Optional = strings.CutSuffix(p.Name, "?")
			p.Name, p.Repeats = strings.CutSuffix(p.Name, "...")
			usage.Params = append(usage.Params, p)
		}
		usages[row[1]] = append(usages[row[1]], usage)
	}
	return usages
}

// TypeNames returns the folded names that a cast may use, and the engine's own name for each.
func (c *catalog) TypeNames() map[string]string { return maps.Clone(c.typeNames) }
