package cli

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newSeedCommand(g *globals) *cobra.Command {
	var request engine.SeedRequest
	var script bool
	cmd := &cobra.Command{
		Use:   "seed",
		Short: "Load CSV and TSV seeds as tables, or run the seed script",
		Long:  "Replace a table with each CSV and TSV file in seeds/. A seed that fails keeps its old table, and the others still load.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			e, err := g.engine(configRequired, nil)
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			var seeding *engine.Seeding
			if script {
				seeding, err = e.SeedScript(ctx, request.Pipeline)
			} else {
				seeding, err = e.Seed(ctx, request)
			}
			if err != nil {
				return err
			}
			return g.reportSeeding(seeding)
		},
	}
	cmd.Flags().Var(nonEmpty(&request.Dir, "DIR"), "seeds", "where the seeds are (default: seeds/ beside rocky.toml)")
	cmd.Flags().Var(nonEmpty(&request.Stem, "NAME"), "filter", "only the seed whose file has this name, less its extension")
	cmd.Flags().BoolVar(&script, "script", false, "run data/seed.sql, or else seeds/seed.sql, instead")
	pipelineFlag(cmd, &request.Pipeline)
	cmd.MarkFlagsMutuallyExclusive("script", "seeds")
	cmd.MarkFlagsMutuallyExclusive("script", "filter")
	return cmd
}

type seedOutput struct {
	header
	Script       string        `json:"script,omitempty"`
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
	DurationMS int64  `json:"duration_ms"` // a script's tables load together, and each has its time
	Error      string `json:"error,omitempty"`
}

func (g *globals) reportSeeding(s *engine.Seeding) error {
	out := seedOutput{header: headerOf("seed"), Script: s.Script, SeedsDir: s.Dir, DurationMS: s.Duration.Milliseconds(), Tables: []seededTable{}}
	report := loadReport{heading: []string{"table", "rows", "columns"}, noun: "table", from: cmp.Or(s.Script, s.Dir), took: s.Duration, interrupted: s.Interrupted}
	for _, t := range s.Tables {
		if s.Script != "" {
			t.Seed, t.Duration = t.Name.Table, s.Duration
		}
		fault := report.add(t.Seed, t.Err, t.Name.String(), rowCount(&t.Rows), strconv.Itoa(t.Columns))
		out.Tables = append(out.Tables, seededTable{t.Seed, t.Name.String(), t.Rows, t.Columns, t.Duration.Milliseconds(), fault})
	}
	out.TablesLoaded, out.TablesFailed = len(report.rows), len(report.failures)
	if len(s.Tables) == 0 && s.Script == "" && !g.JSON() {
		_, err := fmt.Fprintf(g.Stdout, "%s has no CSV or TSV seed. A seed script is run by rocky seed --script.\n", s.Dir)
		return err
	}
	return g.finishLoad(&report, out)
}
