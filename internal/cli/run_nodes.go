package cli

import (
	"fmt"
	"strconv"
	"strings"

	"rockygo/engine"
)

// nodesOutput is the JSON of run --dag.
type nodesOutput struct {
	header
	PlanID      string        `json:"plan_id,omitempty"`
	Status      engine.Status `json:"status"`
	Interrupted bool          `json:"interrupted"`
	SkippedBy   string        `json:"skipped_by_run_id,omitempty"`
	TotalNodes  int           `json:"total_nodes"`
	TotalLayers int           `json:"total_layers"`
	Completed   int           `json:"completed"`
	Failed      int           `json:"failed"`
	Skipped     int           `json:"skipped"`
	DurationMS  int64         `json:"duration_ms"`
	Nodes       []nodeJSON    `json:"nodes"`
	Errors      []string      `json:"errors,omitempty"`
}

type nodeJSON struct {
	ID         string `json:"id"`
	Kind       string `json:"kind"`
	Label      string `json:"label"`
	Layer      int    `json:"layer"`
	Status     string `json:"status"`
	DurationMS int64  `json:"duration_ms"`
	RunID      string `json:"run_id,omitempty"`
	Unchanged  bool   `json:"unchanged,omitempty"`
	Error      string `json:"error,omitempty"`
	HeldBackBy string `json:"held_back_by,omitempty"`
}

func nodeOf(n engine.NodeResult) nodeJSON {
	out := nodeJSON{n.ID, n.Kind, n.Name, n.Layer, "skipped", n.Duration.Milliseconds(), n.RunID, n.Outcome == engine.Unchanged, n.Error, n.Cause}
	switch n.Outcome {
	case engine.Built, engine.Unchanged:
		out.Status = "completed"
	case engine.Failed:
		out.Status = "failed"
	}
	return out
}

func nodesJSON(r *engine.Result) nodesOutput {
	out := nodesOutput{
		header: headerOf("run --dag"), PlanID: r.PlanID, Status: r.Status(), Interrupted: r.Interrupted, SkippedBy: r.SkippedBy,
		TotalNodes: len(r.Nodes), Completed: r.CountNodes(engine.Built, engine.Unchanged), Failed: r.CountNodes(engine.Failed),
		DurationMS: r.Duration.Milliseconds(), Nodes: each(r.Nodes, nodeOf), Errors: r.Faults,
	}
	if out.Skipped = out.TotalNodes - out.Completed - out.Failed; len(r.Nodes) > 0 {
		out.TotalLayers = r.Nodes[len(r.Nodes)-1].Layer + 1
	}
	return out
}

func (g *globals) printNodes(r *engine.Result) error {
	if g.JSON() {
		return g.PrintJSON(nodesJSON(r))
	}
	if len(r.Nodes) > 0 {
		printTable(g.Stdout, []string{"layer", "node", "time", "result"}, each(r.Nodes, nodeRow))
		fmt.Fprintln(g.Stdout)
	}
	for _, n := range r.Nodes {
		if n.Outcome == engine.Failed {
			g.printFailures(g.Stderr, []engine.Failure{{Model: n.ID, Message: n.Error}})
		}
	}
	for _, fault := range r.Faults {
		g.printError(visible(fault))
	}
	_, err := fmt.Fprintln(g.Stdout, runSummary(r, g.palette(g.Stdout)))
	return err
}

func nodeRow(n engine.NodeResult) []string {
	took, result := brief(n.Duration), outcomeWords[n.Outcome]
	switch n.Outcome {
	case engine.Built:
		result = "done"
	case engine.Contained:
		took, result = "", result+" by "+visible(n.Cause)
	}
	return []string{strconv.Itoa(n.Layer + 1), visible(n.ID), took, result}
}

func nodesSummary(r *engine.Result) string {
	others := shortfalls(func(outcome engine.Outcome) int { return r.CountNodes(outcome) })
	if others == nil {
		return fmt.Sprintf("Ran %s in %s.", counted(len(r.Nodes), "node"), brief(r.Duration))
	}
	return fmt.Sprintf("Ran %d of %s in %s: %s.", r.CountNodes(engine.Built), counted(len(r.Nodes), "node"), brief(r.Duration), strings.Join(others, ", "))
}
