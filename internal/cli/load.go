package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"rockygo/engine"
)

var loadFormats = map[string]string{"": "", "csv": "csv", "parquet": "parquet", "jsonl": "json_lines", "json_lines": "json_lines"}

func newLoadCommand(g *globals) *cobra.Command {
	var request engine.LoadRequest
	var format string
	cmd := &cobra.Command{
		Use:   "load",
		Short: "Load CSV, Parquet and JSON Lines files into tables",
		Long:  "Add the rows of a directory's files to their tables. The files of one table go in together or not at all.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var known bool
			if request.Format, known = loadFormats[format]; !known {
				return usageErrorf("--format is %q, but must be csv, parquet or jsonl", format)
			}
			e, err := g.engine(configRequired, nil)
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			loading, err := e.Load(ctx, request)
			if err != nil {
				return err
			}
			return g.reportLoading(loading)
		},
	}
	cmd.Flags().Var(nonEmpty(&request.SourceDir, "DIR"), "source-dir", "where the files are (default: the load pipeline's source_dir)")
	cmd.Flags().Var(nonEmpty(&format, "FORMAT"), "format", "only the files of this format: csv, parquet or jsonl")
	cmd.Flags().Var(nonEmpty(&request.Target, "TABLE"), "target", "the table for every file (default: the pipeline's, or else each file's name)")
	cmd.Flags().BoolVar(&request.Truncate, "truncate", false, "empty each table once, in the same transaction as its load")
	pipelineFlag(cmd, &request.Pipeline)
	return cmd
}

type loadOutput struct {
	header
	SourceDir   string       `json:"source_dir"`
	Format      string       `json:"format"`
	FilesLoaded int          `json:"files_loaded"`
	FilesFailed int          `json:"files_failed"`
	TotalRows   int64        `json:"total_rows"`
	TotalBytes  int64        `json:"total_bytes"`
	DurationMS  int64        `json:"duration_ms"`
	Files       []loadedFile `json:"files"`
}

type loadedFile struct {
	File       string              `json:"file"`
	Target     string              `json:"target"`
	RowsLoaded int64               `json:"rows_loaded"`
	BytesRead  int64               `json:"bytes_read"`
	DurationMS int64               `json:"duration_ms"`
	Contract   *engine.LoadVerdict `json:"contract,omitempty"`
	Error      string              `json:"error,omitempty"`
}

func (g *globals) reportLoading(l *engine.Loading) error {
	out := loadOutput{header: headerOf("load"), SourceDir: l.SourceDir, Format: cmp.Or(l.Format, "auto"), DurationMS: l.Duration.Milliseconds(), Files: []loadedFile{}}
	report := loadReport{heading: []string{"file", "table", "rows"}, noun: "file", from: l.SourceDir, took: l.Duration, interrupted: l.Interrupted}
	for _, f := range l.Files {
		name := filepath.Base(f.Path)
		fault := report.add(name, f.Err, name, f.Target.String(), rowCount(&f.Rows))
		out.Files = append(out.Files, loadedFile{f.Path, f.Target.String(), f.Rows, f.Bytes, f.Duration.Milliseconds(), f.Contract, fault})
		if f.Err == nil {
			out.TotalRows, out.TotalBytes = out.TotalRows+f.Rows, out.TotalBytes+f.Bytes
		}
	}
	out.FilesLoaded, out.FilesFailed = len(report.rows), len(report.failures)
	return g.finishLoad(&report, out)
}

// loadReport is what seed and load tell a person.
type loadReport struct {
	heading     []string
	rows        [][]string
	failures    []engine.Failure
	noun, from  string
	took        time.Duration
	interrupted bool
}

// add lists a row or a failure, and returns the failure's message or "".
func (r *loadReport) add(name string, err error, row ...string) string {
	if err != nil {
		r.failures = append(r.failures, engine.Failure{Model: name, Message: err.Error()})
		return err.Error()
	}
	r.rows = append(r.rows, each(row, visible))
	return ""
}

// finishLoad prints the report or the JSON, and returns the status to exit with.
func (g *globals) finishLoad(r *loadReport, asJSON any) (err error) {
	if g.JSON() {
		err = g.PrintJSON(asJSON)
	} else {
		err = g.printLoad(r)
	}
	switch {
	case err != nil, r.failures == nil:
		return err
	case r.interrupted:
		return exitInterrupted
	default:
		return exitFailure
	}
}

func (g *globals) printLoad(r *loadReport) error {
	if r.rows != nil {
		printTable(g.Stdout, r.heading, r.rows)
		fmt.Fprintln(g.Stdout)
	}
	g.printFailures(g.Stderr, r.failures)
	share, others := counted(len(r.rows)+len(r.failures), r.noun), ""
	if r.failures != nil {
		share, others = fmt.Sprintf("%d of %s", len(r.rows), share), fmt.Sprintf(": %d failed", len(r.failures))
	}
	_, err := fmt.Fprintf(g.Stdout, "Loaded %s from %s in %s%s.\n", share, r.from, brief(r.took), others)
	return err
}
