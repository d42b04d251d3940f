package project

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rockygo/internal/project/internal/settings"
)

// Seed is a CSV or TSV file that is loaded as a table.
type Seed struct {
	Name, Stem string
	Path       string
	Sidecar    string // where its settings are, or would be
	// Target has no catalog unless the seed's settings give one.
	Target Target
	SeedSettings
	// Problem is why its settings do not load, or nil. Notes are about keys that have no effect.
	Problem *Problem
	Notes   []*Problem
}

// SeedSettings is how a seed is loaded.
type SeedSettings struct {
	Strategy    string            `toml:"strategy" enum:"drop_and_recreate"`
	ColumnTypes map[string]string `toml:"column_types"`
	PreHook     []string          `toml:"pre_hook"`
	PostHook    []string          `toml:"post_hook"`
	Options     FileOptions       `toml:"options"`
}

// ListSeeds returns the seeds directly in a directory, in name order, and fails if the settings of any do not load.
func ListSeeds(dir string) ([]Seed, error) {
	seeds, err := ReadSeeds(dir)
	for _, seed := range seeds {
		if seed.Problem != nil {
			return nil, seed.Problem
		}
	}
	return seeds, err
}

// ReadSeeds is ListSeeds for a caller that goes on past a seed with a Problem.
func ReadSeeds(dir string) (seeds []Seed, err error) {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		extension := filepath.Ext(e.Name())
		if e.IsDir() || isScratch(e.Name()) || !strings.EqualFold(extension, ".csv") && !strings.EqualFold(extension, ".tsv") {
			continue
		}
		stem := strings.TrimSuffix(e.Name(), extension)
		seed := Seed{Stem: stem, Path: filepath.Join(dir, e.Name()), Sidecar: filepath.Join(dir, stem+".toml")}
		seed.readSettings(slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == stem+".toml" }))
		seeds = append(seeds, seed)
	}
	return seeds, err
}

func (s *Seed) readSettings(hasSidecar bool) {
	var own struct {
		_ settings.Open

		Name   string        `toml:"name"`
		Target sidecarTarget `toml:"target"`
		SeedSettings
	}
	if own.Options.HasHeader = true; hasSidecar {
		w := walker{loader: &loader{}}
		if _, broken := w.readShared(s.Sidecar, &own, nil); broken {
			s.Problem = w.problems[0]
		}
		s.Notes = w.notes
	}
	s.Name, s.SeedSettings = cmp.Or(own.Name, s.Stem), own.SeedSettings
	s.Target = Target{*cmp.Or(own.Target.Catalog, new("")), *cmp.Or(own.Target.Schema, new("seeds")), *cmp.Or(own.Target.Table, &s.Name)}
}

// SharedTarget is the Problem of a seed whose table another file fills too.
func SharedTarget(seed Seed, other string) *Problem {
	return fileProblem(seed.Path, "its table %s is that of %s too; rename one, or give it a [target] of its own", seed.Target, other)
}
