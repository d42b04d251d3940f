package project

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"rockygo/internal/project/internal/settings"
)

// Seed is a CSV or TSV file that is loaded as a table.
type Seed struct {
	Name string
	// Target has no catalog unless the seed's settings give one.
	Target Target
}

// ListSeeds returns the seeds directly in a directory, in name order.
func ListSeeds(dir string) (seeds []Seed, err error) {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		stem, extension := splitExtension(e.Name())
		if e.IsDir() || isScratch(e.Name()) || extension != ".csv" && extension != ".tsv" {
			continue
		}
		var own struct {
			_ settings.Open

			Name   string        `toml:"name"`
			Target sidecarTarget `toml:"target"`
		}
		if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == stem+".toml" }) {
			w := walker{loader: &loader{}}
			if _, broken := w.readShared(filepath.Join(dir, stem+".toml"), &own, nil); broken {
				return nil, w.problems[0]
			}
		}
		name, to := cmp.Or(own.Name, stem), own.Target
		seeds = append(seeds, Seed{name, Target{*cmp.Or(to.Catalog, new("")), *cmp.Or(to.Schema, new("seeds")), *cmp.Or(to.Table, &name)}})
	}
	return seeds, err
}
