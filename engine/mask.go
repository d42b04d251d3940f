package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"rockygo/compiler"
	"rockygo/internal/project"
)

// mask is a strategy of [mask]. The zero value hides nothing.
type mask string

const (
	hashed   mask = "hash"
	partial  mask = "partial"
	redacted mask = "redact"
	// untraced is for a column that may or may not hold classified values.
	untraced mask = "untraced"
)

func (m mask) apply(value string) string {
	const kept = 2
	switch letters := []rune(value); {
	case m == hashed:
		sum := sha256.Sum256([]byte(value))
		return hex.EncodeToString(sum[:])
	case m == partial && len(letters) > 2*kept:
		return string(letters[:kept]) + "***" + string(letters[len(letters)-kept:])
	default:
		return "***"
	}
}

// with returns a mask that hides what both do.
func (m mask) with(other mask) mask {
	switch {
	case m == "" || other == "" || m == other:
		return cmp.Or(m, other)
	case m == untraced || other == untraced:
		return untraced
	default:
		return redacted
	}
}

// masker follows column lineage to find what must be hidden. A copy of a
// classified column has its mask. Anything computed from one is redacted, since
// a short part of a value can be read through partial, or guessed from its hash.
type masker struct {
	ctx      context.Context
	config   *project.Config
	snapshot *compiler.Snapshot
	known    map[compiler.ColumnRef]mask
	exposed  map[*compiler.Model]bool // remembers reaches
}

func (e *Engine) newMasker(ctx context.Context, snapshot *compiler.Snapshot) *masker {
	return &masker{ctx, e.config, snapshot, map[compiler.ColumnRef]mask{}, map[*compiler.Model]bool{}}
}

// forTag redacts a tag that the config says nothing of.
func (k *masker) forTag(tag string) mask {
	switch strategy := k.config.Mask.Strategies[tag]; {
	case strategy == "none", strategy == "" && slices.Contains(k.config.Classifications.AllowUnmasked, tag):
		return ""
	default:
		return cmp.Or(mask(strategy), redacted)
	}
}

// own lists the columns that a model's own settings mask, sorted.
func (k *masker) own(m *compiler.Model) []string {
	tags := extras(m.Def).Classification
	return slices.DeleteFunc(slices.Sorted(maps.Keys(tags)), func(column string) bool { return k.forTag(tags[column]) == "" })
}

// classified returns the mask that a model's own settings give a column, if they tag it.
func (k *masker) classified(m *compiler.Model, column string) (found mask, tagged bool) {
	for name, tag := range extras(m.Def).Classification {
		if strings.EqualFold(name, column) {
			found, tagged = found.with(k.forTag(tag)), true
		}
	}
	return found, tagged
}

// reaches reports whether a model, or any that it may be built from, masks a column.
func (k *masker) reaches(m *compiler.Model) bool {
	if _, seen := k.exposed[m]; !seen {
		k.exposed[m] = false // ends a cycle
		k.exposed[m] = k.hasOwn(m) || m.HidesReads() && slices.ContainsFunc(k.snapshot.Models(), k.hasOwn) ||
			slices.ContainsFunc(m.Upstream, func(name string) bool { return k.reaches(k.snapshot.Model(name)) })
	}
	return k.exposed[m]
}

func (k *masker) hasOwn(m *compiler.Model) bool { return len(k.own(m)) > 0 }

// of returns the mask of one column of a query.
func (k *masker) of(m *compiler.Model, lineage *compiler.Lineage, name string) (found mask) {
	if own, tagged := k.classified(m, name); tagged || !k.reaches(m) {
		return own
	}
	column, ok := lineage.Column(name)
	if !ok || lineage.Partial || m.HidesReads() || k.namesShowValues(m, lineage) {
		return untraced
	}
	for _, d := range column.From {
		if d.Role != compiler.ValueRole {
			continue
		}
		from := k.ofInput(m, lineage, d.ColumnRef)
		if from != "" && d.Transform != "direct" && d.Transform != "cast" {
			from = from.with(redacted)
		}
		found = found.with(from)
	}
	return found.with(k.ofKey(m, name))
}

// ofKey redacts a surrogate key that hashes a column which the model itself masks.
func (k *masker) ofKey(m *compiler.Model, name string) mask {
	for _, key := range extras(m.Def).SurrogateKeys {
		for _, column := range key.Columns {
			if own, _ := k.classified(m, column); own != "" && strings.EqualFold(key.Name, name) {
				return redacted
			}
		}
	}
	return ""
}

// ofInput returns the mask of a column that a query reads. If the query makes
// a classified column from that one alone, it is as secret wherever else it goes.
func (k *masker) ofInput(m *compiler.Model, lineage *compiler.Lineage, input compiler.ColumnRef) (found mask) {
	for _, name := range k.own(m) {
		column, _ := lineage.Column(name)
		values := slices.DeleteFunc(slices.Clone(column.From), func(d compiler.Dependency) bool { return d.Role != compiler.ValueRole })
		alone := len(values) == 1 || slices.ContainsFunc(values, func(d compiler.Dependency) bool { return d.Guessed })
		if alone && slices.ContainsFunc(values, func(d compiler.Dependency) bool { return mayBe(input, d.ColumnRef) }) {
			own, _ := k.classified(m, name)
			found = found.with(own)
		}
	}
	if input.External {
		return found
	}
	return found.with(k.ofModel(input))
}

func mayBe(a, b compiler.ColumnRef) bool {
	return strings.EqualFold(a.Table, b.Table) && (a.Column == compiler.AnyColumn || strings.EqualFold(a.Column, b.Column))
}

func (k *masker) ofModel(ref compiler.ColumnRef) mask {
	m := k.snapshot.Model(ref.Table)
	if _, seen := k.known[ref]; seen || !k.reaches(m) {
		return k.known[ref]
	}
	k.known[ref] = untraced // stands for a cycle, for an unknown list of columns, and if cancelled
	if lineage, err := k.snapshot.Lineage(k.ctx, m); err == nil && ref.Column != compiler.AnyColumn {
		k.known[ref] = k.of(m, lineage, ref.Column)
	}
	return k.known[ref]
}

// namesShowValues reports whether classified values may become the names of columns, as in a PIVOT.
func (k *masker) namesShowValues(m *compiler.Model, lineage *compiler.Lineage) bool {
	unlisted, _ := lineage.Column(compiler.AnyColumn)
	return slices.ContainsFunc(unlisted.From, func(d compiler.Dependency) bool {
		return d.Column != compiler.AnyColumn && k.ofInput(m, lineage, d.ColumnRef) != ""
	})
}
