package cli

import (
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// randomModel is a model of two columns, id and kg, whose kg depends on every table that it reads.
type randomModel struct {
	name, schema, strategy string
	reads                  []string // scalar subqueries
	readsItself            bool
}

var randomStrategies = []string{
	`type = "full_refresh"`, `type = "view"`, `type = "ephemeral"`, `type = "merge", unique_key = ["id"]`,
	`type = "incremental", timestamp_column = "seen"`, `type = "delete_insert", partition_by = ["id"]`,
}

func (m randomModel) is(strategy string) bool { return strings.Contains(m.strategy, strategy) }

// randomRead spells a read of a model in one of the ways that routing has to follow, or to leave alone.
func randomRead(random *rand.Rand, m randomModel) string {
	names := []string{m.name, strings.ToUpper(m.name), m.schema + "." + m.name, `yard."` + m.schema + `".` + m.name}
	if m.is("ephemeral") {
		names = names[:2]
	}
	name := names[random.IntN(len(names))]
	shapes := []string{
		"select sum(%[1]s.kg) from %[1]s",
		"select sum(kg) from (select t.kg from (from %[1]s) as t join %[1]s as u using (id))",
		"with nested as (select kg from %[1]s union all select 1) select sum(kg) from nested",
		"with %[2]s as (select kg + 1 as kg from %[1]s) select sum(kg) from %[2]s",
		"select sum(kg) + (with %[2]s as (select 5 as kg) select kg from %[2]s) from %[1]s",
	}
	return "(" + fmt.Sprintf(shapes[random.IntN(len(shapes))], name, m.name) + ")"
}

func randomModels(random *rand.Rand, count int) (models []randomModel) {
	for i := range count {
		m := randomModel{name: fmt.Sprint("model_", i), schema: []string{"main", "marts"}[random.IntN(2)], strategy: randomStrategies[random.IntN(len(randomStrategies))]}
		for range min(i, 1+random.IntN(2)) {
			m.reads = append(m.reads, randomRead(random, models[random.IntN(i)]))
		}
		if m.readsItself = i%4 == 2; m.readsItself {
			m.strategy = randomStrategies[3*random.IntN(2)]
			m.reads = append(m.reads, "(select sum(kg) from "+m.schema+"."+m.name+")")
		}
		models = append(models, m)
	}
	return models
}

func (a *apiary) writeModels(random *rand.Rand, models []randomModel) {
	for _, m := range models {
		sum := strings.Join(append([]string{fmt.Sprint("id + ", random.IntN(1e6))}, m.reads...), " + ")
		a.write("models/"+m.name+".sql", "select id, seen, cast(("+sum+") % 1000003 as bigint) as kg from raw.hives")
		a.write("models/"+m.name+".toml", fmt.Sprintf("target.schema = %q\nstrategy = { %s }", m.schema, m.strategy))
	}
}

func (a *apiary) rocky(args ...string) {
	a.Helper()
	cmd := exec.CommandContext(a.Context(), "rocky", args...)
	cmd.Dir = a.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		a.Fatalf("rocky %v: %v\n%s", args, err, out)
	}
}

func TestAShadowOrBranchRunLeavesProductionAloneAndEqualsItsNextBuild(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		a, random := &apiary{T: t, dir: t.TempDir()}, rand.New(rand.NewPCG(seed, 8))
		a.write("rocky.toml", `adapter = { type = "duckdb", path = "yard.duckdb" }`+"\n"+`pipeline.apiary = { type = "transformation", target = {} }`)
		models := randomModels(random, 14)
		// inEach joins some statements for each model that has a table and passes a test. In them, %[1]s is its target and %[2]s its name.
		inEach := func(keep func(randomModel) bool, format string) (statements string) {
			for _, m := range models {
				if !m.is("ephemeral") && keep(m) {
					statements += fmt.Sprintf(format, m.schema+"."+m.name, m.name)
				}
			}
			return statements
		}
		all := func(randomModel) bool { return true }
		requireSame := func(formats ...string) {
			t.Helper()
			a.withDatabase(func(db *sql.DB) (err error) {
				for _, format := range formats {
					const end = "select null, null, null, null"
					err = errors.Join(err, sameRows(db, inEach(all, "select '%[2]s', * from %[1]s union all ")+end, inEach(all, "select '%[2]s', * from "+format+" union all ")+end))
				}
				return err
			})
		}
		a.exec("create schema raw; create schema marts; create schema before; create table raw.hives as select range as id, timestamp '2026-01-01' as seen from range(3);" +
			inEach(func(m randomModel) bool { return m.readsItself }, "create table %[1]s as select *, 1::bigint as kg from raw.hives;"))
		a.writeModels(random, models)
		a.rocky("run")
		a.exec(inEach(all, "create table before.%[2]s as from %[1]s;"))

		a.writeModels(random, models)
		a.rocky("branch", "create", "b")
		a.rocky("run", "--branch", "b")
		a.rocky("run", "--shadow", "--keep-shadow")
		requireSame("before.%[2]s")

		// A shadow starts from nothing, and so does production here, but for a model that reads its own target.
		a.exec(inEach(func(m randomModel) bool { return !m.readsItself && !m.is("view") }, "drop table %[1]s;"))
		a.rocky("run")
		requireSame("branch__b.%[2]s", "%[1]s_rocky_shadow")
	}
}
