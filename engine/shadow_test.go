package engine

import (
	"os"
	"strings"
	"testing"
	"time"

	"rockygo/engine/internal/planfile"
)

func TestAShadowRunNeitherUsesNorSetsChangeMarkers(t *testing.T) {
	y := newYard(t)
	trial := Request{Shadow: Shadow{On: true}}
	y.marker = "v1"
	y.run(Request{}, Built)
	y.run(trial, Built)
	y.run(Request{}, Unchanged)
	y.marker = "v2"
	y.run(trial, Built)
	y.run(Request{}, Built)
}

func TestAPromotePlanIsTrustedOnlyForItsViewsQueries(t *testing.T) {
	y := newYard(t)
	y.must(os.Mkdir("models", 0o700))
	for name, content := range map[string]string{
		"rocky.toml":       `adapter = { type = "duckdb", path = "yard.duckdb" }` + "\n" + `pipeline.apiary = { type = "transformation", target = {} }`,
		"models/hives.sql": "select 1 as id", "models/shown.sql": "select id from hives", "models/shown.toml": `strategy.type = "view"`,
	} {
		y.must(os.WriteFile(name, []byte(content), 0o600))
	}
	options := y.engine.options
	options.Project.Config = nil
	e, err := New(options)
	y.must(err)
	_, err = e.CreateBranch("fix", "")
	y.must(err)
	_, err = e.Run(t.Context(), Request{Shadow: Shadow{Branch: "fix"}})
	y.must(err)
	plan, err := e.PlanPromote(t.Context(), PromoteRequest{Branch: "fix"})
	y.must(err)
	// applyEdited gives the edited plan a right id, as anyone who can write the file could.
	applyEdited := func(edit func(*promotePayload)) error {
		file, err := planfile.Read(planRoot, plan.ID)
		y.must(err)
		var payload promotePayload
		y.must(file.Decode(&payload))
		edit(&payload)
		file, err = planfile.New(file.Kind, payload, "human", time.Now())
		y.must(err)
		_, err = file.Write(planRoot)
		y.must(err)
		_, err = e.Apply(t.Context(), file.ID)
		return err
	}
	const second = "; drop table in__north.hives"
	for want, edit := range map[string]func(*promotePayload){
		"statement for yard.main.hives": func(p *promotePayload) { p.Targets[0].Statement += second },
		"statement for yard.main.shown": func(p *promotePayload) { p.Targets[1].Source = "yard.in__north.hives" },
		"is not one query":              func(p *promotePayload) { p.Targets[1].Statement += second; p.Targets[1].Query += second },
		"is not a target of pipeline":   func(p *promotePayload) { p.Targets[0].Target = "yard.in__north.hives" },
		"the same production table":     func(p *promotePayload) { p.Targets = append(p.Targets, p.Targets[0]) },
		"is not a branch's name":        func(p *promotePayload) { p.Branch = `fix"` },
		"no target to promote":          func(p *promotePayload) { p.Targets = nil },
	} {
		if err := applyEdited(edit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal that says %q", err, want)
		}
	}
	const inProduction = "select count(*) from information_schema.tables where table_schema = 'main'"
	before := y.sql(inProduction)
	y.must(applyEdited(func(*promotePayload) {}))
	if after := y.sql(inProduction); before != "[[0]]" || after != "[[2]]" {
		t.Errorf("production had %s relations after the refusals and %s after the sound plan, want 0 and 2", before, after)
	}
}
