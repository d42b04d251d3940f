package compiler

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rockygo/compiler/internal/querygen"
)

// effectsOfEdit gives the model named a another query.
func (f *fixture) effectsOfEdit(query string) []Effect {
	f.t.Helper()
	base := f.Snapshot
	f.write("a.sql", query)
	effects, err := f.EffectsSince(f.t.Context(), base)
	if err != nil {
		f.t.Fatal(err)
	}
	return effects
}

func spellEffects(effects []Effect) string {
	var words []string
	for _, e := range effects {
		word := strings.TrimSuffix(e.String(), ".")
		if len(e.Causes) > 0 {
			word += fmt.Sprint(e.Causes)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestEffectsOfAnEdit(t *testing.T) {
	const chain = "with c as (select id, x + 1 as x, y from t where y > 0) select id, x * 2 as p, y as q from c"
	for _, c := range []struct{ query, from, to, want string }{
		{chain, "with c as (select id,", "WITH c AS ( -- why\n  SELECT ID ,", ""},
		{chain, "x + 1", "x + 2", "a.p[expression] b.total"},
		{chain, "x + 1", "x + 1.5", "a.p[expression type] b.total[type]"},
		{chain, "y from t", "y + 1 as y from t", "a.q[expression] b"},
		{chain, "y > 0", "y > 1", "a[filter] b"},
		{chain, "y from t", "y, 7 as unused from t", ""},
		{chain, "as q", "as q, 1 as r", "a.r[added]"},
		{chain, "x * 2 as p, y as q from c", "z.x * 2 p, z.y q from c as z", ""},
		{chain, "y > 0) select id, x * 2 as p, y as q from c", "y > 0), d as (select id, x * 2 as p, y as q from c) select * from d", ""},
		{chain, "select id, x *", "select distinct id, x *", "a[distinct] b"},
		{chain, "from c", "from c order by 1 limit 3", "a[order limit] b"},
		{chain, "from c", "from c using sample 3", "a[limit] b"},
		{chain, "from t", "from u", "a[source filter] a.id[expression] a.p[expression] a.q[expression] b b.total"},
		{chain, "from c", "from c except select 1, 2, 3", "a[set_operation] b"},
		{"select t.id, t.x as p, u.y as q from t join u on t.id = u.id", "join", "left join", "a[join] b"},
		{"select l.id, l.x as p, r.y as q from t l join t r on l.id = r.x", "l.x as", "r.x as", "a.p[expression] b.total"},
		{"select id, sum(x) as p, max(y) as q from t group by id", "by id", "by id, y", "a[grouping] b"},
		{"select id, sum(x) as p, y as q from t group by all", "sum(x)", "sum(x + 1)", "a.p[expression] b.total"},
		{"select 1 as id, 2 as p, 3 as q from t", "2 as", "max(x) as", "a[grouping] a.p[expression] b b.total"},
		{"select id, (select count(*) from u where y > 0) as p, y as q from t", "> 0", "> 1", "a.p[expression] b.total"},
		{"select id, sum(x) over w as p, y as q from t window w as (order by id)", "by id", "by id desc", "a.p[expression] b.total"},
		{"select id, unnest([1, 2]) as p, y as q from t", "2]", "2, 3]", "a[join] a.p[expression] b b.total"},
		{"select * replace (p + 1 as p) from (select id, x as p, y as q from t)", "+ 1", "+ 2", "a.p[expression] b.total"},
		{"select id, x + 1 as p, y as q from unknown", "+ 1", "+ 2", "a.p[expression] b.total"},
		{"select *, x + 1 as p from unknown", "+ 1", "+ 2", "a.p[expression] b.total"},
		{"select l.* from unknown l, unknown r", "l.*", "r.*", "a[query] b"},
		{"select 1 as id, x as p from t union all by name select y as q, 2 as id from t", "x as p from t union all by name select y as q", "y as q from t union all by name select x as p",
			"a.q[expression] a.p[expression] b b.total"},
		{"select id, count(*) over () as p, q from (select id, y as q from t where x > 0)", "id, count(*) over () as p, q from (select id, y as q from t where x > 0)",
			"id, p, q from (select id, x, count(*) over () as p, y as q from t) where x > 0", "a.p[expression] b.total"},
		{"(select 1 as id, x as p from t) union all by name (select 1 as id, x as q from t)", "p from t) union all by name (select 1 as id, x as q", "q from t) union all by name (select 1 as id, x as p",
			"a.q[expression] a.p[expression] b b.total"},
		{"select id, list_transform([1], lambda x: t.x - x)[1] as p, y as q from t", "t.x - x", "x - t.x", "a.p[expression] b.total"},
		{"select id, x as p, y as q from t", "x as p", "t.y as p", "a.p[expression] b.total"},
		{"select * from (values (1, 2, 3)) v(id, p, q)", "p, q", "q, p", "a[source] a.q[expression] a.p[expression] b b.total"},
		{"with recursive r as (select 1 as id, 1 as p, 1 as q union all select id + 1, p, q from r where id < 3) from r", "+ 1, p", "+ 1, p + q",
			"a[set_operation] a.p[expression] a.q[expression] b b.total"},
	} {
		f := newFixture(t, map[string]string{
			"sources.sql": "create table t (id int, x int, y int); create table u (id int, x int, y int)",
			"a.sql":       c.query, "b.sql": "select count(*) as n, max(p) as total from a where q > 0", "apart.sql": "select x from t",
		})
		if !strings.Contains(c.query, c.from) {
			t.Fatalf("%q is not in %s", c.from, c.query)
		}
		edited := strings.Replace(c.query, c.from, c.to, 1)
		if got := spellEffects(f.effectsOfEdit(edited)); got != c.want {
			t.Errorf("%s\n%s\n\tgot %q, want %q", c.query, edited, got, c.want)
		}
	}
}

func TestReorderedColumnsReachThoseWhoReadByPosition(t *testing.T) {
	f := newFixture(t, map[string]string{
		"a.sql": "select 1 as x, 2 as y, 3 as z", "named.sql": "select x from a", "placed.sql": "select p, r from a as t(p, q, r)", "last.sql": "select * from placed",
	})
	if got, want := spellEffects(f.effectsOfEdit("select 2 as y, 1 as x, 3 as z")), "placed.p[expression] last.p"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheCaseOfANameCountsWhereItsRulesAreNotKnown(t *testing.T) {
	f := newFixture(t, map[string]string{"a.sql": "select upper(v.Name) as n, id from raw.t"})
	f.inputs.Warehouse = "snowflake"
	f.Snapshot = f.With(f.inputs)
	for _, c := range [][2]string{{"SELECT UPPER(v.Name) AS n, id FROM raw.t", ""}, {"select upper(v.name) as n, id from raw.t", "a.n[expression]"}} {
		if got := spellEffects(f.effectsOfEdit(c[0])); !strings.EqualFold(got, c[1]) {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
}

// slips are the edits that the property test makes: a match becomes one of the others, or else another match in the query.
var slips = []struct {
	pattern *regexp.Regexp
	others  []string
}{
	{regexp.MustCompile(`\b[rs]\d+\.\w+`), nil},
	{regexp.MustCompile(`\b[rs]\d+\.`), nil},
	{regexp.MustCompile(`\b[tw]\d+ AS r`), nil},
	{regexp.MustCompile(`[ (][0-3]\b`), []string{" 1", " 2", "(1", "(3"}},
	{regexp.MustCompile(`'a'|'b'|'Ab'|''`), []string{"'a'", "'A'", "'ab'"}},
	{regexp.MustCompile(`TRUE|FALSE`), []string{"TRUE", "FALSE"}},
	{regexp.MustCompile(` [-+*] `), []string{" + ", " - ", " * "}},
	{regexp.MustCompile(` (=|<|<>) `), []string{" = ", " < ", " >= "}},
	{regexp.MustCompile(`\b(min|max|count|greatest|least|coalesce|nullif)\(`), []string{"min(", "max(", "greatest(", "least(", "coalesce("}},
	{regexp.MustCompile(`(LEFT |RIGHT |FULL )?JOIN`), []string{"JOIN", "LEFT JOIN", "FULL JOIN"}},
	{regexp.MustCompile(`UNION ALL|UNION|INTERSECT|EXCEPT`), []string{"UNION ALL", "UNION", "EXCEPT"}},
	{regexp.MustCompile(`SELECT (DISTINCT )?`), []string{"SELECT ", "SELECT DISTINCT "}},
	{regexp.MustCompile(`WHERE |ROLLUP |CUBE `), []string{"WHERE NOT ", "ROLLUP ", "CUBE "}},
	{regexp.MustCompile(` AS c\d+`), []string{" IS NULL$0", "::VARCHAR || 'x'$0"}},
}

func slip(random *rand.Rand, query string) string {
	for {
		s := slips[random.IntN(len(slips))]
		matches, others := s.pattern.FindAllStringIndex(query, -1), s.others
		if others == nil {
			others = s.pattern.FindAllString(query, -1)
		}
		if matches != nil {
			at := matches[random.IntN(len(matches))]
			other := strings.ReplaceAll(others[random.IntN(len(others))], "$0", query[at[0]:at[1]])
			if edited := query[:at[0]] + other + query[at[1]:]; edited != query {
				return edited
			}
		}
	}
}

// readersOf makes models that pass on, filter and count the columns of a model named a.
func readersOf(columns []Column) map[string]string {
	first, last := columns[0].Name, columns[len(columns)-1].Name
	return map[string]string{
		"b": fmt.Sprintf("select %s as p, %s::VARCHAR || '!' as q, 1 as r from a", first, last),
		"c": "select count(*) as n, min(q) as m from b where p is not null",
		"d": "select k, (select count(*) from a) as n, (select count(distinct q) from b) as m from t1",
	}
}

// contents holds each model's rows, and each row's values by column.
type contents map[string][]map[string]any

// build returns what the models hold, or nil if the engine cannot build them.
func (o *oracle) build(query string, readers map[string]string) contents {
	script := "CREATE OR REPLACE TABLE a AS " + query + "; WITH b AS (" + readers["b"] + "), c AS (" + readers["c"] + "), d AS (" + readers["d"] + ") SELECT {"
	for _, name := range []string{"a", "b", "c", "d"} {
		script += fmt.Sprintf("%s: (SELECT list(whole) FROM (SELECT COLUMNS(*)::VARCHAR FROM %[1]s) AS whole),", name)
	}
	var tables map[string]any
	if o.db.QueryRow(script+"}").Scan(&tables) != nil {
		return nil
	}
	all := contents{}
	for name, table := range tables {
		rows, _ := table.([]any)
		for _, row := range rows {
			all[name] = append(all[name], row.(map[string]any))
		}
	}
	return all
}

// agrees reports whether some columns of a table hold the same multiset of rows.
func (c contents) agrees(other contents, table string, columns ...string) bool {
	project := func(rows []map[string]any) (list []string) {
		for _, row := range rows {
			values := ""
			for _, column := range columns {
				values += fmt.Sprintf("%#v ", row[column])
			}
			list = append(list, values)
		}
		slices.Sort(list)
		return list
	}
	return slices.Equal(project(c[table]), project(other[table]))
}

func TestEveryColumnThatAnEditChangesIsReported(t *testing.T) {
	random := rand.New(rand.NewPCG(*sweepSeed, 1))
	var differing, same, cleared int
	eachGenerated(t, 6, func(o *oracle, g *querygen.Generator, query string, columns []Column) {
		readers := readersOf(columns)
		files := map[string]string{"a.sql": query}
		for name, reader := range readers {
			files[name+".sql"] = reader
		}
		// Half of the projects know nothing of their sources.
		if random.IntN(2) == 0 {
			files["sources.sql"] = g.Script()
		}
		before := o.build(query, readers)
		if before == nil {
			return
		}
		f := newFixture(t, files)
		for range 4 {
			edited := slip(random, query)
			after := o.build(edited, readers)
			if after == nil {
				continue
			}
			f.write("a.sql", query)
			effects := f.effectsOfEdit(edited)
			for _, table := range []string{"a", "b", "c", "d"} {
				reported := func(column string) bool {
					return slices.ContainsFunc(effects, func(e Effect) bool { return e.Table == table && (e.Column == "" || e.Column == column) })
				}
				var kept []string
				all, _ := f.result(table).TableColumns()
				for _, column := range all {
					switch {
					case !reported(column.Name):
						kept = append(kept, column.Name)
					case before.agrees(after, table, column.Name):
						same++
					default:
						differing++
					}
				}
				if cleared += len(kept); !reported("") && !before.agrees(after, table, kept...) {
					t.Errorf("%s\n%s\n\tchanges %s in %v, and only this was reported: %s", query, edited, table, kept, spellEffects(effects))
				}
			}
		}
	})
	t.Logf("%d columns differed; of those that did not, %d were cleared and %d reported", differing, cleared, same)
	if differing < 30 || cleared*100 < (cleared+same)*35 {
		t.Error("too few columns differed, or too few of the others were cleared")
	}
}

func TestNarrowing(t *testing.T) {
	s := New(Inputs{})
	for change, want := range map[string]bool{
		"BIGINT>INTEGER": true, "BIGINT>FLOAT": true, "HUGEINT>BIGINT": true, "INTEGER>UINTEGER": true, "DOUBLE>FLOAT": true, "DOUBLE>BIGINT": true,
		"DECIMAL(10,2)>DECIMAL(9,2)": true, "DECIMAL(10,2)>DECIMAL(12,1)": true, "VARCHAR>DATE": true, "TIMESTAMP>DATE": true, "INTEGER[]>BIGINT[]": true,
		"INTEGER>BIGINT": false, "BIGINT>DOUBLE": false, "DECIMAL(10,2)>DECIMAL(12,2)": false, "INTEGER>VARCHAR": false, "DATE>TIMESTAMP": false, "INTEGER[]>VARIANT": false,
	} {
		if from, to, _ := strings.Cut(change, ">"); s.Narrows(from, to) != want {
			t.Errorf("%s: narrows is not %t", change, want)
		}
	}
}
