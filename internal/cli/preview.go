package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rockygo/engine"
	"rockygo/internal/text"
)

type previewFlags struct {
	request engine.PreviewRequest
	sqlFile string
	stdin   bool
}

func newPreviewCommand(g *globals) *cobra.Command {
	flags := previewFlags{request: engine.PreviewRequest{Limit: 100}}
	cmd := &cobra.Command{
		Use:   "rows",
		Short: "Show the first rows of a model or of one of its CTEs",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd)
			defer stop()
			preview, err := g.preview(ctx, flags)
			if err != nil {
				return g.failPreview(err)
			}
			return g.printPreview(preview, flags.request)
		},
	}
	request := &flags.request
	cmd.Flags().Var(nonEmpty(&request.Model, "NAME"), "model", "the model (required)")
	cmd.Flags().Var(nonEmpty(&request.CTE, "NAME"), "cte", "only this CTE, or this let of a .rocky model")
	cmd.Flags().Var((*count)(&request.Limit), "limit", "the most rows to show")
	cmd.Flags().BoolVar(&flags.stdin, "stdin", false, "read the model's text from standard input, not from its file")
	cmd.Flags().Var(nonEmpty(&flags.sqlFile, "PATH"), "sql-file", "run the SELECT in this file instead")
	cmd.Flags().BoolVar(&request.AllowWarehouse, "allow-warehouse", false, "allow a query on a warehouse other than DuckDB")
	cmd.Flags().Var(nonEmpty(&request.ModelsDir, "DIR"), "models", "read models from here, not from the pipeline's directory")
	pipelineFlag(cmd, &request.Pipeline)
	varFlag(cmd, &request.Request)
	_ = cmd.MarkFlagRequired("model") // it fails only for an undeclared flag
	return group("preview", "Look at rows without building anything", cmd)
}

func (g *globals) preview(ctx context.Context, flags previewFlags) (*engine.Preview, error) {
	if err := flags.readInput(g.Stdin); err != nil {
		return nil, &engine.PreviewError{Kind: "invalid_arguments", Message: err.Error()}
	}
	e, err := g.engine(configRequired, nil)
	if err != nil {
		return nil, &engine.PreviewError{Kind: "config_error", Message: err.Error()}
	}
	return e.Preview(ctx, flags.request)
}

func (f *previewFlags) readInput(stdin io.Reader) error {
	switch {
	case f.sqlFile != "" && (f.request.CTE != "" || f.stdin):
		return errors.New("--sql-file runs a query of its own, so it cannot go with --cte or --stdin")
	case f.sqlFile != "":
		file, err := os.Open(f.sqlFile)
		if err != nil {
			return err
		}
		defer file.Close()
		f.request.SQL, err = readQuery(f.sqlFile, file)
		return err
	case f.stdin:
		file, err := readQuery("standard input", stdin)
		if err == nil {
			f.request.Unsaved = &file.Text
		}
		return err
	}
	return nil
}

func readQuery(name string, r io.Reader) (*text.File, error) {
	const limit = 8 << 20
	raw, err := io.ReadAll(io.LimitReader(r, limit+1))
	switch {
	case err != nil:
		return nil, err
	case len(raw) > limit:
		return nil, fmt.Errorf("%s is larger than the limit of 8 MB", name)
	}
	return text.Decode(name, raw)
}

type previewFailureJSON struct {
	Kind        string           `json:"error_kind"`
	Message     string           `json:"message"`
	Span        *spanJSON        `json:"span,omitempty"`
	Diagnostics []diagnosticJSON `json:"diagnostics,omitempty"`
}

// failPreview puts a failure on stdout too, where an editor looks for its kind.
func (g *globals) failPreview(err error) error {
	failure, ok := errors.AsType[*engine.PreviewError](err)
	switch {
	case !ok:
		return err
	case g.JSON():
		if err := g.PrintJSON(previewFailureJSON{failure.Kind, failure.Message, spanOf(failure.At), diagnosticsJSON(failure.Diagnostics)}); err != nil {
			return err
		}
	case failure.Diagnostics != nil:
		g.printDiagnostics(g.Stderr, failure.Diagnostics)
		return exitFailure
	}
	// A warehouse's message may quote data.
	message := strings.Join(each(strings.Split(failure.Message, "\n"), visible), "\n")
	if span := spanOf(failure.At); span != nil && failure.Diagnostics == nil {
		message = fmt.Sprintf("%s:%d: %s", span.File, span.Line, message)
	}
	return errors.New(message)
}

type previewJSON struct {
	header
	Model        string              `json:"model"`
	CTE          string              `json:"cte,omitempty"`
	AdapterKind  string              `json:"adapter_kind"`
	Columns      []string            `json:"columns"`
	ColumnTypes  []string            `json:"column_types"`
	Masks        map[string]string   `json:"masks"`
	Rows         [][]json.RawMessage `json:"rows"`
	RowCount     int                 `json:"row_count"`
	LimitApplied int                 `json:"limit_applied"`
	Truncated    bool                `json:"truncated"`
	ExecutedSQL  string              `json:"executed_sql"`
	DurationMS   int64               `json:"duration_ms"`
}

func previewOf(p *engine.Preview, request engine.PreviewRequest) previewJSON {
	out := previewJSON{
		header: headerOf("preview-rows"), Model: request.Model, CTE: request.CTE, AdapterKind: p.AdapterType,
		Masks: map[string]string{}, Rows: p.Rows, RowCount: len(p.Rows), LimitApplied: request.Limit,
		Truncated: len(p.Rows) == request.Limit, ExecutedSQL: p.SQL, DurationMS: p.Duration.Milliseconds(),
	}
	for _, column := range p.Columns {
		out.Columns, out.ColumnTypes = append(out.Columns, column.Name), append(out.ColumnTypes, column.Type)
		if column.Mask != "" {
			out.Masks[column.Name] = column.Mask
		}
	}
	return out
}

func (g *globals) printPreview(p *engine.Preview, request engine.PreviewRequest) error {
	out := previewOf(p, request)
	if g.JSON() {
		return g.PrintJSON(out)
	}
	printTable(g.Stdout, each(out.Columns, visible), each(p.Rows, func(row []json.RawMessage) []string { return each(row, cellText) }))
	summary := counted(out.RowCount, "row")
	if out.Truncated {
		summary += ", the limit"
	}
	if len(out.Masks) > 0 {
		summary += "; " + counted(len(out.Masks), "column") + " masked"
	}
	_, err := fmt.Fprintf(g.Stdout, "\n%s\n", summary)
	return err
}

func cellText(cell json.RawMessage) string {
	var value *string
	switch err := json.Unmarshal(cell, &value); {
	case err != nil:
		return visible(string(cell))
	case value == nil:
		return "NULL"
	default:
		return visible(strings.ReplaceAll(*value, "\n", `\n`))
	}
}
