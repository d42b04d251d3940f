package compiler

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rockygo/internal/dialect"
)

var (
	sweepScale = flag.Int("sweep", 1, "multiplies the number of cases that an engine judges")
	sweepSeed  = flag.Uint64("seed", 1, "picks the cases that an engine judges")
)

// sweep marks a test that puts thousands of queries to the engine.
func sweep(t *testing.T) *rand.Rand {
	t.Helper()
	if testing.Short() {
		t.Skip("too long for -short")
	}
	t.Parallel()
	return rand.New(rand.NewPCG(*sweepSeed, 0))
}

// sampleColumns gives a column of each kind of type, with an ordinary value and the one likeliest to give NULL.
var sampleColumns = [][4]string{
	{"flag", "BOOLEAN", "true", "false"}, {"tiny", "TINYINT", "2", "0"}, {"small", "SMALLINT", "2", "-1"},
	{"num", "INTEGER", "2", "0"}, {"big", "BIGINT", "3", "-1"}, {"huge", "HUGEINT", "2", "0"},
	{"utiny", "UTINYINT", "2", "0"}, {"uint", "UINTEGER", "2", "0"}, {"ubig", "UBIGINT", "2", "0"}, {"uhuge", "UHUGEINT", "2", "0"},
	{"flo", "FLOAT", "0.5", "'nan'"}, {"dbl", "DOUBLE", "0.5", "'inf'"}, {"bign", "BIGNUM", "2", "0"},
	{"price", "DECIMAL(9,2)", "1.5", "0"}, {"cost", "DECIMAL(18,4)", "1.5", "-1"}, {"wide", "DECIMAL(38,10)", "1.5", "0"},
	{"word", "VARCHAR", "'1'", "''"}, {"bytes", "BLOB", "'a'", "''"}, {"bits", "BIT", "'101'", "'0'"}, {"uid", "UUID", "uuid()", "uuid()"},
	{"mood", "ENUM('1', 'b')", "'1'", "'b'"}, {"doc", "JSON", `'{"x": 1}'`, "'null'"}, {"vari", "VARIANT", "1", "[NULL]"},
	{"born", "DATE", "'2024-01-31'", "'infinity'"}, {"seen", "TIMESTAMP", "'2024-01-31'", "'infinity'"},
	{"zoned", "TIMESTAMPTZ", "'2024-01-31'", "'-infinity'"}, {"nano", "TIMESTAMP_NS", "'2024-01-31'", "'infinity'"},
	{"coarse", "TIMESTAMP_S", "'2024-01-31'", "'infinity'"}, {"clock", "TIME", "'01:02'", "'00:00'"},
	{"zclock", "TIMETZ", "'01:02:00+01'", "'00:00:00+00'"}, {"span", "INTERVAL", "'1 day'", "'0 days'"},
	{"nums", "INTEGER[]", "[1, 2]", "[]"}, {"words", "VARCHAR[]", "['a']", "[NULL]"}, {"flags", "BOOLEAN[]", "[true]", "[]"},
	{"grid", "DOUBLE[][]", "[[1]]", "[NULL]"}, {"vec", "FLOAT[3]", "[1, 2, 3]", "[0, 0, 0]"}, {"duo", "INTEGER[2]", "[1, 2]", "[NULL, NULL]"},
	{"pair", "STRUCT(x INTEGER, y VARCHAR)", "{x: 1, y: 'a'}", "{x: NULL, y: NULL}"}, {"pairs", "STRUCT(x BIGINT, z DATE)[]", "[{x: 1, z: NULL}]", "[]"},
	{"dict", "MAP(VARCHAR, INTEGER)", "MAP {'x': 1}", "MAP {}"}, {"either", "UNION(x INTEGER, t VARCHAR)", "1", "union_value(x := NULL::INTEGER)"},
}

// samples is the script of a table with those columns, and one, gap, that may be NULL.
func samples() string {
	var columns, ordinary, awkward []string
	for _, c := range sampleColumns {
		columns = append(columns, c[0]+" "+c[1]+" NOT NULL")
		ordinary, awkward = append(ordinary, "("+c[2]+")::"+c[1]), append(awkward, "("+c[3]+")::"+c[1])
	}
	return fmt.Sprintf("CREATE TABLE samples (%s, gap INTEGER); INSERT INTO samples VALUES (%s, 1), (%s, NULL)",
		strings.Join(columns, ", "), strings.Join(ordinary, ", "), strings.Join(awkward, ", "))
}

var operandSamples = func() (all []string) {
	for _, column := range sampleColumns {
		all = append(all, column[0])
	}
	return append(all, "gap", "2", "-1", "300", "3000000000", "0.5", "'1'", "'x'", "'day'", "NULL", "NULL::DECIMAL(4,1)",
		"NULL::DATE", "NULL::VARCHAR", "NULL::INTEGER[]", "1::BIGINT", "'[1]'",
		"[]", "[0.5]", "['day']", "(1, 'a')", "{x: 1.5}", "MAP {}")
}()

// score counts how the compiler's verdicts compare with the engine's.
type score struct{ accepted, typed, refused, caught int }

// judge checks an expression over samples both ways: a type that the compiler
// states is the engine's, and the engine refuses whatever the compiler does.
func (o *oracle) judge(t *testing.T, x, clauses string, count *score) {
	t.Helper()
	query := "SELECT " + x + " AS x FROM samples" + clauses
	result := o.compile(query)
	errors := slices.DeleteFunc(slices.Clone(result.Diagnostics), func(d Diagnostic) bool { return d.Code[0] != 'E' })
	want, err := o.describe(query)
	switch {
	case len(errors) > 1:
		t.Errorf("%s: %d errors, the second %s", x, len(errors), describe(errors[1]))
	case len(errors) == 1 && errors[0].Help == "" && errors[0].Code != "E074":
		t.Errorf("%s: no help in %s", x, describe(errors[0]))
	case len(errors) == 1 && err == nil && (!failsOnValues(errors[0]) || o.runs(query)):
		t.Errorf("%s: false alarm: %s", x, describe(errors[0]))
	case err != nil:
		if count.refused++; len(errors) > 0 {
			count.caught++
		} else {
			t.Logf("missed %s: %.150s", x, strings.Split(err.Error(), "\n")[0])
		}
	case len(errors) == 0:
		// An error in one row would hide a NULL in the other.
		if wrong := o.contradiction(onRow("gap IS NULL")+query, result.Columns(), want); wrong != "" {
			t.Errorf("%s: %s", x, wrong)
		}
		if count.accepted++; len(result.Columns()) > 0 && result.Columns()[0].Type != "" {
			count.typed++
		} else {
			t.Logf("unknown %s: %s", x, want[0].Type)
		}
	}
}

// failsOnValues reports whether a fault is of a kind that the engine may meet only as it runs.
func failsOnValues(d Diagnostic) bool {
	return d.Code == "E043" || slices.ContainsFunc([]string{"there is no cast", "part of a date", "regular expression"},
		func(words string) bool { return strings.Contains(d.Message, words) })
}

func onRow(condition string) string {
	return "WITH samples AS (FROM main.samples WHERE " + condition + ") "
}

// runs reports whether a query gives values for the ordinary row of samples.
func (o *oracle) runs(query string) bool {
	_, err := o.db.Exec(onRow("gap = 1") + query)
	return err == nil
}

// atLeast fails unless enough of what the engine accepts was typed, and of what it refuses caught.
func (c score) atLeast(t *testing.T, typed, caught float64) {
	t.Helper()
	t.Logf("typed %d of %d, caught %d of %d", c.typed, c.accepted, c.caught, c.refused)
	if c.accepted == 0 || float64(c.typed) < typed*float64(c.accepted) || float64(c.caught) < caught*float64(c.refused) {
		t.Errorf("want %.0f%% typed and %.0f%% caught", 100*typed, 100*caught)
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// Each $ in a form becomes an operand.
var operatorForms = []string{
	"$ + $", "$ - $", "$ * $", "$ / $", "$ // $", "$ % $", "$ ** $", "$ & $", "$ << $", "$ || $", "- $", "~ $", "$ @> $", "$ ->> $", "$ -> $",
	"$ = $", "$ < $", "$ IS DISTINCT FROM $", "$ IN ($, $)", "$ IN $", "$ IN (SELECT $)", "$ > ANY (SELECT $)", "$ = ANY ($)", "$ BETWEEN $ AND $",
	"$ LIKE $", "$ NOT ILIKE $ ESCAPE '!'", "$ SIMILAR TO $", "$ ~ $", "$ AND $", "NOT $", "$ IS TRUE", "$ AT TIME ZONE 'UTC'",
	"coalesce($, $)", "coalesce($, $, $)", "nullif($, $)", "greatest($, $)", "[$, $]", "[$, $, $]", "[[$], [$]]", "[{a: $}, {a: $}]", "MAP {$: $}",
	"CASE WHEN flag THEN $ ELSE $ END", "CASE $ WHEN $ THEN 1 END", "CASE WHEN $ THEN 1 END",
	"CASE WHEN gap IS NULL THEN $ ELSE gap END", "if(gap IS NOT NULL, gap, $)", "CASE WHEN gap <> $ THEN gap ELSE 0 END",
	"(SELECT $ UNION ALL SELECT $ LIMIT 1)", "(SELECT [$] UNION ALL SELECT [$] LIMIT 1)",
	"($)[$]", "($)[1:2]", "($).x", "CAST($ AS @)", "TRY_CAST($ AS @)", "INTERVAL ($) DAY",
	"list_transform($, lambda e: [e, $])", "list_reduce($, lambda a, e: a + e, $)", "list_reduce($, lambda a, e: $)", "[e FOR e IN $ IF e > $]",
	"list_aggr([$], 'sum')", "list_aggr([$], 'median')", "list_aggr([$], 'histogram')", "struct_insert($, z := $)", "struct_update($, x := $)",
	"date_part('dow', $)", "date_part('year', $)", "date_part('timezone', $)", "date_part('epoch', $)", "date_part(['hour', 'epoch'], $)",
	"regexp_matches($, '(a')", "regexp_extract($, 'a(?=b)')", "regexp_replace($, '[', '', 'l')", "regexp_split_to_array($, '*')", "strptime($, '%z')",
	"unnest($)", "make_date({year: $, month: 1, day: 1})", "approx_count_distinct($) OVER (ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING)",
	"union_value(a := $)", "round($, precision := $)", "json_extract($, '$[*]')", "from_json($, '{\"a\": [\"DATE\"]}')",
}

func TestOperatorsAgreeWithTheEngine(t *testing.T) {
	random, o := sweep(t), newOracle(t, samples())
	var count score
	for _, form := range operatorForms {
		var expressions []string
		for range 30 * *sweepScale {
			var x strings.Builder
			for i, c := range form {
				switch {
				case c == '$' && !strings.HasPrefix(form[i:], "$[*]"):
					x.WriteString(pick(random, operandSamples))
				case c == '@' && strings.Contains(form, "CAST"):
					x.WriteString(pick(random, sampleColumns)[1])
				default:
					x.WriteRune(c)
				}
			}
			expressions = append(expressions, x.String())
		}
		slices.Sort(expressions)
		for _, x := range slices.Compact(expressions) {
			o.judge(t, x, "", &count)
		}
	}
	count.atLeast(t, 0.95, 0.9)
}

// sampleFor gives arguments that fit each parameter type of the catalog. Any other takes whatever comes.
var sampleFor = map[string][]string{
	"BOOLEAN": {"flag", "true"}, "TINYINT": {"tiny"}, "SMALLINT": {"small"}, "INTEGER": {"num", "2"}, "BIGINT": {"big", "num", "2"},
	"HUGEINT": {"huge"}, "UBIGINT": {"ubig"}, "FLOAT": {"flo", "0.5"}, "DOUBLE": {"dbl", "0.5", "num"}, "DECIMAL": {"price", "wide"},
	"VARCHAR": {"word", "'day'", "'x'"}, "BLOB": {"bytes"}, "BIT": {"bits"}, "JSON": {"doc"}, "VARIANT": {"vari"}, "UUID": {"uid"},
	"DATE": {"born"}, "TIMESTAMP": {"seen", "born"}, "TIMESTAMP WITH TIME ZONE": {"zoned"}, "TIME": {"clock"}, "INTERVAL": {"span"},
	"ANY[]": {"nums", "words", "vec"}, "T[]": {"nums", "words", "duo"}, "T[][]": {"grid"}, "K": {"word"}, "K[]": {"words"}, "V[]": {"nums"},
	"MAP(K, V)": {"dict"}, "STRUCT": {"pair"}, "TUPLE": {"(1, 'a')"}, "UNION": {"either"}, "FLOAT[ANY]": {"vec"}, "BIGINT[]": {"nums"},
	"BOOLEAN[]": {"flags"}, "DOUBLE[]": {"[0.5]"}, "FLOAT[]": {"[0.5]"}, "VARCHAR[]": {"['day']"}, "LAMBDA": {"lambda e: e IS NULL"},
}

// someCall spells a call of one overload, which most often has one argument, or its count, changed at random.
func someCall(random *rand.Rand, function *dialect.Function) string {
	signature := pick(random, function.Signatures)
	params := slices.Clone(signature.Params)
	switch n := random.IntN(20); {
	case signature.Variadic != "":
		params = append(params, slices.Repeat([]string{signature.Variadic}, n%3)...)
	case n == 0:
		params = append(params, "ANY")
	case n == 1 && len(params) > 0:
		params = params[:len(params)-1]
	}
	args, changed := make([]string, len(params)), random.IntN(len(params)+1)
	for i, param := range params {
		options := sampleFor[param]
		if function.Kind == dialect.Macro {
			options = []string{"num", "word", "nums"}
		}
		if options == nil || i == changed {
			options = operandSamples
		}
		// As a length or a count, it would fill the memory.
		args[i] = strings.Replace(pick(random, options), "3000000000", "70000", 1)
	}
	return `"` + function.Name + `"(` + strings.Join(args, ", ") + ")"
}

func TestFunctionsAgreeWithTheEngine(t *testing.T) {
	random, o := sweep(t), newOracle(t, samples())
	var count score
	byName := func(a, b *dialect.Function) int { return strings.Compare(a.Name, b.Name) }
	for _, function := range slices.SortedFunc(dialect.DuckDB().Functions(), byName) {
		if strings.Contains(function.Name, "collate_") && !strings.HasSuffix(function.Name, "_de") || strings.Contains(function.Name, "sleep") {
			continue
		}
		var calls []string
		for range 4 * *sweepScale {
			calls = append(calls, someCall(random, function))
		}
		slices.Sort(calls)
		for _, call := range slices.Compact(calls) {
			switch {
			case function.Kind == dialect.Window, function.Kind == dialect.Aggregate && random.IntN(4) == 0:
				o.judge(t, call+" OVER (ORDER BY num)", "", &count)
			case function.Kind == dialect.Aggregate:
				o.judge(t, call, " GROUP BY flag", &count)
			default:
				o.judge(t, call, "", &count)
			}
		}
	}
	count.atLeast(t, 0.95, 0.85)
}
