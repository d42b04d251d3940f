package selection

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rockygo/compiler"
	"rockygo/internal/project"
)

var methods = []string{
	"name", "fqn", "tag", "path", "file", "source", "state", "selector",
	"config.materialized", "config.strategy", "config.type",
	"config.catalog", "config.database", "config.schema", "config.table", "config.alias",
}

type test func(*compiler.Model) bool

// match finds the models of an atom, before its graph operators.
func (e *evaluator) match(ctx context.Context, a atom) (_ members, err error) {
	var passes test
	switch a.method {
	case "selector":
		return e.saved(ctx, a.value)
	case "state":
		if passes, err = e.byState(ctx, a.value); err != nil {
			return nil, err
		}
	case "tag":
		passes = byTag(a.value)
	case "path":
		passes = byPath(a.value, e.Dirs)
	case "source":
		passes = bySource(a.value)
	default:
		passes = byField(a.method, a.value)
	}
	found := make(members, len(e.nodes))
	for i, n := range e.nodes {
		found[i] = passes(n.Model)
	}
	return found, nil
}

func byField(method, value string) test {
	exact, folded := glob(value), glob(strings.ToLower(value))
	return func(m *compiler.Model) bool {
		switch def := m.Def; method {
		case "file":
			name := filepath.Base(def.File.Path)
			return exact(name) || exact(stem(name))
		case "config.materialized", "config.strategy", "config.type":
			return folded(def.Strategy.Type) || def.Strategy.Type == project.FullRefresh && folded("table")
		case "config.catalog", "config.database":
			return folded(strings.ToLower(def.Target.Catalog))
		case "config.schema":
			return folded(strings.ToLower(def.Target.Schema))
		case "config.table", "config.alias":
			return folded(strings.ToLower(def.Target.Table))
		}
		return exact(m.Name)
	}
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func byTag(value string) test {
	before, after, isPair := strings.Cut(value, "=")
	first, second := glob(before), glob(after)
	return func(m *compiler.Model) bool {
		for key, tag := range m.Def.Tags {
			if isPair && first(key) && second(tag) || !isPair && (first(key) || first(tag)) {
				return true
			}
		}
		return false
	}
}

// byPath matches a model's file, or any directory above it, as seen from one of dirs.
func byPath(value string, dirs []string) test {
	if filepath.IsAbs(value) {
		dirs = []string{filepath.Dir(value)}
		value = filepath.Base(value)
	}
	matches := glob(path.Clean(strings.ReplaceAll(value, `\`, "/")))
	here, _ := filepath.Abs(".")
	absolute := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(here, name)
	}
	return func(m *compiler.Model) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool {
			relative, err := filepath.Rel(absolute(dir), absolute(m.Def.File.Path))
			if err != nil || !filepath.IsLocal(relative) {
				return false
			}
			name := filepath.ToSlash(relative)
			found := matches(stem(name))
			for ; !found && name != "."; name = path.Dir(name) {
				found = matches(name)
			}
			return found || path.Clean(value) == "."
		})
	}
}

// bySource matches the readers of a schema, a schema.table or a catalog.schema.table.
func bySource(value string) test {
	matches := glob(strings.ToLower(value))
	return func(m *compiler.Model) bool {
		tables := slices.Clone(m.External)
		if m.Def.Extras != nil {
			for _, declared := range m.Def.Extras.Sources {
				tables = append(tables, compiler.TableName{Catalog: declared.Catalog, Schema: declared.Schema, Table: declared.Table})
			}
		}
		return slices.ContainsFunc(tables, func(t compiler.TableName) bool {
			return matches(strings.ToLower(t.Schema)) || matches(strings.ToLower(t.Schema+"."+t.Table)) || matches(strings.ToLower(t.String()))
		})
	}
}
