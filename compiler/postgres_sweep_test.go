package compiler

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rockygo/compiler/internal/querygen"
	"rockygo/internal/dialect"
)

// postgresSamples holds a column of each common type, with the values likeliest to give NULL.
const postgresSamples = `create table samples (
	flag boolean not null, small smallint not null, num integer not null, big bigint not null, flo real not null,
	dbl double precision not null, price numeric(9,2) not null, word text not null, short varchar(5) not null, padded char(2) not null,
	bytes bytea not null, doc json not null, bin jsonb not null, born date not null, seen timestamp(3) not null, zoned timestamptz not null,
	clock time not null, span interval not null, uid uuid not null, nums integer[] not null, words text[] not null,
	band int4range not null, bands int4multirange not null, bits bit(2) not null, host inet not null, route path not null, gap integer);
insert into samples values (false, 0, 0, 0, 'nan', 'inf', 0, '', '', '', '', 'null', 'null', 'infinity', 'infinity', 'infinity',
	'00:00', '0', gen_random_uuid(), '{}', '{NULL}', 'empty', '{}', '00', '10.0.0.1', '((0,0),(1,1))', null),
	(true, 1, 1, 1, 1, 1, 1, 'day', 'x', 'y', 'a', '{}', '[]', '2024-01-31', '2024-01-31', '2024-01-31',
	'10:00', '1 day', gen_random_uuid(), '{1}', '{a}', '(,)', '{[1,2)}', '01', '::1', '[(0,0),(1,1)]', 1)`

var postgresOperands = strings.Fields(`flag small num big flo dbl price word short padded bytes doc bin born seen zoned
	clock span uid nums words band bands bits host route gap 1.5 '1' 'day' null`)

// tally is how a sweep went. A false alarm, a wrong type or a wrong not-null claim fails the test at once.
type tally struct{ accepted, typed, refused, caught int }

// sweep judges expressions over samples both ways.
func (o *postgresOracle) sweep(t *testing.T, expressions []string, clauses string, n *tally) {
	t.Helper()
	for _, x := range expressions {
		o.judge(t, "select "+x+" as x from samples"+clauses, n)
	}
}

func (o *postgresOracle) judge(t *testing.T, query string, n *tally) {
	t.Helper()
	if testing.Short() {
		t.Skip("too long for -short")
	}
	want, refusal := o.describe(query)
	got, found := o.compile(query)
	// The compiler cannot know a primary key, and says so. SQL that only pg_query reads is not checked.
	found = slices.DeleteFunc(found, func(d Diagnostic) bool { return refusal == nil && d.Code == "W044" || d.Code == "I100" })
	switch {
	case refusal != nil:
		n.refused++
		n.caught += min(len(found), 1)
	case len(found) > 0:
		t.Errorf("%s: false alarm: %s", query, describe(found[0]))
	default:
		if n.accepted++; allTyped(got) {
			n.typed++
		}
		if wrong := o.contradiction(query, got, want); wrong != "" {
			t.Errorf("%s: %s", query, wrong)
		}
	}
}

// require fails unless at least these percentages were typed and caught.
func (n tally) require(t *testing.T, typed, caught int) {
	t.Helper()
	t.Logf("typed %d of %d that the server accepts; caught %d of %d that it refuses", n.typed, n.accepted, n.caught, n.refused)
	if n.accepted == 0 || n.refused == 0 || n.typed*100 < n.accepted*typed || n.caught*100 < n.refused*caught {
		t.Errorf("want %d%% typed and %d%% caught", typed, caught)
	}
}

func pairs(form string, left, right []string) (list []string) {
	for _, a := range left {
		for _, b := range right {
			list = append(list, fmt.Sprintf(form, a, b))
		}
	}
	return list
}

func postgresOperatorSweep(t *testing.T, o *postgresOracle) {
	var n tally
	for _, form := range []string{
		"%s + %s", "%s - %s", "%s * %s", "%s / %s", "%s || %s", "%s < %s", "%s @> %s", "%s -> %s", "%s like %s", "%s in (%s, null)",
		"coalesce(%s, %s)", "nullif(%s, %s)", "case when flag then %s else %s end", "array[%s, %s]", "(select %s union all select %s limit 1)",
	} {
		o.sweep(t, pairs(form, postgresOperands, postgresOperands), "", &n)
	}
	n.require(t, 100, 90)
}

func postgresCastSweep(t *testing.T, o *postgresOracle) {
	targets := []string{"money", "oid", "bigint[]", "varchar(2)[]", "name", "xml", "cidr", "timetz", "varbit", "point"}
	for _, table := range o.tables(t) {
		for _, column := range table.Columns {
			if table.Name.Table == "samples" {
				targets = append(targets, column.Type)
			}
		}
	}
	var n tally
	o.sweep(t, pairs("%s::%s", postgresOperands, targets), "", &n)
	n.require(t, 100, 95)
}

// postgresArguments gives arguments that fit each parameter type, exactly or by a cast.
var postgresArguments = map[string][]string{
	"boolean": {"flag"}, "smallint": {"small"}, "integer": {"num", "small"}, "bigint": {"big", "num"}, "real": {"flo"},
	"double precision": {"dbl", "num"}, "numeric": {"price", "big"}, "text": {"word", "short"}, "character": {"padded"}, "name": {"word"},
	"bytea": {"bytes"}, "json": {"doc"}, "jsonb": {"bin"}, "jsonpath": {"'$'"}, "date": {"born"}, "timestamp without time zone": {"seen"},
	"timestamp with time zone": {"zoned", "born"}, "time without time zone": {"clock"}, "interval": {"span"}, "uuid": {"uid"},
	"integer[]": {"nums"}, "text[]": {"words"}, "double precision[]": {"nums"}, "bit": {"bits"}, "inet": {"host"}, "path": {"route"},
	`"any"`: {"num"}, "anyelement": {"num", "short"}, "anynonarray": {"price"}, "anyarray": {"nums", "words"}, "anycompatible": {"num", "price"},
	"anycompatiblearray": {"nums"}, "anyrange": {"band"}, "anymultirange": {"bands"},
}

// postgresCalls spells calls of each overload: those that fit, and those with one argument untyped, wrong or missing.
func postgresCalls(function *dialect.Function) (list []string) {
	for _, signature := range function.Signatures {
		fitting := make([]string, len(signature.Params))
		for i, param := range signature.Params {
			if postgresArguments[param] != nil {
				fitting[i] = postgresArguments[param][0]
			}
		}
		if slices.Contains(fitting, "") {
			continue
		}
		list = append(list, spellPostgresCall(function, signature, fitting))
		for i, param := range signature.Params {
			for _, other := range append([]string{"null", "uid"}, postgresArguments[param][1:]...) {
				list = append(list, spellPostgresCall(function, signature, slices.Replace(slices.Clone(fitting), i, i+1, other)))
			}
		}
		if len(fitting) > 1 {
			list = append(list, spellPostgresCall(function, signature, fitting[:len(fitting)-1]))
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

func spellPostgresCall(function *dialect.Function, signature dialect.Signature, args []string) string {
	name := `"` + function.Name + `"`
	switch last := len(args) - 1; {
	case signature.Ordered:
		return name + "(" + strings.Join(slices.Repeat([]string{"0.5"}, last), ", ") + ") within group (order by " + args[last] + ")"
	case function.Kind == dialect.Window:
		return name + "(" + strings.Join(args, ", ") + ") over (order by num)"
	case function.Kind == dialect.Aggregate && last < 0:
		return name + "(*)"
	case dialect.IsPlain(function.Name):
		return name + "(" + strings.Join(args, ", ") + ")"
	case last == 0:
		return function.Name + " " + args[0]
	}
	return args[0] + " " + function.Name + " " + args[1]
}

func postgresFunctionSweep(t *testing.T, o *postgresOracle) {
	var n tally
	for function := range dialect.Postgres().Functions() {
		clauses := ""
		if function.Kind == dialect.Aggregate {
			clauses = " group by flag"
		}
		o.sweep(t, postgresCalls(function), clauses, &n)
	}
	n.require(t, 98, 95)
}

func postgresGeneratedQueries(t *testing.T, o *postgresOracle) {
	for seed := range uint64(12) {
		g := querygen.New(seed)
		if _, err := o.conn.Exec(t.Context(), fmt.Sprintf("create schema seed%[1]d; set search_path = seed%[1]d; %s", seed, g.Script())); err != nil {
			t.Fatal(err)
		}
		o.fixture = onPostgres(t, o.tables(t))
		for range 100 {
			query := g.Query()
			// Some queries are beyond its planner, as a FULL JOIN on an inequality is, but it describes them all.
			if !o.accepts(t, query) {
				t.Errorf("seed %d: %s\n\tgot %s", seed, query, spell(o.result("subject").Columns()))
			}
		}
	}
}

func postgresNearMisses(t *testing.T, o *postgresOracle) {
	// A mutant may recur without end.
	if _, err := o.conn.Exec(t.Context(), "set statement_timeout = '200ms'"); err != nil {
		t.Fatal(err)
	}
	var n tally
	for _, query := range mutants(statements(t, "testdata/postgres/known.sql"), 110) {
		o.judge(t, "select * from ("+query+"\n) as model", &n)
	}
	n.require(t, 95, 90)
}
