package compiler

import (
	"context"
	"slices"
	"strings"

	"rockygo/compiler/internal/check"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// subject is what the name at some place stands for. One of column, local, model and external is set.
type subject struct {
	at   text.Location
	name string
	// in is the query that holds the name, or that the settings which hold it are about.
	in     *index
	column *check.Node
	// local is where the query defines a CTE or an alias.
	local    text.Span
	model    *Model
	external *binding
}

// subjectAt reads the name at an offset of a query, sidecar or contract. It returns nil if there is none.
func (s *Snapshot) subjectAt(ctx context.Context, path string, offset uint32) (*subject, error) {
	m := s.ModelAt(path)
	if m == nil || offset < m.Def.Body.Start {
		return s.settingAt(ctx, path, offset)
	}
	x, err := s.index(ctx, m)
	if err != nil {
		return nil, err
	}
	u := x.at(offset)
	if u == nil || u.Star != nil || u.Column != nil && u.Node == nil {
		return nil, nil
	}
	found := &subject{at: x.location(u.word), name: u.Name, in: x, column: u.Node, local: u.Defined}
	if b := x.reads[u.Input]; u.Column == nil && u.Defined.End == 0 {
		if found.model, _ = s.tableOf(b); found.model == nil {
			found.external = &b
		}
	}
	return found, nil
}

// OwnerOf returns the model whose query, sidecar or contract is in a file, or nil.
func (s *Snapshot) OwnerOf(path string) *Model {
	if m := s.ModelAt(path); m != nil {
		return m
	}
	if i := slices.IndexFunc(s.models, func(m *Model) bool { return m.Def.Owns(path) }); i >= 0 {
		return s.models[i]
	}
	return nil
}

func (s *Snapshot) settingAt(ctx context.Context, path string, offset uint32) (*subject, error) {
	owner := s.OwnerOf(path)
	if owner == nil {
		return nil, nil
	}
	for _, mention := range owner.Def.Mentions("") {
		m := s.mentioned(owner, mention)
		if mention.At.File.Path != path || offset < mention.At.Start || offset > mention.At.End || m == nil {
			continue
		}
		if mention.Column == "" {
			return &subject{at: mention.At, name: m.Name, model: m}, nil
		}
		x, err := s.index(ctx, m)
		if err != nil || x.output(mention.Column) < 0 {
			return nil, err
		}
		return &subject{at: mention.At, name: mention.Column, in: x, column: x.outputs[x.output(mention.Column)]}, nil
	}
	return nil, nil
}

// mentioned returns the model that a mention in some model's settings is about, or nil.
func (s *Snapshot) mentioned(owner *Model, mention project.Mention) *Model {
	parts := strings.Split(mention.Table, ".")
	switch last := len(parts) - 1; {
	case mention.Table == "":
		return owner
	case last == 0:
		return s.Model(mention.Table)
	default:
		if writers := s.names.byTarget[TableName{Schema: parts[last-1], Table: parts[last]}.key()]; len(writers) == 1 {
			return s.models[writers[0]]
		}
	}
	return nil
}

// site is a column in some model's query.
type site struct {
	*index
	node *check.Node
}

// ancestry follows a column's name upstream, through stars and bare select
// items, to where it is given. The last site is an alias, a source's column, or
// something else that makes a name, such as a struct's field.
func (s *Snapshot) ancestry(ctx context.Context, start site) ([]site, error) {
	chain := []site{start}
	for at := start; ; chain = append(chain, at) {
		if at.node.After != nil {
			at.node = at.node.After
			continue
		}
		upstream, _ := s.tableOf(at.reads[at.node.Input])
		if upstream == nil || s.cycles[at.model.index].has(upstream.index) {
			return chain, nil
		}
		x, err := s.index(ctx, upstream)
		if err != nil {
			return nil, err
		}
		i := x.output(at.node.Name)
		if i < 0 || x.outputs[i] == nil {
			return chain, nil
		}
		at = site{x, x.outputs[i]}
	}
}

// declared returns the furthest site of an ancestry that is written out, and its use. The use is nil if none is.
func declared(chain []site) (site, *use) {
	for _, at := range slices.Backward(chain) {
		if at.node.Given || at.node.Item.End > 0 {
			if u := at.declaration(at.node); u != nil {
				return at, u
			}
		}
	}
	return site{}, nil
}

// Definition is where a name is given.
type Definition struct {
	// From is the name that was asked about.
	From text.Span
	// At is the zero Location if that is not in a model. Source, and Column for a column, then say what is meant.
	At     text.Location
	Source *SourceTable
	Column string
}

// DefinitionAt finds what the name at an offset of a query, sidecar or contract
// refers to, or returns nil. A column is followed to where it is made.
func (s *Snapshot) DefinitionAt(ctx context.Context, path string, offset uint32) (*Definition, error) {
	found, err := s.subjectAt(ctx, path, offset)
	if found == nil {
		return nil, err
	}
	definition := &Definition{From: found.at.Span}
	switch {
	case found.model != nil:
		definition.At = found.model.QueryStart()
	case found.external != nil:
		_, definition.Source = s.tableOf(*found.external)
	case found.column == nil:
		definition.At = found.in.location(found.local)
	default:
		chain, err := s.ancestry(ctx, site{found.in, found.column})
		if err != nil {
			return nil, err
		}
		s.defineColumn(definition, chain, found.at)
	}
	if definition.At.File == nil && definition.Source == nil {
		return nil, nil
	}
	return definition, nil
}

func (s *Snapshot) defineColumn(definition *Definition, chain []site, asked text.Location) {
	root := chain[len(chain)-1]
	model, source := s.tableOf(root.reads[root.node.Input])
	// From the select item that first takes a source's column, the way leads on to the source.
	switch at, u := declared(chain); {
	case u != nil && (source == nil || at.location(u.word) != asked):
		definition.At = at.location(u.word)
	case source != nil:
		definition.Source, definition.Column = source, root.node.Name
	case model != nil:
		definition.At = model.QueryStart()
	case root.node.At.End > 0:
		definition.At = root.model.unit.locate(root.node.At)
	}
}
