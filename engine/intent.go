package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rockygo/compiler"
	"rockygo/engine/internal/adapters"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/change"
	"rockygo/internal/project"
	"rockygo/internal/workspace"
)

// Refactor is the intent of a change that keeps the output of every model.
const Refactor = "refactor"

// The verdicts on a model.
const (
	Match      = "match"
	Mismatch   = "mismatch"
	Unverified = "unverified"
)

// IntentCheck holds a change's stated intent against the data. It gates nothing.
type IntentCheck struct {
	Intent     string `json:"intent"`
	BaseRef    string `json:"base_ref"`
	BaseCommit string `json:"base_commit,omitempty"`
	// Models holds the changed ones by name, or all if the base could not be read.
	Models []IntentVerdict `json:"models"`
	// Summary counts the models by verdict.
	Summary map[string]int `json:"summary"`
	Caveat  string         `json:"caveat"`
}

// IntentVerdict is the check of one model.
type IntentVerdict struct {
	Model   string `json:"model"`
	Verdict string `json:"verdict"`
	Reason  string `json:"reason,omitempty"`
	Detail  string `json:"detail,omitempty"`
	// The schemas are set if they differ, and the counts as far as the builds got.
	SchemaBase []BuiltColumn `json:"schema_base,omitempty"`
	SchemaHead []BuiltColumn `json:"schema_head,omitempty"`
	RowsBase   *int64        `json:"rows_base,omitempty"`
	RowsHead   *int64        `json:"rows_head,omitempty"`
	OnlyInBase *int64        `json:"only_in_base,omitempty"`
	OnlyInHead *int64        `json:"only_in_head,omitempty"`
	// UpstreamChanged names the changed models that it depends on. Both sides read their tables as they are.
	UpstreamChanged []string `json:"upstream_changed,omitempty"`
}

// BuiltColumn is a column as the warehouse gave it.
type BuiltColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

const intentCaveat = "A match means no difference on the current data, and is not a proof for other data. " +
	"Each model reads the upstream tables that exist now, and only its query's output is checked."

func (v *IntentVerdict) decide(verdict, reason, detail string) {
	v.Verdict, v.Reason, v.Detail = verdict, reason, detail
}

// checkIntent judges each changed model. Where the base could not be read, report is nil and unavailable says why.
func (e *Engine) checkIntent(ctx context.Context, request Request, ref string, report *change.Report, unavailable error) (*IntentCheck, error) {
	if request.Intent != Refactor {
		return nil, fmt.Errorf("there is no intent %q; the only one is %s", request.Intent, Refactor)
	}
	head, err := e.compileForIntent(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("--intent cannot be checked: %w", err)
	}
	check := &IntentCheck{Intent: Refactor, BaseRef: ref, Models: []IntentVerdict{}, Summary: map[string]int{Match: 0, Mismatch: 0, Unverified: 0}, Caveat: intentCaveat}
	if report == nil {
		for _, m := range head.Snapshot.Models() {
			if covers(request, head, m) {
				check.Models = append(check.Models, IntentVerdict{Model: m.Name, Verdict: Unverified, Reason: "base_unavailable", Detail: unavailable.Error()})
			}
		}
	} else {
		check.BaseCommit, check.Models = report.BaseCommit, e.rehearseChanges(ctx, request, report)
	}
	for i, v := range check.Models {
		check.Models[i].Detail = e.redact(v.Detail)
		check.Summary[v.Verdict]++
	}
	return check, ctx.Err()
}

func covers(request Request, g workspace.Graph, m *compiler.Model) bool {
	return request.Model == m.Name || request.Model == "" && g.Selects(m.Def)
}

// compileForIntent refuses a working tree with errors, even where the plan only copies tables.
func (e *Engine) compileForIntent(ctx context.Context, request Request) (head workspace.Graph, err error) {
	if head.Workspace, err = workspace.Load(e.optionsFor(request)); err != nil {
		return head, err
	}
	head.Snapshot = compiler.New(head.Inputs())
	diagnostics, err := head.Snapshot.Diagnostics(ctx)
	errs := slices.DeleteFunc(diagnostics, func(d compiler.Diagnostic) bool {
		m := head.Snapshot.Model(d.Model)
		return d.Severity != compiler.Error || m != nil && !covers(request, head, m)
	})
	if len(errs) > 0 {
		return head, fmt.Errorf("the models do not compile:\n%s", listDiagnostics(errs))
	}
	return head, err
}

func (e *Engine) rehearseChanges(ctx context.Context, request Request, report *change.Report) []IntentVerdict {
	changed := map[string]bool{}
	for _, m := range report.Models {
		changed[m.Name] = m.Status != change.Unmodified || m.Base.Expanded() != m.Head.Expanded()
	}
	r := &intentTrial{Engine: e, conns: map[*project.Adapter]opened{}}
	defer r.close()
	verdicts := []IntentVerdict{}
	for _, m := range report.Models {
		v := IntentVerdict{Model: m.Name}
		switch {
		case m.Head == nil && covers(request, m.Base.Graph, m.Base.Model):
			v.decide(Mismatch, "model_removed", "")
		case m.Head == nil, !covers(request, m.Head.Graph, m.Head.Model):
			continue
		case !slices.ContainsFunc(withInlined(m.Head), func(part *compiler.Model) bool { return changed[part.Name] }):
			continue
		default:
			for name := range withAncestors(m.Head.Graph.Snapshot, map[string]bool{m.Name: true}) {
				if changed[name] && name != m.Name {
					v.UpstreamChanged = append(v.UpstreamChanged, name)
				}
			}
			slices.Sort(v.UpstreamChanged)
			if !e.settleOffline(ctx, m, &v) {
				r.run(ctx, m, &v)
			}
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}

// withInlined returns a model and the ephemeral ones that become part of its query.
func withInlined(v *change.Version) []*compiler.Model {
	parts := []*compiler.Model{v.Model}
	for i := 0; i < len(parts); i++ {
		for _, name := range parts[i].Upstream {
			if upstream := v.Graph.Snapshot.Model(name); upstream.Def.Strategy.Type == project.Ephemeral && !slices.Contains(parts, upstream) {
				parts = append(parts, upstream)
			}
		}
	}
	return parts
}

// unrehearsable are the strategies whose queries are not whole without a run's markers, or build no table.
var unrehearsable = []string{project.Incremental, project.TimeInterval, project.Microbatch, project.Ephemeral}

// settleOffline gives the verdicts that need no query, and reports whether it gave one.
func (e *Engine) settleOffline(ctx context.Context, m *change.Model, v *IntentVerdict) bool {
	if m.Base == nil {
		v.decide(Unverified, "no_base", "")
		return true
	}
	adapter := e.builtOn(m.Head.Def, m.Head.Graph.Adapter)
	house, _ := adapters.Of(adapter)
	if _, able := house.(warehouse.Rehearser); !able {
		v.decide(Unverified, "adapter_unsupported", "adapter "+adapter.Name+" is of type "+adapter.Type)
		return true
	}
	for _, side := range []*change.Version{m.Head, m.Base} {
		if strategy := side.Def.Strategy.Type; slices.Contains(unrehearsable, strategy) {
			v.decide(Unverified, "unsupported_strategy", "its strategy is "+strategy)
			return true
		}
	}
	if fault, found := faultOf(ctx, m.Base); found && strings.Contains(fault.Message, "a second statement") {
		v.decide(Unverified, "build_failed", "at the base, its SQL holds more than one statement")
		return true
	} else if found {
		v.decide(Unverified, "base_unavailable", fmt.Sprintf("%s does not compile at the base: %s %s", fault.Model, fault.Code, fault.Message))
		return true
	}
	for _, side := range []*change.Version{m.Head, m.Base} {
		for _, part := range withInlined(side) {
			if why := side.Graph.Snapshot.Stability(part).Volatile; why != "" {
				v.decide(Unverified, "nondeterministic", why)
				return true
			}
		}
	}
	return false
}

func faultOf(ctx context.Context, v *change.Version) (compiler.Diagnostic, bool) {
	results, _ := v.Graph.Snapshot.Check(ctx, withInlined(v)...)
	for _, result := range results {
		if i := slices.IndexFunc(result.Diagnostics, func(d compiler.Diagnostic) bool { return d.Severity == compiler.Error }); i >= 0 {
			return result.Diagnostics[i], true
		}
	}
	return compiler.Diagnostic{}, false
}
