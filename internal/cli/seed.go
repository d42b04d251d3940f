package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newSeedCommand(g *globals) *cobra.Command {
	var pipeline string
	var script bool
	cmd := &cobra.Command{
		Use:   "seed --script",
		Short: "Load sample data into DuckDB",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !script {
				return errors.New("loading CSV and TSV seeds is not supported by this release; rocky seed --script runs the seed script")
			}
			e, err := g.engine(configRequired, nil)
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			seeding, err := e.SeedScript(ctx, pipeline)
			if err != nil {
				return err
			}
			return g.printSeeding(seeding)
		},
	}
	cmd.Flags().BoolVar(&script, "script", false, "run data/seed.sql, or else seeds/seed.sql")
	pipelineFlag(cmd, &pipeline)
	return cmd
}

type seedOutput struct {
	header
	Script       string        `json:"script"`
	SeedsDir     string        `json:"seeds_dir"`
	TablesLoaded int           `json:"tables_loaded"`
	TablesFailed int           `json:"tables_failed"`
	DurationMS   int64         `json:"duration_ms"`
	Tables       []seededTable `json:"tables"`
}

type seededTable struct {
	Name       string `json:"name"`
	Target     string `json:"target"`
	Rows       int64  `json:"rows"`
	Columns    int    `json:"columns"`
	DurationMS int64  `json:"duration_ms"` // the script's: its tables load together
}

func (g *globals) printSeeding(s *engine.Seeding) error {
	took := s.Duration.Milliseconds()
	tables := each(s.Tables, func(t engine.SeededTable) seededTable {
		return seededTable{t.Name.Table, t.Name.String(), t.Rows, t.Columns, took}
	})
	if g.JSON() {
		return g.PrintJSON(seedOutput{
			header: headerOf("seed"), Script: s.Script, SeedsDir: filepath.Dir(s.Script),
			TablesLoaded: len(tables), DurationMS: took, Tables: tables,
		})
	}
	if len(tables) > 0 {
		printTable(g.Stdout, []string{"table", "rows", "columns"}, each(tables, func(t seededTable) []string {
			return []string{t.Target, rowCount(&t.Rows), strconv.Itoa(t.Columns)}
		}))
		fmt.Fprintln(g.Stdout)
	}
	_, err := fmt.Fprintf(g.Stdout, "Loaded %s from %s in %s.\n", counted(len(tables), "table"), s.Script, brief(s.Duration))
	return err
}
