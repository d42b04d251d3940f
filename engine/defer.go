package engine

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"rockygo/compiler"
	"rockygo/engine/internal/history"
	"rockygo/internal/dialect"
)

// Defer says where a run of some models reads the others from.
// With neither Schema nor State, that is each one's own target.
type Defer struct {
	On     bool
	Schema string
	// State is the path of a production state file, and RunID the one run in it to go by, if any.
	State, RunID string
}

// deferReads sends each bare read of a model that is not selected to where production has it.
func (j *job) deferReads() error {
	how := j.request.Defer
	if !how.On {
		return nil
	}
	if !j.request.isNarrowed() {
		j.warn("--defer has no effect without --model or --select, since every model is built")
		return nil
	}
	if how.Schema != "" && !isIdentifier(how.Schema) {
		return fmt.Errorf("--defer-to %q is not a schema's name, which has only letters, digits and _", how.Schema)
	}
	places := map[string]compiler.TableName{}
	deferred := j.deferredModels()
	for _, m := range deferred {
		places[m.Name] = compiler.TableName{Catalog: m.Def.Target.Catalog, Schema: cmp.Or(how.Schema, m.Def.Target.Schema), Table: m.Def.Target.Table}
	}
	j.route = func(read compiler.Read) (to compiler.TableName, routed bool) {
		if read.Model != nil && !read.Qualified {
			to, routed = places[read.Model.Name]
		}
		return to, routed
	}
	if how.State == "" {
		return nil
	}
	return j.findInState(deferred, places)
}

func isIdentifier(name string) bool { return name != "" && dialect.IsPlain("_"+name) }

// deferredModels lists the models that are not selected, and that one which is reads by a bare name.
func (j *job) deferredModels() (deferred []*compiler.Model) {
	for _, s := range j.steps {
		if !s.selected {
			continue
		}
		// A query that cannot be routed fails its model, later.
		_, _ = j.snapshot.RoutedQuery(s.model, func(read compiler.Read) (compiler.TableName, bool) {
			if m := read.Model; m != nil && !read.Qualified && !j.stepOf[m.Name].selected && !slices.Contains(deferred, m) {
				deferred = append(deferred, m)
			}
			return read.Table, false
		})
	}
	return deferred
}

// findInState sets the place of each model to the table that the newest successful production run left for it.
func (j *job) findInState(models []*compiler.Model, places map[string]compiler.TableName) error {
	path, only := j.request.Defer.State, j.request.Defer.RunID
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return fmt.Errorf("--defer-to-state: there is no state file at %s", path)
	}
	var wanted []string
	for _, m := range models {
		wanted = append(wanted, m.Name)
	}
	latest := ""
	err := history.Walk(path, time.Time{}, func(run *history.Run) bool {
		if !run.IsProduction() || run.Status != string(StatusSuccess) || only != "" && run.ID != only {
			return true
		}
		latest = cmp.Or(latest, run.ID)
		for _, m := range run.Models {
			if i := slices.Index(wanted, m.Model); i >= 0 && !m.Copied {
				places[m.Model], wanted = compiler.TableName{Catalog: m.Catalog, Schema: m.Schema, Table: m.Table}, slices.Delete(wanted, i, i+1)
				if run.ID != latest {
					j.warn("%s is read as %s left it, since the latest run, %s, did not build it", m.Model, run.ID, latest)
				}
			}
		}
		return len(wanted) > 0
	})
	switch {
	case err != nil:
		return fmt.Errorf("--defer-to-state: %w", err)
	case only != "" && latest == "":
		return fmt.Errorf("--defer-run-id: %s has no successful production run %s", path, only)
	case len(wanted) > 0:
		return fmt.Errorf("--defer-to-state: %s records no table for %s in %s", path, someOf(wanted), cmp.Or(only, "a successful production run"))
	}
	return nil
}
