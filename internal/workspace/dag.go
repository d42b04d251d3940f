package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rockygo/compiler"
	"rockygo/internal/project"
)

// SeedNode is the Kind of a seed's Node. Any other's is the type of a pipeline.
const SeedNode = "seed"

// Node is one unit of a project's work: a model, a seed, or a pipeline that builds no models.
type Node struct {
	Kind, Name string
	Pipeline   *project.Pipeline // nil for a seed, and with no rocky.toml
	Model      *compiler.Model   // nil for any other node
	Target     *project.Target   // nil if it does not write one table
	// Needs are the nodes that come before it, sorted by ID.
	Needs []*Node
}

// ID names a node, as in transformation:trips.
func (n *Node) ID() string { return n.Kind + ":" + n.Name }

// DAG returns the work of a whole project in layers, each sorted by ID. A node
// follows those that write what it reads, and a pipeline follows those in its depends_on.
func DAG(config *project.Config, graphs []Graph, seeds []project.Seed) ([][]*Node, error) {
	var nodes []*Node
	seeded := map[[2]string]*Node{}
	for _, seed := range seeds {
		nodes = append(nodes, &Node{Kind: SeedNode, Name: seed.Name, Target: &seed.Target})
		seeded[tableKey(seed.Target.Schema, seed.Target.Table)] = nodes[len(nodes)-1]
	}
	for _, graph := range graphs {
		nodes = append(nodes, modelNodes(graph, seeded)...)
	}
	if config != nil {
		for _, pipeline := range config.Pipelines {
			if !transforms(pipeline) {
				nodes = append(nodes, pipelineNode(pipeline))
			}
		}
		orderPipelines(config, nodes)
		orderByTables(config, nodes)
	}
	slices.SortStableFunc(nodes, byID)
	for i, n := range nodes {
		if i > 0 && byID(n, nodes[i-1]) == 0 {
			return nil, fmt.Errorf("two nodes would be called %s; give one of them another name", n.ID())
		}
		slices.SortFunc(n.Needs, byID)
		n.Needs = slices.Compact(n.Needs)
	}
	return layered(nodes)
}

func byID(a, b *Node) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) }

func tableKey(schema, table string) [2]string {
	return [2]string{strings.ToLower(schema), strings.ToLower(table)}
}

func modelNodes(graph Graph, seeded map[[2]string]*Node) (nodes []*Node) {
	byName := map[string]*Node{}
	for _, m := range graph.Snapshot.Models() {
		byName[m.Name] = &Node{Kind: project.TransformationPipeline, Name: m.Name, Pipeline: graph.PipelineOf(m.Def), Model: m, Target: &m.Def.Target}
		nodes = append(nodes, byName[m.Name])
	}
	for _, n := range nodes {
		for _, name := range n.Model.Upstream {
			n.Needs = append(n.Needs, byName[name])
		}
		for _, table := range n.Model.External {
			if seed := seeded[tableKey(table.Schema, table.Table)]; seed != nil {
				n.Needs = append(n.Needs, seed)
			}
		}
	}
	return nodes
}

func pipelineNode(p *project.Pipeline) *Node {
	n := &Node{Kind: p.Type, Name: p.Name, Pipeline: p}
	if p.Target.Table != "" {
		n.Target = &project.Target{Catalog: p.Target.Catalog, Schema: p.Target.Schema, Table: p.Target.Table}
	}
	return n
}

// orderPipelines makes the first nodes of each pipeline wait for the last of those that it depends on.
func orderPipelines(config *project.Config, nodes []*Node) {
	inner, first, last := map[*Node]bool{}, map[string][]*Node{}, map[string][]*Node{}
	for _, n := range nodes {
		// A replication pipeline builds its models once it has copied its tables.
		if n.Model != nil && n.Pipeline != nil && !transforms(n.Pipeline) && !slices.ContainsFunc(n.Needs, func(need *Node) bool { return need.Model != nil }) {
			n.Needs = append(n.Needs, nodes[slices.IndexFunc(nodes, func(other *Node) bool { return other.Pipeline == n.Pipeline && other.Model == nil })])
		}
		isFirst := n.Pipeline != nil
		for _, need := range n.Needs {
			if need.Pipeline == n.Pipeline {
				inner[need], isFirst = true, false
			}
		}
		if isFirst {
			first[n.Pipeline.Name] = append(first[n.Pipeline.Name], n)
		}
	}
	for _, n := range nodes {
		if n.Pipeline != nil && !inner[n] {
			last[n.Pipeline.Name] = append(last[n.Pipeline.Name], n)
		}
	}
	for _, pipeline := range config.Pipelines {
		for _, n := range first[pipeline.Name] {
			for _, earlier := range pipeline.DependsOn {
				n.Needs = append(n.Needs, last[earlier]...)
			}
		}
	}
}

// layered puts each node one layer past the deepest that it needs.
func layered(nodes []*Node) (layers [][]*Node, err error) {
	waiting, followers := map[*Node]int{}, map[*Node][]*Node{}
	var ready []*Node
	for _, n := range nodes {
		if waiting[n] = len(n.Needs); len(n.Needs) == 0 {
			ready = append(ready, n)
		}
		for _, need := range n.Needs {
			followers[need] = append(followers[need], n)
		}
	}
	for len(ready) > 0 {
		slices.SortFunc(ready, byID)
		layers, ready = append(layers, ready), nil
		for _, done := range layers[len(layers)-1] {
			for _, n := range followers[done] {
				if waiting[n]--; waiting[n] == 0 {
					ready = append(ready, n)
				}
			}
		}
	}
	stuck := func(n *Node) bool { return waiting[n] > 0 }
	if i := slices.IndexFunc(nodes, stuck); i >= 0 {
		return nil, fmt.Errorf("there is no order to run in, as these wait for each other: %s", cycleFrom(nodes[i], stuck))
	}
	return layers, nil
}

func cycleFrom(n *Node, stuck func(*Node) bool) string {
	var path []string
	seen := map[*Node]int{}
	for ; seen[n] == 0; n = n.Needs[slices.IndexFunc(n.Needs, stuck)] {
		path = append(path, n.ID())
		seen[n] = len(path)
	}
	return strings.Join(append(path[seen[n]-1:], n.ID()), " -> ")
}
