package project

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rockygo/internal/project/internal/settings"
)

// Level is how serious a finding is.
type Level uint8

// The levels.
const (
	OK Level = iota
	Warning
	Error
)

// String gives the level as `rocky validate` spells it.
func (l Level) String() string { return [...]string{"ok", "warn", "error"}[l] }

// Finding is one result of validating a project.
type Finding struct {
	Level Level
	*Problem
}

// checker applies rules to a decoded config.
type checker struct {
	*Config
	findings []Finding
}

// place is the keys of a value in the config, which need not be present.
type place []string

func (p place) in(keys ...string) place { return slices.Concat(p, keys) }
func (p place) item(i int) place        { return p.in(strconv.Itoa(i)) }

func adapterPlace(a *Adapter) place   { return place{"adapter", a.Name} }
func pipelinePlace(p *Pipeline) place { return place{"pipeline", p.Name} }

// reported is a finding that may yet be given help.
type reported struct{ problem *Problem }

func (r reported) help(advice string) { r.problem.Help = advice }

// report adds a finding, whose message starts with its section.
func (c *checker) report(level Level, code string, at place, format string, args ...any) reported {
	section := at[0]
	if len(at) > 1 && (section == "adapter" || section == "pipeline") {
		section += "." + at[1]
	}
	problem := &Problem{At: c.Where(at...), Code: code, Field: strings.Join(at, "."), Message: section + ": " + fmt.Sprintf(format, args...)}
	c.findings = append(c.findings, Finding{level, problem})
	return reported{problem}
}

func (c *checker) fail(code string, at place, format string, args ...any) reported {
	return c.report(Error, code, at, format, args...)
}

func (c *checker) warn(code string, at place, format string, args ...any) reported {
	return c.report(Warning, code, at, format, args...)
}

// failedSince reports whether an error was found after there were that many findings.
func (c *checker) failedSince(count int) bool {
	return slices.ContainsFunc(c.findings[count:], func(f Finding) bool { return f.Level == Error })
}

// finish returns the findings with substituted values hidden.
func (c *checker) finish() []Finding {
	problems := make([]*Problem, len(c.findings))
	for i, finding := range c.findings {
		problems[i] = finding.Problem
	}
	hideVariables(c.doc, problems)
	return c.findings
}

// firstError returns the first error found, or nil.
func (c *checker) firstError() error {
	for _, finding := range c.finish() {
		if finding.Level == Error {
			return finding.Problem
		}
	}
	return nil
}

// crossField applies the rules that every command needs to hold.
func (c *checker) crossField() {
	for _, a := range c.Adapters {
		c.adapterRules(a)
	}
	for _, p := range c.Pipelines {
		c.pipelineRules(p)
	}
	c.projectRules()
}

func (c *checker) projectRules() {
	if cycle := c.cycle(func(p *Pipeline) []string { return p.DependsOn }); cycle != nil {
		c.fail("V030", place{"pipeline", cycle[0], "depends_on"}, "`depends_on` forms a cycle: %s", strings.Join(cycle, " -> "))
	}
	c.stateRules()
	if c.Policy != nil {
		c.policyRules()
	}
}

// cycle returns the first cycle among pipelines, ending where it starts, or nil.
func (c *checker) cycle(edges func(*Pipeline) []string) []string {
	byName := make(map[string]*Pipeline, len(c.Pipelines))
	for _, p := range c.Pipelines {
		byName[p.Name] = p
	}
	var trail []string
	visited, onTrail := map[string]bool{}, map[string]bool{}
	var visit func(names []string) []string
	visit = func(names []string) []string {
		for _, name := range names {
			if onTrail[name] {
				return append(trail[slices.Index(trail, name):], name)
			}
			if visited[name] || byName[name] == nil {
				continue
			}
			visited[name], onTrail[name], trail = true, true, append(trail, name)
			if cycle := visit(edges(byName[name])); cycle != nil {
				return cycle
			}
			onTrail[name], trail = false, trail[:len(trail)-1]
		}
		return nil
	}
	return visit(c.Pipelines.names())
}

// knownPipelines fails each name of a list that no pipeline has.
func (c *checker) knownPipelines(code string, at place, names []string) {
	for i, name := range names {
		if !c.Has("pipeline", name) {
			c.fail(code, at.item(i), "`%s` names the unknown pipeline `%s`", at[len(at)-1], name).
				help(settings.Suggest(name, c.Pipelines.names()))
		}
	}
}

// backendKeys fails if a backend lacks a key that says where it is.
func (c *checker) backendKeys(at place, backend string, needs map[string][]string) {
	for _, key := range needs[backend] {
		if c.isBlank(at.in(key)) {
			c.fail("V046", at.in(key), "the backend `%s` needs `%s`", backend, strings.Join(at.in(key), "."))
		}
	}
}

// isBlank reports whether a string is absent or empty.
func (c *checker) isBlank(at place) bool {
	node := c.doc.Root.Get(at...)
	return node == nil || node.Text == ""
}

func (c *checker) stateRules() {
	c.backendKeys(place{"state"}, c.State.Backend, map[string][]string{
		"s3": {"s3_bucket"}, "gcs": {"gcs_bucket"}, "valkey": {"valkey_url"}, "tiered": {"s3_bucket", "valkey_url"},
	})
	if c.State.FreezeMarkerWrites && !c.State.hasObjectStore() {
		c.fail("V046", place{"state", "freeze_marker_writes"}, "`freeze_marker_writes` needs the backend s3, gcs or tiered")
	}
}

func (c *checker) policyRules() {
	if c.Policy.Version != 1 {
		c.fail("V046", place{"policy", "version"}, "`version` must be 1")
	}
	for i, rule := range c.Policy.Rules {
		at, s := place{"policy", "rules"}.item(i), rule.Scope
		narrowed := len(s.Models)+len(s.Tags)+len(s.Classifications)+len(s.ExcludeClassifications) > 0 ||
			s.Contracted != nil || s.Layer != "" || s.MaxDownstreams != nil
		if s.Any && narrowed {
			c.fail("V046", at.in("scope", "any"), "`any = true` cannot stand beside another key of a scope")
		} else if !s.Any && !narrowed {
			c.fail("V046", at.in("scope"), "a rule's scope is empty").help("write `any = true` to cover every model")
		}
		if budget := rule.AutonomyBudget; budget != nil {
			if budget.Failures < 1 {
				c.fail("V046", at.in("autonomy_budget", "failures"), "`failures` must be at least 1")
			}
			if _, ok := budget.Window.in("dh"); !ok {
				c.fail("V046", at.in("autonomy_budget", "window"), "`window` must be a positive number of days or hours").
					help(`write it like "7d" or "12h"`)
			}
		}
	}
}
