package engine

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/zeebo/blake3"

	"rockygo/compiler"
	"rockygo/engine/internal/planfile"
	"rockygo/internal/project"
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
	prints := &planfile.Fingerprints{Scheme: fingerprintScheme, Models: map[string]string{}, Config: hex.EncodeToString(config[:]), Masks: j.maskFingerprint()}
	for _, s := range j.steps {
		if s.selected || isEphemeral(s.model) {
			prints.Models[s.model.Name] = j.fingerprint(s.model)
		}
	}
	return prints
}

// fingerprints covers the models of every pipeline, and each seed's data and settings.
func (d *dag) fingerprints() *planfile.Fingerprints {
	prints := &planfile.Fingerprints{Scheme: fingerprintScheme, Models: map[string]string{}}
	var configs []string
	for _, pipeline := range d.config.Pipelines {
		config := d.config.Fingerprint(pipeline)
		configs = append(configs, string(config[:]))
	}
	slices.Sort(configs)
	prints.Config = digest(configs...)
	for _, u := range d.units {
		for _, n := range u.nodes {
			switch {
			case n.Model != nil:
				prints.Models[n.Name] = digest(n.Pipeline.Name, u.job.fingerprint(u.job.stepOf[n.Name].model))
			case u.job == nil:
				prints.Models[n.ID()] = seedFingerprint(d.seeds[n.Name])
			default:
				prints.Models[n.ID()] = n.Kind // only that it is there
			}
		}
	}
	return prints
}

func seedFingerprint(seed project.Seed) string {
	hash := blake3.New()
	err := json.NewEncoder(hash).Encode([]any{seed.Target, seed.SeedSettings})
	if file, openErr := os.Open(seed.Path); openErr == nil {
		defer file.Close()
		_, err = io.Copy(hash, file)
	}
	return digest(string(hash.Sum(nil)), fmt.Sprint(err))
}

// fingerprint covers a model's own files, and the tables of the models that it
// reads as they stand. Those that are built too have fingerprints of their own.
func (j *job) fingerprint(m *compiler.Model) string {
	own := m.Def.Fingerprint()
	parts := []string{string(own[:])}
	defaultCatalog, _ := j.workspace.Adapter.Defaults()
	for _, name := range m.Upstream {
		if def := j.snapshot.Model(name).Def; j.request.Model != "" || !j.workspace.Selects(def) || j.request.only != nil && !j.request.only[name] {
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
