package cli

import (
	"database/sql"
	"errors"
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

// inWindows is what a model that is partitioned by the hour holds, once the hours from first to last are built.
func inWindows(kept, batch []reading, first, last int) []reading {
	within := func(r reading) bool { return first <= r.hour && r.hour <= last }
	return append(slices.DeleteFunc(kept, within), slices.DeleteFunc(slices.Clone(batch), func(r reading) bool { return !within(r) })...)
}

// rowVersion is a row of a snapshot.
type rowVersion struct {
	reading
	current, deleted bool
}

// snapshots gives, for each kind of snapshot, its settings and what it takes for a change.
var snapshots = map[string]struct {
	settings, hardDeletes string
	changed               func(old, now reading) bool
}{
	"stamped":  {`strategy = "timestamp", updated_at = "seen"`, "ignore", func(old, now reading) bool { return now.hour > old.hour }},
	"closed":   {`strategy = "timestamp", updated_at = "seen"`, "invalidate", func(old, now reading) bool { return now.hour > old.hour }},
	"compared": {`strategy = "check", check_cols = ["kg"]`, "new_record", func(old, now reading) bool { return now.kg != old.kg }},
}

func withVersions(kept []rowVersion, batch []reading, hardDeletes string, changed func(old, now reading) bool) []rowVersion {
	for hive := 1; hive < 6; hive++ {
		i := slices.IndexFunc(kept, func(v rowVersion) bool { return v.hive == hive && v.current })
		j := slices.IndexFunc(batch, func(r reading) bool { return r.hive == hive })
		switch live := i >= 0 && !kept[i].deleted; {
		case j >= 0 && (!live || changed(kept[i].reading, batch[j])):
			kept = append(kept, rowVersion{batch[j], true, false})
		case j < 0 && live && hardDeletes == "new_record":
			kept = append(kept, rowVersion{kept[i].reading, true, true})
		case j >= 0 || !live || hardDeletes == "ignore":
			continue
		}
		if i >= 0 {
			kept[i].current = false
		}
	}
	return kept
}

// sameVersions also requires that no two versions of a key overlap.
func sameVersions(db *sql.DB, table string, want []rowVersion) error {
	rows := make([]string, len(want))
	for i, v := range want {
		rows[i] = fmt.Sprintf("select *, %t, true from (%s)", v.current, valuesOf([]reading{v.reading}))
	}
	return sameRows(db, strings.Join(rows, " union all "), `select hive, kg, seen, is_current,
		coalesce(valid_to > valid_from, is_current) and coalesce(valid_from >= lag(valid_to) over (partition by hive order by valid_from), true) from `+table)
}

func (a *apiary) write(name, content string) {
	a.Helper()
	path := filepath.Join(a.dir, name)
	must(a, os.MkdirAll(filepath.Dir(path), 0o700))
	must(a, os.WriteFile(path, []byte(content), 0o600))
}

func TestEachStrategyFollowsItsReferenceThroughRerunsAndKills(t *testing.T) {
	t.Parallel()
	a, random := &apiary{T: t, dir: t.TempDir()}, rand.New(rand.NewPCG(7, 7))
	write := a.write
	write("rocky.toml", `adapter = { type = "duckdb", path = "yard.duckdb" }`+"\n"+`pipeline.apiary = { type = "transformation", target = {} }`)
	for name, reference := range references {
		write("models/"+name+".sql", "select hive, kg, seen from batch")
		write("models/"+name+".toml", "strategy = { "+reference.settings+" }")
	}
	for name, snapshot := range snapshots {
		write("models/"+name+".sql", "select hive, kg, seen from batch")
		write("models/"+name+".toml", fmt.Sprintf(`strategy = { type = "snapshot", unique_key = "hive", hard_deletes = %q, %s }`, snapshot.hardDeletes, snapshot.settings))
	}
	write("models/hourly.sql", "select hive, kg, seen from batch where seen >= @start_date and seen < @end_date")
	write("models/hourly.toml", `strategy = { type = "time_interval", time_column = "seen", granularity = "hour", lookback = 1, batch_size = 2 }`)
	versions := map[string][]rowVersion{}
	kept, clocks := map[string][]reading{}, [6]int{}
	for round := range 10 {
		var batch []reading
		for _, hive := range random.Perm(6)[:1+random.IntN(5)] {
			// A hive's clock never goes back. If it did, a merge could lower the watermark, and a rerun load more.
			clocks[hive] = max(clocks[hive], round+random.IntN(5))
			batch = append(batch, reading{hive, random.IntN(3), clocks[hive]})
		}
		a.exec("create or replace table batch as from (" + valuesOf(batch) + ") as v(hive, kg, seen)")
		first := 1 + round + random.IntN(2)
		last := first + random.IntN(4)
		window := []string{fmt.Sprintf("--from=2026-01-01T%02d", first), fmt.Sprintf("--to=2026-01-01T%02d", last)}
		// A run that is to die at a point that it never reaches ends, and the next repeats it.
		_ = a.command([]string{fmt.Sprint("built#", 1+random.IntN(10)), "partition built"}[round%2], window...).Run()
		if out, err := a.command("", window...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		a.withDatabase(func(db *sql.DB) (err error) {
			for name, reference := range references {
				if kept[name] = reference.load(kept[name], batch); err == nil {
					err = sameRows(db, "from "+name, valuesOf(kept[name]))
				}
			}
			for name, snapshot := range snapshots {
				versions[name] = withVersions(versions[name], batch, snapshot.hardDeletes, snapshot.changed)
				err = errors.Join(err, sameVersions(db, name, versions[name]))
			}
			// The batch is on both sides, as the windows may have held no rows yet.
			kept["hourly"] = inWindows(kept["hourly"], batch, first-1, last)
			return errors.Join(err, sameRows(db, "from hourly union all "+valuesOf(batch), valuesOf(slices.Concat(kept["hourly"], batch))))
		})
	}
}
