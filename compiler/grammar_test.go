package compiler

import (
	"database/sql"
	"errors"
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

// mutants returns near misses of queries: each has one token dropped, moved, or taken from another query.
func mutants(queries []string, count int) []string {
	random := rand.New(rand.NewPCG(3, 7))
	var split [][]string
	for _, query := range queries {
		split = append(split, slices.DeleteFunc(sqlToken.FindAllString(query, -1), func(tok string) bool { return strings.HasPrefix(tok, "--") }))
	}
	pool := slices.Compact(slices.Sorted(slices.Values(slices.Concat(split...))))
	list := make([]string, count)
	for n := range list {
		tokens := slices.Clone(split[random.IntN(len(split))])
		switch i, j, other := random.IntN(len(tokens)), random.IntN(len(tokens)), pool[random.IntN(len(pool))]; random.IntN(4) {
		case 0:
			tokens = slices.Delete(tokens, i, i+1)
		case 1:
			tokens[i] = tokens[j]
		case 2:
			tokens[i] = other
		default:
			tokens = slices.Insert(tokens, i, other)
		}
		list[n] = strings.Join(tokens, " ")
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
	for _, query := range mutants(statements(t, "testdata/postgres/known.sql"), 20000) {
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
	for _, query := range mutants(slices.Concat(statements(t, "testdata/oracle/known.sql"), statements(t, "testdata/oracle/valid.sql")), 12000) {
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
