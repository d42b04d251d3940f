package cli

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// reading is a row. A hive of 0 stands for NULL.
type reading struct{ hive, kg, hour int }

func valuesOf(rows []reading) string {
	values := make([]string, len(rows))
	for i, r := range rows {
		values[i] = fmt.Sprintf("(nullif(%d, 0), %d, timestamp '2026-01-01' + to_hours(%d))", r.hive, r.kg, r.hour)
	}
	return "values " + strings.Join(values, ", ")
}

func after(kept, batch []reading, lookback int) []reading {
	return slices.DeleteFunc(slices.Clone(batch), func(r reading) bool {
		return slices.ContainsFunc(kept, func(old reading) bool { return r.hour <= old.hour-lookback })
	})
}

func replacing(kept, batch []reading, key func(reading) int) []reading {
	return append(slices.DeleteFunc(kept, func(old reading) bool {
		return slices.ContainsFunc(batch, func(r reading) bool { return key(r) == key(old) })
	}), batch...)
}

func byHive(r reading) int { return r.hive }

// references gives, for each strategy, what a target holds after it has loaded a batch.
var references = map[string]struct {
	settings string
	load     func(kept, batch []reading) []reading
}{
	"appended": {`type = "incremental", timestamp_column = "seen"`,
		func(kept, batch []reading) []reading { return append(kept, after(kept, batch, 0)...) }},
	"looked_back": {`type = "incremental", timestamp_column = "seen", unique_key = "hive", lookback = "2 hours"`,
		func(kept, batch []reading) []reading { return replacing(kept, after(kept, batch, 2), byHive) }},
	"merged": {`type = "merge", unique_key = ["hive"]`,
		func(kept, batch []reading) []reading { return replacing(kept, batch, byHive) }},
	"overwritten": {`type = "delete_insert", partition_by = ["seen"]`,
		func(kept, batch []reading) []reading {
			return replacing(kept, batch, func(r reading) int { return r.hour })
		}},
}

func TestEachStrategyFollowsItsReferenceThroughRerunsAndKills(t *testing.T) {
	t.Parallel()
	a, random := &apiary{T: t, dir: t.TempDir()}, rand.New(rand.NewPCG(7, 7))
	write := func(name, content string) { must(t, os.WriteFile(filepath.Join(a.dir, name), []byte(content), 0o600)) }
	must(t, os.Mkdir(filepath.Join(a.dir, "models"), 0o700))
	write("rocky.toml", `adapter = { type = "duckdb", path = "yard.duckdb" }`+"\n"+`pipeline.apiary = { type = "transformation", target = {} }`)
	for name, reference := range references {
		write("models/"+name+".sql", "select hive, kg, seen from batch")
		write("models/"+name+".toml", "strategy = { "+reference.settings+" }")
	}
	kept, clocks := map[string][]reading{}, [6]int{}
	for round := range 10 {
		var batch []reading
		for _, hive := range random.Perm(6)[:1+random.IntN(5)] {
			// A hive's clock never goes back. If it did, a merge could lower the watermark, and a rerun load more.
			clocks[hive] = max(clocks[hive], round+random.IntN(5))
			batch = append(batch, reading{hive, random.IntN(100), clocks[hive]})
		}
		a.exec("create or replace table batch as from (" + valuesOf(batch) + ") as v(hive, kg, seen)")
		// There are four models, so a run that is to die at a later one ends, and the next repeats it.
		_ = a.command(fmt.Sprint("built#", 1+random.IntN(6))).Run()
		if out, err := a.command("").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		a.withDatabase(func(db *sql.DB) (err error) {
			for name, reference := range references {
				if kept[name] = reference.load(kept[name], batch); err == nil {
					err = sameRows(db, "from "+name, valuesOf(kept[name]))
				}
			}
			return err
		})
	}
}
