package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed all:playgrounds
var playgrounds embed.FS

// Playground is a sample project on DuckDB, with a seed script for its sources.
type Playground struct {
	Name, Summary string
	Tour          []string // commands to run in it, in order
}

// Playgrounds lists the sample projects, the default first.
var Playgrounds = []Playground{
	{"quickstart", "three models of a tea shop's orders", []string{
		"rocky compile", "rocky test", "rocky run", "rocky preview rows --model revenue_summary",
	}},
	{"ecommerce", "a web shop in staging and mart layers", []string{
		"rocky test", "rocky run", "rocky test --declarative", "rocky lineage dim_customers", "rocky preview rows --model product_sales",
	}},
	{"showcase", "a weather network that uses strategies, contracts, masks and freshness", []string{
		"rocky test", "rocky run", "rocky test --declarative", "rocky freshness", "rocky preview rows --model stations",
	}},
}

// Write creates the project in dir, which must not exist. If it fails, dir is not left behind.
func (p Playground) Write(dir string) error {
	sample, err := fs.Sub(playgrounds, "playgrounds/"+p.Name)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(filepath.Clean(dir)), 0o777)
	}
	if err == nil {
		err = os.Mkdir(dir, 0o777)
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return fmt.Errorf("%s already exists, so nothing was written; name a new directory", dir)
	case err != nil:
		return fmt.Errorf("cannot create the project: %w", err)
	}
	if err := os.CopyFS(dir, sample); err != nil {
		return errors.Join(fmt.Errorf("cannot create the project: %w", err), os.RemoveAll(dir))
	}
	return nil
}
