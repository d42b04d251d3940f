package compiler

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rockygo/compiler/internal/querygen"
)

func (f *fixture) effectsOfEdit(name, query string) []Effect {
	f.t.Helper()
	base := f.Snapshot
	f.write(name, query)
	effects, err := f.EffectsSince(f.t.Context(), base)
	if err != nil {
		f.t.Fatal(err)
	}
	return effects
}

func spellEffects(effects []Effect) string {
	var words []string
	for _, e := range effects {
		word := strings.TrimSuffix(e.ColumnRef.String(), ".")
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
		if got := spellEffects(f.effectsOfEdit("a.sql", edited)); got != c.want {
			t.Errorf("%s\n%s\n\tgot %q, want %q", c.query, edited, got, c.want)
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

// build makes the tables of a project in a schema, and reports whether the engine could.
func (o *oracle) build(schema, query string, readers map[string]string) bool {
	script := fmt.Sprintf("DROP SCHEMA IF EXISTS %s CASCADE; CREATE SCHEMA %[1]s; CREATE TABLE %[1]s.a AS %s;", schema, query)
	for _, name := range []string{"b", "c", "d"} {
		routed := strings.NewReplacer("from a", "from "+schema+".a", "from b", "from "+schema+".b").Replace(readers[name])
		script += fmt.Sprintf("CREATE TABLE %s.%s AS %s;", schema, name, routed)
	}
	_, err := o.db.Exec(script)
	return err == nil
}

func (o *oracle) agree(table string, columns []string) bool {
	list := cmp.Or(strings.Join(columns, ", "), "1")
	before, _ := o.rowsOf("SELECT " + list + " FROM before." + table)
	after, ok := o.rowsOf("SELECT " + list + " FROM after." + table)
	return ok && before == after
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
		if !o.build("before", query, readers) {
			return
		}
		f := newFixture(t, files)
		for range 4 {
			edited := slip(random, query)
			if !o.build("after", edited, readers) {
				continue
			}
			f.write("a.sql", query)
			effects := f.effectsOfEdit("a.sql", edited)
			for _, table := range []string{"a", "b", "c", "d"} {
				reported := func(column string) bool {
					return slices.ContainsFunc(effects, func(e Effect) bool { return e.Table == table && (e.Column == "" || e.Column == column) })
				}
				var kept []string
				all, _ := f.result(table).TableColumns()
				for _, column := range all {
					if !reported(column.Name) {
						kept = append(kept, column.Name)
					} else if o.agree(table, []string{column.Name}) {
						same++
					} else {
						differing++
					}
				}
				if cleared += len(kept); !reported("") && !o.agree(table, kept) {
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
