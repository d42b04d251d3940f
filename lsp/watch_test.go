package lsp

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"rockygo/internal/store"
	"rockygo/schemacache"
)

// The model that these tests watch for, and its one diagnostic.
const (
	typo      = "select tide from trips"
	typoFault = "E039 0:7-0:11"
)

func startLoaded(d disk) *editor {
	e := start(d)
	e.set("notes.md", "")
	e.want("notes.md")
	return e
}

func TestFilesChangedOutside(t *testing.T) {
	e := startLoaded(newDisk(t, ferries))
	e.write(takings, typo)
	e.want(takings, typoFault)

	e.write("models/.trips.tmp", "select 1 as tide")
	e.rename("models/.trips.tmp", trips) // as editors save
	e.want(takings)

	e.write("models/a/b/c/new.sql", "select fare from trips")
	e.want("models/a/b/c/new.sql", "E039 0:7-0:11")
	e.remove("models/a/b/c/new.sql")
	e.want("models/a/b/c/new.sql")
}

func TestUnsavedTextOutranksTheDisk(t *testing.T) {
	e := start(newDisk(t, ferries))
	e.open(takings)
	e.want(takings)
	e.write(takings, typo)
	e.write("models/later.sql", typo)
	e.want("models/later.sql", typoFault)
	e.want(takings)

	e.close(takings)
	e.want(takings, typoFault)
}

func TestMovedDirectoryIsStillWatched(t *testing.T) {
	d := newDisk(t, ferries)
	d.write("models/old/inner/m.sql", typo)
	e := start(d)
	e.want("models/old/inner/m.sql", typoFault)

	d.rename("models/old", "models/new")
	e.want("models/old/inner/m.sql")
	e.want("models/new/inner/m.sql", typoFault)
	d.write("models/new/inner/m.sql", "select id from trips")
	e.want("models/new/inner/m.sql")
}

func TestModelsDirectoryComesAndGoes(t *testing.T) {
	d := newDisk(t, ferries)
	d.write(takings, typo)
	d.rename("models", "aside")
	e := startLoaded(d)
	for range 2 {
		d.rename("aside", "models")
		e.want(takings, typoFault)
		d.rename("models", "aside")
		e.want(takings)
	}
}

func TestConfigMovesTheModels(t *testing.T) {
	d := newDisk(t, ferries)
	d.write(takings, typo)
	e := start(d)
	e.want(takings, typoFault)

	d.write("rocky.toml", strings.Replace(d.read("rocky.toml"), `"transformation"`, "\"transformation\"\nmodels = \"sql/core/**\"", 1))
	e.want(takings)
	d.write("sql/core/m.sql", "select tide from raw.crossings")
	e.want("sql/core/m.sql", "E041 0:7-0:11")
}

func TestNewSchemasNeedNoKeystroke(t *testing.T) {
	e := start(newDisk(t, ferries))
	e.set(takings, "select height from raw.tides")
	e.want(takings, "W045 0:19-0:28")
	const word = " 0:7-0:13"

	e.write("seeds/seed.sql", "create table raw.tides (depth int)")
	wantContains(t, e.want(takings, "W041"+word), "seed script")
	e.write("seeds/seed.sql", "create table raw.tides (height int)")
	e.want(takings)

	must(t, schemacache.WriteFile(e.path(schemacache.FileName), []schemacache.Table{sourceTable("tides", 0, "depth")}))
	e.want(takings, "E041"+word)

	must(t, e.cache().Put([]schemacache.Table{sourceTable("tides", 0, "height")}))
	e.want(takings)
	must(t, e.cache().Put([]schemacache.Table{sourceTable("tides", 0, "level")}))
	wantContains(t, e.want(takings, "E041"+word), "schema cache")

	e.remove(schemacache.FileName)
	e.want(takings, "W041"+word)
	must(t, os.Remove(e.cache().Path))
	e.want(takings)
}

func TestCacheEntryExpiresWhileIdle(t *testing.T) {
	d := newDisk(t, ferries)
	must(t, d.cache().Put([]schemacache.Table{sourceTable("crossings", 24*time.Hour-700*time.Millisecond, "id", "route", "fare", "tide")}))
	e := start(d)
	e.set(takings, "select tide from raw.crossings")
	e.want(takings, "E041 0:7-0:11") // the schema file has taken over
}

func TestForeignStateFileIsAWarning(t *testing.T) {
	d := newDisk(t, ferries)
	d.write("models/.rocky-state.redb", "redb and then some")
	e := start(d)
	for range 3 {
		e.set(takings, typo)
		e.want(takings, typoFault)
	}
	e.wantMessage(".rocky-state.redb")
	if len(e.messages) != 1 || d.read("models/.rocky-state.redb") != "redb and then some" {
		t.Errorf("want one message and the file untouched; got %q", e.messages)
	}
}

func TestEditingWhileRunsWrite(t *testing.T) {
	e := startLoaded(newDisk(t, ferries))
	cache := e.cache()
	done := make(chan error, 1)
	go func() {
		defer close(done)
		for run := range 20 {
			release, err := store.Lock(t.Context(), cache.Path, "a test")
			if err == nil {
				err = cache.Put([]schemacache.Table{sourceTable("tides", 0, fmt.Sprint("gauge_", run))})
				release()
			}
			if err != nil {
				done <- err
				return
			}
			time.Sleep(settleTime / 2)
		}
	}()
	for running := true; running; {
		select {
		case err := <-done:
			must(t, err)
			running = false
		default:
			wantContains(t, e.hoverOn("select ‸id from trips"), "BIGINT")
		}
	}
	e.set(takings, "select gauge_19, gauge_18 from raw.tides")
	e.want(takings, "W041 0:17-0:25")

	// The server has read the last write, so it is idle, and must hold no lock.
	waiting, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	lock := flock.New(cache.Path)
	defer lock.Close()
	if free, err := lock.TryLockContext(waiting, time.Millisecond); !free {
		t.Errorf("the state file is still locked: %v", err)
	}
}

// newLoader returns a loader that learns of only the changes that it is told.
func newLoader(d disk) viewLoader {
	c := &client{conn: connect(d).conn}
	w := &watcher{client: c, queue: newQueue()}
	d.t.Cleanup(w.close)
	return viewLoader{client: c, watcher: w}
}

func TestDirectoryThatGoesBeforeItsEventArrives(t *testing.T) {
	d := newDisk(t, ferries)
	loader := newLoader(d)
	v := loader.load(d.dir)
	d.write("models/brief/m.sql", typo)
	d.write("models/other.sql", typo)
	v = loader.update(v, change{onDisk: []string{d.path("models/other.sql")}}) // which finds both

	d.remove("models/brief")
	v = loader.update(v, change{onDisk: []string{d.path("models/brief")}})
	if v.trees[0].compiled.Model("m") != nil {
		t.Error("the model outlived its directory")
	}
}

// A run writes state and database files all the time. None may cost a compile.
func TestStateFilesReloadNoModel(t *testing.T) {
	d := newDisk(t, ferries)
	cache := d.cache()
	must(t, cache.Put([]schemacache.Table{sourceTable("tides", 0, "height")}))
	loader := newLoader(d)
	before := loader.load(d.dir)

	must(t, store.Update(cache.Path, func(tx *store.Tx) error { return tx.Put("history", "1", nil) }))
	d.write("models/.rocky-state/eu.redb", "")
	d.write("harbour.duckdb.wal", "")
	d.write(trips, "not read, since no event names it")
	after := loader.update(before, change{onDisk: []string{
		cache.Path, cache.Path + ".lock", d.path("models/.rocky-state"), d.path("harbour.duckdb.wal"),
	}})
	if after.trees[0].compiled != before.trees[0].compiled {
		t.Error("the project was compiled again")
	}
}

func TestLostEventsReloadEverything(t *testing.T) {
	d := newDisk(t, ferries)
	loader := newLoader(d)
	before := loader.load(d.dir)
	d.write("models/unseen/m.sql", typo)
	if loader.update(before, change{lost: true}).trees[0].compiled.Model("m") == nil {
		t.Error("the new model was not found")
	}
}
