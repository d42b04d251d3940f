package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"rockygo/engine"
)

// section says whether a part of an audit has anything in it.
type section struct {
	Availability string `json:"availability"` // available, no_data or unavailable
	Note         string `json:"note,omitempty"`
}

func sectionOf(entries int) section {
	if entries == 0 {
		return section{Availability: "no_data"}
	}
	return section{Availability: "available"}
}

type listSection[T any] struct {
	section
	Total   int `json:"total"`
	Entries []T `json:"entries"`
}

func listSectionOf[T any](entries []T) listSection[T] {
	return listSection[T]{sectionOf(len(entries)), len(entries), append([]T{}, entries...)}
}

type custodyOutput struct {
	header
	Subject   string                             `json:"subject"`
	Kind      string                             `json:"subject_kind"`
	Resolved  bool                               `json:"resolved"`
	Decisions listSection[engine.PolicyDecision] `json:"decisions"`
	Plan      planSection                        `json:"plan"`
	Runs      runsSection                        `json:"runs"`
	Verified  listSection[engine.Verification]   `json:"verify_after"`
	Reach     reachSection                       `json:"blast_radius"`
}

type planSection struct {
	section
	PlanID    string          `json:"plan_id,omitempty"`
	Kind      string          `json:"kind,omitempty"`
	Principal string          `json:"principal,omitempty"`
	Compared  bool            `json:"diff_available"`
	Changes   []plannedChange `json:"changes"`
}

type plannedChange struct {
	Model      string `json:"model"`
	Capability string `json:"capability"`
}

type runsSection struct {
	section
	Total int          `json:"total"`
	Runs  []auditedRun `json:"runs"`
}

type auditedRun struct {
	RunID      string    `json:"run_id"`
	Status     string    `json:"status"`
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`
	User       string    `json:"triggering_identity,omitempty"`
}

type reachSection struct {
	section
	Model      string   `json:"model,omitempty"`
	Total      int      `json:"total"`
	Direct     []string `json:"direct"`
	Transitive []string `json:"transitive"`
}

func custodyJSON(subject string, c *engine.Custody) custodyOutput {
	out := custodyOutput{
		header: headerOf("audit"), Subject: subject, Kind: c.Kind, Resolved: len(c.Decisions)+len(c.Runs)+len(c.Models) > 0 || c.Plan != nil,
		Decisions: listSectionOf(c.Decisions), Verified: listSectionOf(c.Verifications), Plan: planSectionOf(c),
		Runs: runsSection{sectionOf(len(c.Runs)), len(c.Runs), each(c.Runs, func(r *engine.RunRecord) auditedRun {
			return auditedRun{r.ID, r.Status, r.StartedAt, r.StartedAt.Add(time.Duration(r.DurationMS) * time.Millisecond), r.Audit.User}
		})},
		Reach: reachSection{sectionOf(len(c.Models)), "", len(c.Downstream), append([]string{}, c.Readers...), append([]string{}, c.Downstream...)},
	}
	if len(c.Models) == 1 {
		out.Reach.Model = c.Models[0]
	}
	return out
}

func planSectionOf(c *engine.Custody) planSection {
	out := planSection{section: sectionOf(len(c.PlanID)), PlanID: c.PlanID, Changes: []plannedChange{}}
	if c.PlanErr != nil {
		out.section = section{"unavailable", c.PlanErr.Error()}
	}
	if p := c.Plan; p != nil {
		out.Kind, out.Principal, out.Compared = p.Kind, p.Principal, p.Compared
		out.Changes = each(slices.Sorted(maps.Keys(p.Changed)), func(model string) plannedChange { return plannedChange{model, p.Changed[model]} })
	}
	return out
}

func (g *globals) auditFor(ctx context.Context, e *engine.Engine, subject, modelsDir string) error {
	c, err := e.CustodyOf(ctx, subject, modelsDir)
	if err != nil {
		return err
	}
	out := custodyJSON(subject, c)
	if g.JSON() {
		return g.PrintJSON(out)
	}
	say := func(format string, args ...any) { fmt.Fprintln(g.Stdout, visible(fmt.Sprintf(format, args...))) }
	if !out.Resolved {
		say("Nothing is known of the %s %s.", c.Kind, subject)
		return nil
	}
	g.printDecisions(c.Decisions)
	if fmt.Fprintln(g.Stdout); c.PlanID != "" {
		say("Plan:       %s %s%s", c.PlanID, out.Plan.Kind, out.Plan.Note)
	}
	for _, change := range out.Plan.Changes {
		say("Change:     %s, %s", change.Model, change.Capability)
	}
	for _, run := range out.Runs.Runs {
		say("Run:        %s, %s", run.RunID, run.Status)
	}
	for _, v := range c.Verifications {
		say("Verified:   rule %d in %s: %s", v.Rule, v.RunID, v.Reason)
	}
	say("Downstream: %s. %s", counted(len(c.Downstream), "model"), strings.Join(c.Downstream, ", "))
	return nil
}
