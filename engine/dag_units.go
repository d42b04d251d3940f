package engine

import (
	"context"
	"slices"

	"rockygo/engine/internal/schedule"
	"rockygo/internal/project"
	"rockygo/internal/workspace"
)

// dagUnit is the nodes of a DAG that make one run: a seed, a pipeline, or some models of one pipeline.
type dagUnit struct {
	nodes []*workspace.Node // upstream first
	job   *job              // nil for a seed
	// faults are those of its run as a whole, such as a hook's abort. They end the DAG too.
	faults []string
}

// unitsOf groups nodes, and says what each group waits for. A pipeline's models are one
// dagUnit, unless pipelines read from each other both ways. They then take turns.
func unitsOf(layers [][]*workspace.Node) ([]*dagUnit, []schedule.Task) {
	nodes := slices.Concat(layers...)
	units, tasks := grouped(nodes, nil)
	finish := func(int) schedule.Verdict { return schedule.Done }
	if !slices.Contains(schedule.Run(context.Background(), tasks, 1, finish), schedule.NotStarted) {
		return units, tasks
	}
	turns := map[*workspace.Node]int{}
	for _, n := range nodes {
		for _, need := range n.Needs {
			turn := turns[need]
			if need.Model == nil || n.Model == nil || need.Pipeline != n.Pipeline {
				turn++
			}
			turns[n] = max(turns[n], turn)
		}
	}
	return grouped(nodes, turns)
}

func grouped(nodes []*workspace.Node, turns map[*workspace.Node]int) (units []*dagUnit, tasks []schedule.Task) {
	type group struct {
		alone    *workspace.Node
		pipeline *project.Pipeline
		turn     int
	}
	byGroup, byNode := map[group]int{}, map[*workspace.Node]int{}
	for _, n := range nodes {
		key := group{alone: n}
		if n.Model != nil {
			key = group{pipeline: n.Pipeline, turn: turns[n]}
		}
		i, known := byGroup[key]
		if !known {
			i, units, tasks = len(units), append(units, &dagUnit{}), append(tasks, schedule.Task{})
		}
		byGroup[key], byNode[n], units[i].nodes = i, i, append(units[i].nodes, n)
		for _, need := range n.Needs {
			if other := byNode[need]; other != i && !slices.Contains(tasks[i].Needs, other) {
				tasks[i].Needs = append(tasks[i].Needs, other)
			}
		}
	}
	return units, tasks
}
