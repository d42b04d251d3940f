package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/strategy"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/dialect"
	"rockygo/internal/project"
)

// replacement is how one production target is promoted.
type replacement struct {
	productionTarget
	source     warehouse.Name
	kind       warehouse.Kind
	query      string // of a view
	statements []string
	judged     string // the version of the model that the gates saw; "" for a copy, or from an older plan
}

func (t productionTarget) isModelView() bool { return t.step != nil && t.strategy == project.View }

// viewQuery is a view's SQL with production upstreams, or "" for any other target. The branch's own view reads the branch, so it cannot be copied.
func (p *promoter) viewQuery(ctx context.Context, t productionTarget) (string, error) {
	if !t.isModelView() {
		return "", nil
	}
	m := t.step.model
	results, err := p.snapshot.Check(ctx, p.withInlined(m)...)
	if err != nil {
		return "", err
	}
	for _, result := range results {
		if errs := p.errorsOf(result); errs != nil {
			return "", &Refusal{[]Failure{{Model: m.Name, Kind: compileError, Message: listDiagnostics(errs), Diagnostics: errs}}}
		}
	}
	query, err := p.snapshot.Query(m)
	return strategy.Keyed(p.warehouse, extras(m.Def).SurrogateKeys, query), err
}

// add spells a target's replacement, unless it cannot be promoted.
func (p *promoter) add(t productionTarget, viewQuery, judged string) error {
	r := replacement{productionTarget: t, source: p.shadow.place(t.name), kind: warehouse.Table, query: viewQuery, judged: judged}
	quote := string(dialect.For(p.adapter.Type).Quote)
	switch {
	case strings.Contains(t.name.String(), quote):
		return fmt.Errorf("%s cannot be promoted: its name holds the warehouse's identifier quote (%s); nothing was written", t.name, quote)
	case t.isModelView():
		r.kind, r.statements = warehouse.View, p.warehouse.Replace(warehouse.View, t.name, viewQuery)
	case t.strategy == project.FullRefresh:
		r.statements = p.warehouse.Replace(warehouse.Table, t.name, "SELECT * FROM "+p.warehouse.Relation(r.source))
	default:
		return fmt.Errorf("%s cannot be promoted: its strategy is %s, and promotion is defined only for full_refresh tables and for models that are views; "+
			"pick others with --filter, and build this one with rocky run; nothing was written", t.name, t.strategy)
	}
	if p.shadow.twinOf[p.shadow.key(t.name)] != nil {
		return fmt.Errorf("two steps would replace the same production table, %s; nothing was written", t.name)
	}
	p.shadow.add(&twin{production: t.name, shadow: r.source})
	p.replacements = append(p.replacements, r)
	p.Targets = append(p.Targets, PromoteTarget{
		Source: r.source.String(), Target: t.name.String(), Statement: p.redact(strings.Join(r.statements, ";\n")), Status: Unattempted,
	})
	return nil
}

// checkTargets refuses a promotion of nothing, or of one branch table to two targets.
func (p *promoter) checkTargets() error {
	if len(p.Targets) == 0 {
		return fmt.Errorf("pipeline %s has no target to promote", p.pipeline.Name)
	}
	if q := p.pipeline.Checks.Quarantine; p.replication != nil && q.Enabled && q.Mode != "tag" {
		p.warn("the tables that the quarantine writes are not promoted; the next run of pipeline %s brings them up to date", p.pipeline.Name)
	}
	return p.refuseCollisions()
}

// inspect looks at both ends of every target, and lists all that would stop the promotion half way.
func (p *promoter) inspect(ctx context.Context, conn warehouse.Conn) error {
	records, err := p.shadow.owned.Shadows()
	if err != nil {
		return err
	}
	var names []warehouse.Name
	for _, r := range p.replacements {
		names = append(names, r.source, r.name)
	}
	described, err := conn.Describe(ctx, names)
	if err != nil {
		return fmt.Errorf("cannot describe the tables, so nothing was written: %w", err)
	}
	var faults []string
	schemas := map[string][]string{} // by catalog
	for i, r := range p.replacements {
		if _, listed := schemas[r.name.Catalog]; !listed {
			if schemas[r.name.Catalog], err = conn.Schemas(ctx, r.name.Catalog); err != nil {
				return fmt.Errorf("cannot list the schemas for %s, so nothing was written: %w", r.name, err)
			}
		}
		if !slices.ContainsFunc(schemas[r.name.Catalog], func(name string) bool { return conn.Fold(name) == conn.Fold(r.name.Schema) }) {
			faults = append(faults, fmt.Sprintf("the schema %s of %s does not exist; create it", r.name.Parent(), r.name))
		}
		faults = append(faults, p.faultsOf(r, described[2*i], described[2*i+1])...)
		if err := p.shadow.standsForAnother(records, p.shadow.twins[i]); err != nil {
			faults = append(faults, fmt.Sprintf("%s cannot be used: %v", r.source, err))
		}
		faults = append(faults, p.checkVersion(r, records[p.shadow.identity(r.source)].Model)...)
	}
	if faults != nil {
		return fmt.Errorf("the branch %s cannot be promoted, so nothing was written:\n  %s", p.Branch, strings.Join(faults, "\n  "))
	}
	return nil
}

// checkVersion looks at which version of a model a branch's table was built from. Approvals and
// the policy judge the model's files, so they say nothing for a table that was built from others.
func (p *promoter) checkVersion(r replacement, built string) (faults []string) {
	switch {
	case r.kind != warehouse.Table || r.step == nil || built == "":
	case r.judged != "" && built != r.judged && (len(p.Used) > 0 || p.config.Policy != nil):
		return []string{fmt.Sprintf("%s was built from another version of %s than the gates judged; build it with rocky run --branch %s, and plan again", r.source, r.step.model.Name, p.Branch)}
	case built != cmp.Or(r.judged, versionOf(r.step.model)):
		p.warn("%s has changed since it was built on the branch, so %s is from another version", r.step.model.Name, r.source)
	}
	return nil
}

func (p *promoter) faultsOf(r replacement, source, target warehouse.Description) (faults []string) {
	switch {
	case source.Kind == "" && errors.Is(source.Err, warehouse.ErrNotFound):
		faults = append(faults, fmt.Sprintf("%s does not exist; build it with rocky run --branch %s", r.source, p.Branch))
	case source.Err != nil:
		faults = append(faults, fmt.Sprintf("%s cannot be read: %v", r.source, source.Err))
	case source.Kind != r.kind:
		faults = append(faults, fmt.Sprintf("%s is a %s, and should be a %s; drop it, and run the branch again", r.source, source.Kind, r.kind))
	}
	switch {
	case target.Kind == "" && !errors.Is(target.Err, warehouse.ErrNotFound):
		faults = append(faults, fmt.Sprintf("cannot tell whether %s exists: %v", r.name, target.Err))
	case target.Kind != "" && target.Kind != r.kind:
		faults = append(faults, fmt.Sprintf("%s is a %s, and would be replaced by a %s; drop it first", r.name, target.Kind, r.kind))
	}
	return faults
}
