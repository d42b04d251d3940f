package engine

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/blake3"

	"rockygo/compiler"
	"rockygo/engine/internal/planfile"
)

// These digests are stored, so a change to how one is computed needs a new
// scheme beside the old one.
const (
	fingerprintScheme = 1
	recipeScheme      = "v1"
)

// digest is the BLAKE3 of parts joined by NUL, in hex.
func digest(parts ...string) string {
	sum := blake3.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}

// recipeHash identifies what a step builds: where, how and from what query.
func recipeHash(s *step) string {
	parts := []string{s.result.Strategy, s.work.Target.String(), s.work.Query}
	if def := s.model.Def; def.Strategy.Keys != nil || len(extras(def).SurrogateKeys) > 0 {
		how, _ := json.Marshal([]any{def.Strategy, extras(def).SurrogateKeys})
		parts = append(parts, string(how))
	}
	return digest(parts...)
}

func (j *job) fingerprints() *planfile.Fingerprints {
	config := j.config.Fingerprint(j.pipeline)
	prints := &planfile.Fingerprints{Scheme: fingerprintScheme, Models: map[string]string{}, Config: hex.EncodeToString(config[:])}
	for _, s := range j.steps {
		if s.selected || isEphemeral(s.model) {
			prints.Models[s.model.Name] = j.fingerprint(s.model)
		}
	}
	return prints
}

// fingerprint covers a model's own files, and the tables of the models that it
// reads as they stand. Those that are built too have fingerprints of their own.
func (j *job) fingerprint(m *compiler.Model) string {
	own := m.Def.Fingerprint()
	parts := []string{string(own[:])}
	defaultCatalog, _ := j.workspace.Adapter.Defaults()
	for _, name := range m.Upstream {
		if def := j.snapshot.Model(name).Def; j.request.Model != "" || !j.workspace.Selects(def) {
			target := def.Target
			if target.Catalog == defaultCatalog {
				target.Catalog = "" // it follows the connection, which belongs to the config
			}
			parts = append(parts, name, target.String())
		}
	}
	return digest(parts...)
}

// modelChanges says how two sets of fingerprints differ, or is "".
func modelChanges(planned, current map[string]string) string {
	var added, removed, edited []string
	for _, name := range slices.Sorted(maps.Keys(current)) {
		if was, ok := planned[name]; !ok {
			added = append(added, name)
		} else if was != current[name] {
			edited = append(edited, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		if _, ok := current[name]; !ok {
			removed = append(removed, name)
		}
	}
	var out strings.Builder
	for i, names := range [][]string{added, removed, edited} {
		if len(names) > 0 {
			fmt.Fprintf(&out, "\n  %s: %s", []string{"added", "removed", "edited"}[i], someOf(names))
		}
	}
	return out.String()
}
