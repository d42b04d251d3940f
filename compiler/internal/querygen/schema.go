// Package querygen makes random tables, and queries over them, for an engine to judge.
//
// One seed gives one sequence. The SQL is what DuckDB and Postgres share, unless
// DuckDB's own is asked for. A query's rows, taken in any order, depend only on
// the tables' contents. Only tests use the package, and it links no engine.
package querygen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// class is a family of types whose values can stand for one another.
type class uint8

const (
	whole class = iota
	number
	text
	truth
	day
	instant
	classes
)

var (
	typesOf = [classes][]string{
		whole: {"SMALLINT", "INTEGER", "BIGINT"}, number: {"DECIMAL(9,2)", "DECIMAL(18,4)", "DOUBLE PRECISION", "REAL"},
		text: {"TEXT", "VARCHAR(20)"}, truth: {"BOOLEAN"}, day: {"DATE"}, instant: {"TIMESTAMP"},
	}
	// There are few values, so that joins find some matches and miss others.
	valuesOf = [classes][]string{
		whole: {"0", "1", "2", "3", "-1"}, number: {"0.0", "0.5", "1.0", "2.25", "-1.5"},
		text: {"''", "'a'", "'b'", "'Ab'"}, truth: {"TRUE", "FALSE"},
		day:     {"DATE '2024-01-31'", "DATE '2024-02-29'", "DATE '2023-12-31'"},
		instant: {"TIMESTAMP '2024-01-31 00:00:00'", "TIMESTAMP '2024-02-29 23:30:00'"},
	}
)

// Table is a source table.
type Table struct {
	Name    string
	Columns []Column
	rows    [][]string
}

// Column is a column of a source table.
type Column struct {
	Name, Type string
	NotNull    bool
	class      class
}

// Generator holds one schema, and makes queries over it.
type Generator struct {
	Tables []*Table
	// DuckDB adds the syntax and the functions that only DuckDB has.
	DuckDB bool

	random *rand.Rand
	// names counts the aliases of the current query, and ctes holds those that it may read.
	names int
	ctes  []relation
}

// New makes a schema. Every table starts with a column k, and the last one may be empty.
func New(seed uint64) *Generator {
	g := &Generator{random: rand.New(rand.NewPCG(seed, 0))}
	const tables, rows = 4, 6
	for i := range tables {
		t := &Table{Name: fmt.Sprint("t", i+1), Columns: []Column{g.column("k", whole)}}
		for j := range 3 + g.random.IntN(3) {
			t.Columns = append(t.Columns, g.column(fmt.Sprintf("%c%d", 'a'+j, i+1), g.anyClass()))
		}
		for range rows {
			row := make([]string, len(t.Columns))
			for j, column := range t.Columns {
				row[j] = g.cell(column)
			}
			t.rows = append(t.rows, row)
		}
		g.Tables = append(g.Tables, t)
	}
	if g.oneIn(2) {
		g.Tables[tables-1].rows = nil
	}
	return g
}

func (g *Generator) column(name string, c class) Column {
	return Column{Name: name, Type: pick(g, typesOf[c]), NotNull: !g.oneIn(3), class: c}
}

func (g *Generator) cell(column Column) string {
	if !column.NotNull && g.oneIn(3) {
		return "NULL"
	}
	return pick(g, valuesOf[column.class])
}

// Script creates and fills the tables.
func (g *Generator) Script() string {
	var script strings.Builder
	for _, t := range g.Tables {
		columns := make([]string, len(t.Columns))
		for i, column := range t.Columns {
			if columns[i] = column.Name + " " + column.Type; column.NotNull {
				columns[i] += " NOT NULL"
			}
		}
		fmt.Fprintf(&script, "CREATE TABLE %s (%s);\n%s", t.Name, strings.Join(columns, ", "), t.refill(t.rows))
	}
	return script.String()
}

// Scramble returns SQL that gives other values to the columns of a table that pass a test, and SQL that restores them.
func (g *Generator) Scramble(t *Table, chosen func(Column) bool) (change, restore string) {
	rows := make([][]string, len(t.rows))
	for i, row := range t.rows {
		rows[i] = slices.Clone(row)
		for j, column := range t.Columns {
			if chosen(column) {
				rows[i][j] = g.cell(column)
			}
		}
	}
	return t.refill(rows), t.refill(t.rows)
}

func (t *Table) refill(rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	tuples := make([]string, len(rows))
	for i, row := range rows {
		tuples[i] = "(" + strings.Join(row, ", ") + ")"
	}
	return fmt.Sprintf("DELETE FROM %s;\nINSERT INTO %[1]s VALUES %s;\n", t.Name, strings.Join(tuples, ", "))
}

func (g *Generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func (g *Generator) anyClass() class { return max(class(g.random.IntN(int(classes)+1)), 1) - 1 }

func (g *Generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func pick[T any](g *Generator, from []T) T { return from[g.random.IntN(len(from))] }
