package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"rockygo/compiler"
	"rockygo/internal/project"
	"rockygo/internal/selection"
	"rockygo/internal/workspace"
)

// choose evaluates a request's selection, and passes its warnings on.
func (e *Engine) choose(ctx context.Context, request Request, graphs ...workspace.Graph) (*selection.Set, error) {
	chosen, err := workspace.Select(ctx, request.Selection, graphs...)
	if chosen != nil {
		for _, warning := range chosen.Warnings {
			e.warn("%s", warning)
		}
	}
	return chosen, err
}

// selectModels makes a step of each model to build, and of all that those read.
func (j *job) selectModels(chosen *selection.Set) error {
	wanted, err := j.wantedModels(chosen)
	if err != nil {
		return err
	}
	needed := withAncestors(j.snapshot, wanted)
	j.steps, j.stepOf = nil, make(map[string]*step, len(needed))
	for _, name := range slices.Concat(j.snapshot.Layers()...) {
		if m := j.snapshot.Model(name); needed[name] {
			j.stepOf[name] = &step{
				model:    m,
				selected: wanted[name] && !isEphemeral(m),
				result:   ModelResult{Name: name, Target: m.Def.Target, Strategy: m.Def.Strategy.Type},
			}
			j.steps = append(j.steps, j.stepOf[name])
		}
	}
	return nil
}

func (j *job) wantedModels(chosen *selection.Set) (map[string]bool, error) {
	if j.request.only != nil {
		for _, name := range slices.Sorted(maps.Keys(j.request.only)) {
			if j.snapshot.Model(name) == nil {
				_, err := j.workspace.Find(j.snapshot, name)
				return nil, err
			}
		}
		return j.request.only, nil
	}
	if only := j.request.Model; only != "" {
		m, err := j.workspace.Find(j.snapshot, only)
		if err == nil && isEphemeral(m) {
			err = nothingToBuild(m)
		}
		return map[string]bool{only: true}, err
	}
	wanted := map[string]bool{}
	var elsewhere []string
	for _, m := range j.snapshot.Models() {
		switch {
		case !chosen.Has(m):
		case chosen.Names(m) && isEphemeral(m):
			return nil, nothingToBuild(m)
		case j.workspace.Selects(m.Def):
			wanted[m.Name] = true
		case chosen.Names(m):
			_, err := j.workspace.Find(j.snapshot, m.Name)
			return nil, err
		case len(j.request.Selection.Select) > 0:
			elsewhere = append(elsewhere, m.Name)
		}
	}
	if elsewhere != nil {
		j.warn("the selection also matches %s, which pipeline %s does not build", someOf(elsewhere), j.workspace.Pipeline.Name)
	}
	return wanted, nil
}

func nothingToBuild(m *compiler.Model) error {
	return fmt.Errorf("model %s is ephemeral, so there is nothing to build (E038)", m.Name)
}

func isEphemeral(m *compiler.Model) bool { return m.Def.Strategy.Type == project.Ephemeral }

func withAncestors(snapshot *compiler.Snapshot, names map[string]bool) map[string]bool {
	found := maps.Clone(names)
	for queue := slices.Collect(maps.Keys(names)); len(queue) > 0; queue = queue[1:] {
		for _, upstream := range snapshot.Model(queue[0]).Upstream {
			if !found[upstream] {
				found[upstream] = true
				queue = append(queue, upstream)
			}
		}
	}
	return found
}

// selectedNames lists the models to build, upstream first.
func (j *job) selectedNames() (names []string) {
	for _, s := range j.steps {
		if s.selected {
			names = append(names, s.model.Name)
		}
	}
	return names
}

// narrowToModel turns a selection of one model into a request for that model, which is what a plan stores.
func (j *job) narrowToModel() error {
	switch names := j.selectedNames(); len(names) {
	case 0:
		return errors.New("a plan needs a selection of exactly one model, and this one has none")
	case 1:
		j.request.Model, j.request.Selection = names[0], selection.Query{}
		return j.selectModels(nil)
	default:
		return fmt.Errorf("a plan needs a selection of exactly one model, and this one has %d: %s; "+
			"narrow it, plan with --all, or build them with rocky run", len(names), someOf(names))
	}
}

// requireContract refuses a run of one model that its contract could not vouch for.
func (j *job) requireContract() error {
	def := j.snapshot.Model(j.request.Model).Def
	switch {
	case def.ContractPath == "" || !workspace.Contains(j.request.ContractsDir, def.ContractPath):
		return fmt.Errorf("%s does not exist; with --model and --pipeline, --contracts must hold the model's contract",
			project.ContractPathIn(j.request.ContractsDir, def.Name))
	case def.Strategy.Type != project.FullRefresh:
		return fmt.Errorf("%s: --contracts guards a full_refresh model, and the strategy of %s is %s", def.Where("strategy", "type"), def.Name, def.Strategy.Type)
	case len(extras(def).SurrogateKeys) > 0:
		return fmt.Errorf("%s: --contracts cannot guard %s, as its surrogate key is added after the contract is checked", def.Where("surrogate_key"), def.Name)
	case j.request.IdempotencyKey != "":
		return fmt.Errorf("--contracts cannot guard %s under an idempotency key, which could report success with nothing built", def.Name)
	case j.asksToSkip() && !j.request.ForceRebuild:
		return fmt.Errorf("--contracts cannot guard %s while unchanged models are skipped, which could report success with nothing built; add --force-rebuild", def.Name)
	case j.shadow != nil:
		return fmt.Errorf("--contracts cannot guard %s under %s, which does not write its table", def.Name, j.shadow.flag())
	case j.request.Defer.On:
		return fmt.Errorf("--contracts cannot guard %s under --defer, as its contract is checked against other tables than it would read", def.Name)
	}
	return nil
}
