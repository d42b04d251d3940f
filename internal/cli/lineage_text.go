package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"rockygo/compiler"
)

// branch is a line of a tree, and the lines under it.
type branch struct {
	label    string
	children []branch
}

func (b branch) write(w io.Writer, first, rest string) {
	fmt.Fprintln(w, first+b.label)
	for i, child := range b.children {
		if i < len(b.children)-1 {
			child.write(w, rest+"├─ ", rest+"│  ")
		} else {
			child.write(w, rest+"└─ ", rest+"   ")
		}
	}
}

// lineageTree lays a report's edges out from its start.
type lineageTree struct {
	*lineageReport
	colors palette
	// next holds the edges that lead on from each column, and shown the columns that have been opened.
	next  map[compiler.ColumnRef][]compiler.Edge
	shown map[compiler.ColumnRef]bool
}

// maxTreeDepth keeps the lines of a very long chain from growing without end.
const maxTreeDepth = 40

func writeLineageTree(w io.Writer, colors palette, r *lineageReport) {
	t := lineageTree{r, colors, map[compiler.ColumnRef][]compiler.Edge{}, map[compiler.ColumnRef]bool{}}
	for _, edge := range r.edges {
		near, _ := t.ends(edge)
		t.next[near] = append(t.next[near], edge)
	}
	if r.start.Column != "" {
		branch{visible(r.start.String()), t.open(r.start, 0)}.write(w, "", "")
		return
	}
	root := branch{label: visible(r.start.Table)}
	for _, column := range r.own.Columns {
		label := strings.TrimSpace(visible(column.Name) + " " + colors.paint(faint, visible(column.Type)))
		root.children = append(root.children, branch{label, t.step(compiler.ColumnRef{Table: r.start.Table, Column: column.Name}, maxTreeDepth)})
	}
	root.children = append(root.children, t.rows(r.start.Table)...)
	root.write(w, "", "")
}

// ends returns an edge's end that is nearer to the start, and the other.
func (t lineageTree) ends(edge compiler.Edge) (near, far compiler.ColumnRef) {
	if t.downstream {
		return edge.From.ColumnRef, edge.To
	}
	return edge.To, edge.From.ColumnRef
}

// open returns what lies beyond a column, unless that has been shown.
func (t lineageTree) open(at compiler.ColumnRef, depth int) []branch {
	switch {
	case len(t.next[at]) > 0 && t.shown[at]:
		return []branch{{label: t.colors.paint(faint, "(as above)")}}
	case len(t.next[at]) > 0 && depth == maxTreeDepth:
		return []branch{{label: t.colors.paint(faint, "(goes on; see --output json)")}}
	}
	t.shown[at] = true
	return append(t.step(at, depth), t.rows(at.Table)...)
}

func (t lineageTree) step(at compiler.ColumnRef, depth int) (lines []branch) {
	var uses []compiler.Edge
	for _, edge := range t.next[at] {
		if edge.From.Role != compiler.ValueRole {
			uses = append(uses, edge)
			continue
		}
		_, far := t.ends(edge)
		line := branch{label: visible(far.String()) + t.note(edge)}
		if depth < maxTreeDepth {
			line.children = t.open(far, depth+1)
		}
		lines = append(lines, line)
	}
	return append(lines, t.uses("", uses)...)
}

func (t lineageTree) note(edge compiler.Edge) string {
	notes := slices.DeleteFunc([]string{edge.From.Transform}, func(transform string) bool { return transform == "direct" })
	if edge.From.Guessed {
		notes = append(notes, "a guess")
	}
	if len(notes) == 0 {
		return ""
	}
	return " " + t.colors.paint(faint, "("+strings.Join(notes, ", ")+")")
}

// rows says, once for each model, what decides its rows.
func (t lineageTree) rows(model string) []branch {
	at := compiler.ColumnRef{Table: model}
	if t.shown[at] {
		return nil
	}
	t.shown[at] = true
	return t.uses("rows ", t.next[at])
}

var roleWords = []struct {
	role            compiler.Role
	passive, active string
}{
	{compiler.FilterRole, "filtered by", "filters"},
	{compiler.JoinRole, "joined on", "joins"},
	{compiler.GroupRole, "grouped by", "groups"},
	{compiler.OrderRole, "ordered by", "orders"},
}

// uses gives one line to each role.
func (t lineageTree) uses(subject string, edges []compiler.Edge) (lines []branch) {
	for _, words := range roleWords {
		var names []string
		for _, edge := range edges {
			if _, far := t.ends(edge); edge.From.Role == words.role {
				names = append(names, visible(diagramName(far)))
			}
		}
		verb := subject + words.passive
		if t.downstream {
			verb = words.active
		}
		if names != nil {
			lines = append(lines, branch{label: t.colors.paint(faint, verb+" "+strings.Join(names, ", "))})
		}
	}
	return lines
}

// diagramName names a column, or the model whose rows are meant.
func diagramName(ref compiler.ColumnRef) string {
	if ref.Column == "" {
		return ref.Table
	}
	return ref.String()
}

// writeDot draws values as solid lines, and the other roles as dashed ones.
func writeDot(w io.Writer, r *lineageReport) {
	quoted := func(ref compiler.ColumnRef) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(visible(diagramName(ref))) + `"`
	}
	fmt.Fprint(w, "digraph lineage {\n  rankdir=LR;\n")
	if len(r.edges) == 0 {
		fmt.Fprintf(w, "  %s;\n", quoted(r.start))
	}
	for _, edge := range r.edges {
		style := ""
		if edge.From.Role != compiler.ValueRole {
			style = fmt.Sprintf(" [style=dashed, label=%q]", edge.From.Role)
		}
		fmt.Fprintf(w, "  %s -> %s%s;\n", quoted(edge.From.ColumnRef), quoted(edge.To), style)
	}
	fmt.Fprintln(w, "}")
}

func writeMermaid(w io.Writer, r *lineageReport) {
	fmt.Fprintln(w, "flowchart LR")
	ids := map[compiler.ColumnRef]string{}
	id := func(ref compiler.ColumnRef) string {
		if ids[ref] == "" {
			ids[ref] = fmt.Sprintf("n%d", len(ids))
			fmt.Fprintf(w, "  %s[\"%s\"]\n", ids[ref], mermaidText(diagramName(ref)))
		}
		return ids[ref]
	}
	if len(r.edges) == 0 {
		id(r.start)
	}
	for _, edge := range r.edges {
		arrow := "-->"
		if edge.From.Role != compiler.ValueRole {
			arrow = "-. " + string(edge.From.Role) + " .->"
		}
		fmt.Fprintf(w, "  %s %s %s\n", id(edge.From.ColumnRef), arrow, id(edge.To))
	}
}

// mermaidText writes as an entity each character that Mermaid, Markdown or HTML could read as markup.
func mermaidText(name string) string {
	var out strings.Builder
	for _, r := range name {
		if r < ' ' || strings.ContainsRune("\"#&<>`*\\$%{}", r) {
			fmt.Fprintf(&out, "#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
