package cli

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// Each form reads the two tables that fill it in, and has a number to edit.
var skippableForms = []string{
	"select a.n + %[3]d as n from %[1]s as a where a.n not in (select n * 7 from %[2]s) union all select 0",
	"with both_ as (from %[1]s union from %[2]s) select n * %[3]d %% 11 as n from both_",
	"select coalesce(max(n), 0) + (select count(*) from %[2]s) + %[3]d as n from %[1]s",
}

func TestSkippingUnchangedModelsChangesNoResult(t *testing.T) {
	t.Parallel()
	a, random := &apiary{T: t, dir: t.TempDir()}, rand.New(rand.NewPCG(11, 11))
	a.write("rocky.toml", `adapter = { type = "duckdb", path = "yard.duckdb" }
		pipeline.apiary = { type = "transformation", target = {} }
		run.skip_rowcount_fallback = true`)
	a.exec("create table s0 as from range(4) t(n); create table s1 as from range(3) t(n); create table s2 as from range(5) t(n)")
	const models = 9
	tables, queries := []string{"s0", "s1", "s2"}, make([]string, models)
	edit := func(i int) {
		pick := func() string { return tables[random.IntN(3+i)] }
		queries[i] = fmt.Sprintf(skippableForms[random.IntN(len(skippableForms))], pick(), pick(), 1+random.IntN(3))
		a.write(fmt.Sprintf("models/m%d.sql", i), queries[i])
	}
	for i := range models {
		tables = append(tables, fmt.Sprint("m", i))
		a.write(fmt.Sprintf("models/m%d.toml", i), fmt.Sprintf("strategy.type = %q", []string{"full_refresh", "view", "full_refresh", "ephemeral"}[i%4]))
		edit(i)
	}
	skipped := 0
	for range 12 {
		source, model := tables[random.IntN(3)], 2*random.IntN(5)
		switch random.IntN(4) {
		case 0:
			edit(random.IntN(models))
		case 1:
			a.exec("update " + source + " set n = n + 1 where n % 2 = 0")
		case 2:
			// A model is built from a state of its source that is then undone, by a run that may be killed.
			a.exec("insert into " + source + " values (99)")
			_ = a.command([]string{"", "built#2"}[random.IntN(2)], "--select", fmt.Sprintf("+m%d", model)).Run()
			a.exec("delete from " + source + " where n = 99")
		default:
			edit(model)
			_ = a.command("", "--model", fmt.Sprint("m", model)).Run()
		}
		out, err := a.command("", "--skip-unchanged").Output()
		must(t, err)
		skipped += strings.Count(string(out), `"decision": "skip"`)
		a.withDatabase(func(db *sql.DB) (err error) {
			var afresh []string
			for i := 0; i < models && err == nil; i++ {
				if afresh = append(afresh, fmt.Sprintf("m%d as (%s)", i, queries[i])); i%4 != 3 {
					err = sameRows(db, fmt.Sprint("from m", i), fmt.Sprintf("with %s from m%d", strings.Join(afresh, ", "), i))
				}
			}
			return err
		})
	}
	if skipped < 16 {
		t.Errorf("only %d builds were skipped, which shows too little", skipped)
	}
}
