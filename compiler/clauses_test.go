package compiler

import (
	"slices"
	"strings"
	"testing"
)

const clauseTables = `
create table t (a int, b int, c varchar, d date, l int[], s struct(x int, y varchar));
create table u (a int, e double);
insert into t values (1, 2, 'x', '2020-01-01', [1, 2], {x: 1, y: 'q'}), (null, 2, 'y', null, [null], null);
insert into u values (1, 2.5), (null, null)`

// The engine alone says which of these queries are valid.
func TestClausesAreJudgedAsTheEngineJudgesThem(t *testing.T) {
	o := newOracle(t, clauseTables)
	for _, query := range statements(t, "testdata/oracle/clauses.sql") {
		want, refusal := o.describe(query)
		result := o.compile(query)
		switch found, got := faults(result), result.Columns(); {
		case refusal != nil:
			if len(found) != 1 || found[0].Severity != Error {
				t.Errorf("%s\n\tgot %d faults, want one error: %v", query, len(found), refusal)
			}
		case o.disagreement(query, want) != "":
			t.Errorf("%s\n\t%s", query, o.disagreement(query, want))
		case got == nil || slices.ContainsFunc(got, func(c Column) bool { return c.Type == "" }):
			t.Errorf("%s\n\tgot %s, want %s", query, spell(got), spell(want))
		}
	}
}

func TestExpressionsAreNamedAsTheEngineNamesThem(t *testing.T) {
	o := newOracle(t, clauseTables)
	query := `select count(*), t.a + 1, sum(distinct a), UPPER(c), ifnull(a, b), a is not null, a <> b, 'it''s', year(d), s.x * 2.50 from t group by all`
	want, err := o.describe(query)
	if got := o.compile(query).Columns(); err != nil || !slices.EqualFunc(got, want, func(a, b Column) bool { return a.Name == b.Name }) {
		t.Errorf("got %s, want %s (%v)", spell(got), spell(want), err)
	}
}

func TestPipelinesGiveTheRowsOfTheirSQL(t *testing.T) {
	o := newOracle(t, clauseTables)
	for pipeline, sql := range map[string]string{
		`from t where a != 1 select { c }`:                                                  `values ('y')`,
		`from t where not a == 1 select { c }`:                                              `select 'x' where false`,
		`from t derive { k: match a { 1 => "one", != 2 => "other" } } select { k }`:         `values ('one'), ('other')`,
		`from t derive { n: b + 1, m: 10 - n } select { m } distinct`:                       `values (7)`,
		`from t group b { b2: count(), a: sum(a) } where a > 0`:                             `values (2, 2, 1)`,
		`from t group c { n: count() } group n { kinds: count() }`:                          `values (1, 2)`,
		`from t derive { r: row_number() over (sort -c) } where r == 1 select { c }`:        `values ('y')`,
		`from t derive { b: b * 5, r: rank() over (sort c) } where r == 1 select { b }`:     `values (10)`,
		`from t full join u on a where a is not null select { a, e }`:                       `values (1, 2.5)`,
		`from t join u on a derive { r: rank() over (sort e) } where r == 1 select { u.e }`: `values (2.5)`,
		`from t group a { n: count() } join u on a { keep u.e }`:                            `values (1, 1, 2.5)`,
	} {
		o.write("piped.rocky", pipeline)
		lowered, err := o.Query(o.Model("piped"))
		differences := strings.NewReplacer("A", "("+lowered+")", "B", "("+sql+")").Replace("select count(*) from ((from A except all from B) union all (from B except all from A))")
		var count int
		if err == nil {
			err = o.db.QueryRow(differences).Scan(&count)
		}
		if found := faults(o.result("piped")); err != nil || count != 0 || len(found) > 0 {
			t.Errorf("%s\n\t%d rows differ, %d faults, error %v", pipeline, count, len(found), err)
		}
	}
}
