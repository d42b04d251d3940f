package compiler

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"rockygo/compiler/internal/check"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// Reference is a place that names something.
type Reference struct {
	text.Location
	// Declares is true where the name is given.
	Declares bool
}

// ReferencesAt lists every place that names what the name at an offset of a
// query, sidecar or contract does, by file and then by place. A column keeps its
// identity through stars and bare select items. With local, only that file counts.
func (s *Snapshot) ReferencesAt(ctx context.Context, path string, offset uint32, local bool) (refs []Reference, err error) {
	found, err := s.subjectAt(ctx, path, offset)
	if found == nil {
		return nil, err
	}
	switch {
	case found.column != nil:
		refs, err = s.columnReferences(ctx, found, local)
	case found.local.End > 0:
		refs = found.in.localReferences(found.local)
	default:
		refs, err = s.tableReferences(ctx, found, local)
	}
	refs = slices.DeleteFunc(refs, func(r Reference) bool { return local && r.File.Path != path })
	slices.SortStableFunc(refs, func(a, b Reference) int {
		return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Start, b.Start))
	})
	return slices.CompactFunc(refs, func(a, b Reference) bool { return a.File.Path == b.File.Path && a.Span == b.Span }), err
}

func (x *index) localReferences(defined text.Span) (refs []Reference) {
	for _, u := range x.uses {
		if u.Column == nil && u.Defined == defined {
			refs = append(refs, Reference{x.location(u.word), u.word == defined})
		}
	}
	return refs
}

// tableUses returns the reads of a table, and the qualifiers that repeat its own name.
func (x *index) tableUses(table ColumnRef) (uses []use) {
	for _, u := range x.uses {
		if u.Column == nil && u.Defined.End == 0 && u.Input != nil && (ColumnRef{Table: u.Input.Name, External: !u.Input.Model}).table() == table {
			uses = append(uses, u)
		}
	}
	return uses
}

func (s *Snapshot) tableReferences(ctx context.Context, found *subject, local bool) (refs []Reference, _ error) {
	var table ColumnRef
	if found.model == nil {
		table = ColumnRef{Table: found.external.name.String(), External: true}.table()
	} else {
		table = ColumnRef{Table: found.model.Name}
		for _, mention := range s.modelMentions(found.model) {
			refs = append(refs, Reference{Location: mention.At})
		}
		if !local {
			refs = append(refs, Reference{found.model.QueryStart(), true})
		}
	}
	for _, reader := range s.readerIndex()[table] {
		if local && reader.Def.File.Path != found.at.File.Path {
			continue
		}
		x, err := s.index(ctx, reader)
		if err != nil {
			return nil, err
		}
		for _, u := range x.tableUses(table) {
			refs = append(refs, Reference{Location: x.location(u.word)})
		}
	}
	return refs, nil
}

func (s *Snapshot) columnReferences(ctx context.Context, found *subject, local bool) (refs []Reference, _ error) {
	chain, err := s.ancestry(ctx, site{found.in, found.column})
	if err != nil {
		return nil, err
	}
	if local {
		chain = slices.DeleteFunc(chain, func(at site) bool { return at.index != found.in })
	}
	root := chain[len(chain)-1]
	var declaration text.Location
	if at, u := declared(chain); u != nil && (!local || root.node.Input == nil || !root.node.Input.Model) {
		declaration = at.location(u.word)
	}
	collect := func(c *carriage) error {
		for _, u := range c.uses {
			if at := c.location(u.word); c.carries(u.Node) {
				refs = append(refs, Reference{at, at == declaration})
			}
		}
		return nil
	}
	reach, err := s.spread(ctx, root, local, collect)
	for _, mention := range s.columnMentions(reach, found.name) {
		refs = append(refs, Reference{Location: mention.At})
	}
	return refs, err
}

// carriage says which columns of one query have their name from some root.
type carriage struct {
	*index
	root *check.Node
	// inputs holds the keys of the tables' columns that do.
	inputs map[ColumnRef]bool
	// cut holds the select items that are to stop passing the name on.
	cut   map[*check.Node]bool
	known map[*check.Node]bool
}

func (c *carriage) carries(node *check.Node) bool {
	var walked []*check.Node
	carried := false
	for ; node != nil && !c.cut[node]; node = node.After {
		if answer, ok := c.known[node]; ok || node == c.root || c.inputs[inputColumn(node).key()] {
			carried = answer || !ok
			break
		}
		walked = append(walked, node)
	}
	for _, node := range walked {
		c.known[node] = carried
	}
	return carried
}

// spread visits each query that a root's name reaches, upstream first, and
// returns the keys of the tables' columns that have it. A visit may cut it short.
func (s *Snapshot) spread(ctx context.Context, root site, local bool, visit func(*carriage) error) (map[ColumnRef]bool, error) {
	reach, readers, pending := map[ColumnRef]bool{}, map[ColumnRef][]*Model{}, map[*Model]bool{root.model: true}
	if !local {
		readers = s.readerIndex()
	}
	add := func(column ColumnRef) {
		reach[column.key()] = true
		for _, reader := range readers[column.table()] {
			pending[reader] = true
		}
	}
	if root.node.Input != nil {
		add(inputColumn(root.node))
	}
	for _, i := range slices.Concat(s.layers...) {
		m := s.models[i]
		if !pending[m] {
			continue
		}
		c := &carriage{root.index, root.node, reach, map[*check.Node]bool{}, map[*check.Node]bool{}}
		var err error
		if m != root.model {
			c.index, err = s.index(ctx, m)
		}
		if err == nil {
			err = visit(c)
		}
		if err != nil {
			return nil, err
		}
		for i, output := range c.outputs {
			if c.carries(output) && strings.EqualFold(c.table.Columns[i].Name, output.Name) {
				add(ColumnRef{Table: m.Name, Column: output.Name})
			}
		}
	}
	return reach, nil
}

// columnMentions lists the places in settings that name one of some columns, all of which have one name.
func (s *Snapshot) columnMentions(columns map[ColumnRef]bool, name string) (found []project.Mention) {
	for _, owner := range s.models {
		for _, mention := range owner.Def.Mentions(name) {
			if m := s.mentioned(owner, mention); m != nil && columns[ColumnRef{Table: m.Name, Column: mention.Column}.key()] {
				found = append(found, mention)
			}
		}
	}
	return found
}

// modelMentions lists the places in settings that name a model or its table.
func (s *Snapshot) modelMentions(m *Model) []project.Mention {
	found := s.in.Config.Mentions(m.Name)
	for _, owner := range s.models {
		for _, mention := range owner.Def.Mentions(m.Name) {
			if mention.Column == "" && s.mentioned(owner, mention) == m {
				found = append(found, mention)
			}
		}
	}
	return found
}
