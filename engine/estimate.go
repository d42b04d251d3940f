package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/partition"
	"rockygo/engine/internal/strategy"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/dialect"
)

// CostSource says where an estimate comes from.
type CostSource string

// The sources. Only a set of models can be MixedCost.
const (
	HeuristicCost CostSource = "heuristic" // the compiler's guess, which needs no connection
	AdapterCost   CostSource = "adapter"   // the warehouse's EXPLAIN
	MixedCost     CostSource = "mixed"
)

// ModelCost is an estimate of one build of a model. A figure that is not known is nil.
type ModelCost struct {
	Model       string
	Source      CostSource
	Rows, Bytes *int64
	USD         *float64
	// Explain is the plan that the warehouse printed.
	Explain string
	// Note says why the warehouse, though it was to be asked, gave no estimate.
	Note string
	// PreviousUSD is what the last build in production cost. Only a CostPreview has it.
	PreviousUSD *float64
}

// Costs is the estimates of some models, upstream first.
type Costs []ModelCost

// USD is the total, or nil if any model lacks the figure.
func (c Costs) USD() *float64 { return total(c, func(m ModelCost) *float64 { return m.USD }) }

// Bytes is the total, or nil if any model lacks the figure.
func (c Costs) Bytes() *int64 { return total(c, func(m ModelCost) *int64 { return m.Bytes }) }

// Source is the one that all the models share, or else MixedCost.
func (c Costs) Source() CostSource {
	switch {
	case len(c) == 0:
		return HeuristicCost
	case slices.ContainsFunc(c, func(m ModelCost) bool { return m.Source != c[0].Source }):
		return MixedCost
	}
	return c[0].Source
}

func total[N int64 | float64](costs Costs, figure func(ModelCost) *N) *N {
	sum := new(N)
	for _, m := range costs {
		n := figure(m)
		if n == nil {
			return nil
		}
		*sum += *n
	}
	return sum
}

// Estimate has the warehouse explain each model, and only reads. With no pipeline
// named it covers them all. A model that cannot be explained gets the compiler's
// guess and a Note. If any model cannot be built, the error is a *Refusal.
func (e *Engine) Estimate(ctx context.Context, request Request) (all Costs, err error) {
	defer e.conceal(&err)
	graphs, err := e.graphs(ctx, request)
	if err != nil {
		return nil, err
	}
	chosen, err := e.choose(ctx, request, graphs...)
	if err != nil {
		return nil, err
	}
	for _, graph := range graphs {
		j, err := e.jobOn(graph.Workspace, graph.Snapshot, request, chosen)
		if err != nil {
			return nil, err
		}
		costs, err := j.estimate(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, costs...)
	}
	return all, nil
}

func (j *job) estimate(ctx context.Context) (Costs, error) {
	if j.adapter == nil {
		return nil, errors.New("no pipeline says which adapter holds the models; name one with --pipeline")
	}
	if err := j.assessOffline(ctx); err != nil {
		return nil, err
	}
	if refusal := j.refusal(); refusal != nil {
		return nil, refusal
	}
	costs, err := j.guessCosts(ctx)
	if err != nil {
		return nil, err
	}
	return costs, j.explainCosts(ctx, costs)
}

// guessCosts gives the compiler's guess for each model to build.
func (j *job) guessCosts(ctx context.Context) (costs Costs, _ error) {
	if len(j.steps) == 0 {
		return nil, nil
	}
	results, err := j.snapshot.Check(ctx, j.models()...)
	if err != nil {
		return nil, err
	}
	for i, s := range j.steps {
		if s.buildable() {
			hint := j.snapshot.CostHint(results[i])
			costs = append(costs, ModelCost{Model: s.model.Name, Source: HeuristicCost, Rows: &hint.Rows, Bytes: &hint.Bytes, USD: &hint.USD})
		}
	}
	return costs, nil
}

// explainCosts puts the warehouse's estimates in place of guesses. It fails only if it can ask for none.
func (j *job) explainCosts(ctx context.Context, costs Costs) error {
	if len(costs) == 0 {
		return nil
	}
	conn, err := j.openToRead(ctx, j.adapter)
	if err != nil {
		return err
	}
	defer j.disconnect(conn)
	explainer, ok := conn.(warehouse.Explainer)
	if !ok {
		return fmt.Errorf("an adapter of type %s gives no estimates", j.adapter.Type)
	}
	masks := j.newMasker(ctx, j.snapshot)
	for i := range costs {
		s := j.stepOf[costs[i].Model]
		found, err := explainer.Explain(ctx, j.queryToExplain(s))
		switch classified := masks.reaches(s.model); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			costs[i].Note = j.redact(whyUnexplained(err, classified))
			continue
		case classified: // an optimizer writes a column's bounds into its filters
			found.Plan = "The plan is withheld, since it may quote a classified value."
		}
		costs[i] = ModelCost{
			Model: s.model.Name, Source: AdapterCost, Rows: found.Rows, Bytes: found.Bytes,
			USD: priceOfScan(j.adapter.Type, found.Bytes), Explain: j.redact(found.Plan),
		}
	}
	return nil
}

// queryToExplain takes in all the rows of an incremental model, and one window of a partitioned one.
func (j *job) queryToExplain(s *step) string {
	if _, partitioned := s.strategy.(strategy.Partitioned); partitioned {
		j.firstWindow(s)
		return s.work.Windowed(partition.Literal(s.work.Window.Start), partition.Literal(s.work.Window.End))
	}
	query, _ := s.work.Filtered("TRUE")
	return query
}

func whyUnexplained(err error, classified bool) string {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	if fault, ok := errors.AsType[*warehouse.DataError](err); ok && classified {
		cause = withheld(fault)
	}
	if errors.Is(err, warehouse.ErrNotFound) {
		return "it reads a table that is not built yet: " + cause
	}
	return "EXPLAIN failed: " + cause
}

// priceOfScan needs no bytes where they are free.
func priceOfScan(adapterType string, bytes *int64) *float64 {
	switch rate := dialect.ScanRate(adapterType); {
	case rate == 0:
		return new(0.0)
	case bytes == nil:
		return nil
	default:
		return new(rate * float64(*bytes))
	}
}
