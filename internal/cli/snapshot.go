package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

func newSnapshotCommand(g *globals) *cobra.Command {
	var pipeline string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "snapshot",
		Short: "Run a snapshot pipeline, which keeps every version of a table's rows",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			e, err := g.engine(configRequired, nil)
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			s, err := e.RunSnapshot(ctx, pipeline, dryRun)
			if err == nil {
				err = g.printSnapshot(s)
			}
			if err != nil || dryRun {
				return err
			}
			return exitOf(s.Result)
		},
	}
	pipelineFlag(cmd, &pipeline)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the statements, and write nothing")
	return cmd
}

type snapshotOutput struct {
	header
	Pipeline   string         `json:"pipeline"`
	Source     string         `json:"source"`
	Target     string         `json:"target"`
	DryRun     bool           `json:"dry_run"`
	StepsTotal int            `json:"steps_total"`
	StepsOK    int            `json:"steps_ok"`
	DurationMS int64          `json:"duration_ms"`
	Steps      []snapshotStep `json:"steps"`
}

// snapshotStep has the status and the time of the transaction that it is part of.
type snapshotStep struct {
	Step       string `json:"step"`
	SQL        string `json:"sql"`
	Status     string `json:"status"`
	DurationMS int64  `json:"duration_ms"`
	Error      string `json:"error,omitempty"`
}

func snapshotJSON(s *engine.Snapshotting) snapshotOutput {
	out := snapshotOutput{header: headerOf("snapshot"), Pipeline: s.Pipeline, Source: s.Source.String(), Target: s.Target.String(), DryRun: s.Result == nil}
	step := snapshotStep{Step: "initial_load", Status: "dry_run"}
	if r := s.Result; r != nil {
		step.Status, step.DurationMS, out.DurationMS = "ok", r.Duration.Milliseconds(), r.Duration.Milliseconds()
		if r.CountTables(engine.Built) == 0 {
			step.Status, step.Error = "error", "the run was stopped"
		}
		if r.CountTables(engine.Failed) > 0 {
			step.Error = r.Tables[0].Failure.Message
		}
	}
	out.Steps = []snapshotStep{step}
	for i, sql := range s.Statements {
		if step.Step = fmt.Sprint("merge_", i); i > 0 {
			out.Steps = append(out.Steps, step)
		}
		out.Steps[i].SQL = sql
	}
	if out.StepsTotal = len(out.Steps); step.Status != "error" {
		out.StepsOK = out.StepsTotal
	}
	return out
}

func (g *globals) printSnapshot(s *engine.Snapshotting) error {
	switch {
	case g.JSON():
		return g.PrintJSON(snapshotJSON(s))
	case s.Result != nil:
		return g.printRun(s.Result)
	}
	for _, step := range snapshotJSON(s).Steps {
		fmt.Fprintf(g.Stdout, "-- %s\n%s;\n\n", step.Step, strings.Join(each(strings.Split(step.SQL, "\n"), visible), "\n"))
	}
	return nil
}
