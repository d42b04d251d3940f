package compiler

import (
	"database/sql"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/duckdb/duckdb-go/v2"

	"rockygo/compiler/internal/pgquery"
	"rockygo/compiler/internal/syntax"
	"rockygo/internal/dialect"
)

var sqlToken = regexp.MustCompile(`--.*|\w?'[^']*'|"[^"]*"|\d*\.\d+|[\w$]+|::|:=|[-+*/<>=~!@#%^&|?]+|\S`)

// strangers are the tokens that a mutant may gain.
var strangers = strings.Fields(`( ) [ ] { } , . : :: := * + - = < || -> 0 2 1.5 'a' 'year' "x" title book_id books sum
	all and any array as asc at between by case cast collate columns cross current date day default desc distinct else end
	escape except exclude exists extract false fetch filter first following for from full group grouping having in int integer
	intersect interval into is join lambda lateral left like limit natural not null nullif nulls offset on only or order
	ordinality over partition pivot position preceding qualify range recursive replace rollup row rows select sets struct table
	then time timestamp true unbounded union unnest unpivot using values varchar when where window with within zone`)

// mutants returns near misses of each query, with one token dropped, repeated, replaced or added.
// Those of a query depend on its text alone, so a new query leaves the others' as they were.
func mutants(queries []string, each int) (list []string) {
	for _, query := range queries {
		written := slices.DeleteFunc(sqlToken.FindAllString(query, -1), func(tok string) bool { return strings.HasPrefix(tok, "--") })
		random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(strings.Join(written, " ")))), 7))
		for range each {
			tokens := slices.Clone(written)
			switch i, j, other := random.IntN(len(tokens)), random.IntN(len(tokens)), strangers[random.IntN(len(strangers))]; random.IntN(4) {
			case 0:
				tokens = slices.Delete(tokens, i, i+1)
			case 1:
				tokens[i] = tokens[j]
			case 2:
				tokens[i] = other
			default:
				tokens = slices.Insert(tokens, i, other)
			}
			list = append(list, strings.Join(tokens, " "))
		}
	}
	return list
}

// verdictCounts counts how our parser's word compares with an engine's.
type verdictCounts struct{ valid, unread, invalid, passed int }

func (n *verdictCounts) add(t *testing.T, query string, ours *syntax.Error, theirs error) {
	t.Helper()
	switch {
	case theirs == nil:
		if n.valid++; ours != nil {
			n.unread++
			t.Logf("not read: %s\n\t%s", query, ours.Message)
		}
	case ours == nil:
		n.passed++
		t.Logf("passed: %s\n\t%v", query, theirs)
		fallthrough
	default:
		n.invalid++
	}
}

func TestTheParserAgreesWithPostgresOnNearMisses(t *testing.T) {
	var n verdictCounts
	for _, query := range mutants(statements(t, "testdata/postgres/known.sql"), 150) {
		tree := syntax.Parse(query, 0, dialect.Postgres())
		if tree.Error != nil && tree.Error.Rule {
			continue // the grammar does not check those
		}
		var theirs error
		if refusal := pgquery.Refusal(tree); refusal != nil {
			theirs = errors.New(refusal.Message)
		}
		n.add(t, query, tree.Error, theirs)
	}
	// What we cannot read is still run, and what we pass is refused before it runs.
	if t.Logf("%+v", n); n.valid == 0 || n.unread*100 > n.valid || n.passed*100 > n.invalid {
		t.Error("want under 1% of each")
	}
}

func TestTheParserAgreesWithDuckDBOnNearMisses(t *testing.T) {
	sweep(t)
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&enable_external_access=false&threads=1")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(library(t)); err != nil {
		t.Fatal(err)
	}
	var n verdictCounts
	for _, query := range mutants(slices.Concat(statements(t, "testdata/oracle/known.sql"), statements(t, "testdata/oracle/valid.sql")), 80) {
		_, err := db.Exec("DESCRIBE (" + query + "\n)")
		// A query that parses and does not bind is wrong either way.
		if refusal, ok := errors.AsType[*duckdb.Error](err); err == nil || ok && refusal.Type == duckdb.ErrorTypeParser {
			n.add(t, query, syntax.Parse("("+query+"\n)", 0, dialect.DuckDB()).Error, err)
		}
	}
	if t.Logf("%+v", n); n.valid == 0 || n.unread > 0 || n.passed*100 > n.invalid {
		t.Error("want every valid query read, and under 1% of the others passed")
	}
}
