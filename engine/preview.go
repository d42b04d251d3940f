package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rockygo/compiler"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/text"
	"rockygo/internal/workspace"
)

// PreviewRequest says which rows to show.
type PreviewRequest struct {
	Request // its Model is required
	// CTE names a CTE or a let of the model, and SQL holds a query to run in the model's stead. At most one is set.
	CTE string
	SQL *text.File
	// Unsaved, if set, is read in place of the model's file.
	Unsaved *string
	Limit   int
	// Percent, unless it is 0, is the chance that each row is among those to show.
	Percent float64
	// AllowWarehouse consents to a query that may cost money.
	AllowWarehouse bool
}

// Preview is the first rows of a query, with classified values masked.
type Preview struct {
	AdapterType string
	SQL         string
	Columns     []PreviewColumn
	Rows        [][]json.RawMessage
	Duration    time.Duration
}

// PreviewColumn is a column of a Preview. Mask is "" if its values are shown as they are.
type PreviewColumn struct{ Name, Type, Mask string }

// PreviewError says why there are no rows to show.
type PreviewError struct {
	Kind        string // an error_kind of docs/preview.md
	Message     string
	At          text.Location // of the first fault, if it has a place
	Diagnostics []compiler.Diagnostic
}

func (e *PreviewError) Error() string { return e.Message }

func previewError(kind, format string, args ...any) *PreviewError {
	return &PreviewError{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Preview runs a model's query, or a part of it, against the tables that are
// built. Unless it is cancelled, its error is a *PreviewError.
func (e *Engine) Preview(ctx context.Context, request PreviewRequest) (*Preview, error) {
	preview, err := e.preview(ctx, request)
	failure, ok := errors.AsType[*PreviewError](err)
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return preview, err
	case ok:
	case errors.Is(err, workspace.ErrUnknownModel):
		failure = previewError("model_not_found", "%v", err)
	case errors.Is(err, errDoesNotLoad):
		failure = previewError("compile_error", "%v", err)
	default:
		failure = previewError("config_error", "%v", err)
	}
	failure.Message = e.redact(failure.Message)
	for i, d := range failure.Diagnostics {
		failure.Diagnostics[i].Message, failure.Diagnostics[i].Help = e.redact(d.Message), e.redact(d.Help)
	}
	return nil, failure
}

func (e *Engine) preview(ctx context.Context, request PreviewRequest) (*Preview, error) {
	began := time.Now()
	l, err := e.lookAt(ctx, request.Request, request.Unsaved)
	if err != nil {
		return nil, err
	}
	if err := l.admit(ctx, request); err != nil {
		return nil, err
	}
	preview, err := l.read(ctx, request)
	if err == nil {
		preview.Duration = time.Since(began)
	}
	return preview, err
}

// admit makes the refusals that need no connection.
func (l *look) admit(ctx context.Context, request PreviewRequest) error {
	masked := l.newMasker(ctx, l.snapshot).own(l.model())
	switch adapter := l.adapter(); {
	case adapter.Type != "duckdb" && !request.AllowWarehouse:
		return previewError("warehouse_gated", "a preview would run a query on %s, which may cost money; allow that with --allow-warehouse", adapter.Type)
	case l.model().Def.Strategy.Type == "time_interval" && request.SQL == nil:
		return previewError("unsupported_model_kind", "%s is a time_interval model, which has rows only for a given partition", l.name)
	case len(masked) > 0 && request.CTE != "":
		return previewError("cte_masking_unverified", "%s masks %s, which a CTE may hold under any name; preview the whole model", l.name, someOf(masked))
	case len(masked) > 0 && request.SQL != nil:
		return previewError("adhoc_masking_blocked", "%s masks %s, which another query may read under any name; preview the model itself", l.name, someOf(masked))
	}
	return nil
}

func (l *look) excerpt(request PreviewRequest) (x *compiler.Excerpt, err error) {
	if request.SQL != nil {
		x = l.snapshot.ExcerptFrom(l.model(), request.SQL)
	} else if x, err = l.snapshot.Excerpt(l.model(), request.CTE); err != nil {
		return nil, previewError("cte_not_found", "%v", err)
	}
	if !x.IsQuery() {
		return nil, previewError("unsupported_model_kind", "%s is not a single SELECT", x.Model().Def.File.Path)
	}
	return x, nil
}

// read holds the connection, and so a DuckDB file, no longer than it must.
func (l *look) read(ctx context.Context, request PreviewRequest) (*Preview, error) {
	x, err := l.excerpt(request)
	if err != nil {
		return nil, err
	}
	conn, err := l.open(ctx)
	if err == nil {
		defer l.disconnect(conn)
		err = l.refresh(ctx, conn, x.Model())
	}
	if err != nil {
		return nil, errors.Join(ctx.Err(), previewError("connection_error", "%v", err))
	}
	if x, err = l.excerpt(request); err != nil {
		return nil, err
	}
	query, lineage, err := checked(ctx, x)
	if err != nil {
		return nil, err
	}
	masks := l.newMasker(ctx, l.snapshot)
	if request.Percent > 0 {
		thinner, ok := conn.(warehouse.Thinner)
		if !ok {
			return nil, previewError("invalid_arguments", "an adapter of type %s cannot take a percentage of the rows", l.adapter().Type)
		}
		query = thinner.Thin(query, request.Percent)
	}
	sample, err := conn.Sample(ctx, query, request.Limit)
	if err != nil {
		return nil, errors.Join(ctx.Err(), rejection(err, x, masks.reaches(x.Model())))
	}
	preview := &Preview{AdapterType: l.adapter().Type, SQL: l.redact(sample.SQL)}
	if preview.Columns, err = masks.columns(x.Model(), lineage, sample.Columns); err != nil {
		return nil, err
	}
	preview.Rows = maskedRows(sample.Rows, preview.Columns)
	return preview, nil
}

func checked(ctx context.Context, x *compiler.Excerpt) (query string, lineage *compiler.Lineage, err error) {
	faults, lineage, err := x.Check(ctx)
	switch {
	case err != nil:
		return "", nil, err
	case len(faults) > 0:
		return "", nil, &PreviewError{"compile_error", listDiagnostics(faults), faults[0].At, faults}
	}
	if query, err = x.SQL(); err != nil {
		return "", nil, previewError("compile_error", "%v", err)
	}
	return query, lineage, nil
}

// rejection passes on the warehouse's message, unless it may quote a classified value.
func rejection(err error, x *compiler.Excerpt, classified bool) *PreviewError {
	failure := previewError("query_error", "%v", err)
	if fault, ok := errors.AsType[*warehouse.LineError](err); ok {
		failure.At = x.Line(fault.Line)
	}
	if fault, ok := errors.AsType[*warehouse.DataError](err); ok && classified {
		failure.Message = withheld(fault)
	}
	if errors.Is(err, warehouse.ErrNotFound) {
		failure.Kind = "upstream_not_materialized"
		failure.Message += "\na preview reads tables that are built: load the sources and run the upstream models first"
	}
	return failure
}

func withheld(fault *warehouse.DataError) string {
	return fault.Kind + ": the rest of the warehouse's message is withheld, since it may quote a classified value"
}

// columns gives each column its mask, or refuses them all.
func (k *masker) columns(m *compiler.Model, lineage *compiler.Lineage, found []warehouse.Column) ([]PreviewColumn, error) {
	for _, name := range k.own(m) {
		if !slices.ContainsFunc(found, func(c warehouse.Column) bool { return strings.EqualFold(c.Name, name) }) {
			return nil, previewError("unmaskable_column",
				"%s is classified, and %s has no such column: it may be there under another name; correct [classification]", name, m.Name)
		}
	}
	columns := make([]PreviewColumn, len(found))
	for i, column := range found {
		hide := k.of(m, lineage, tracedName(lineage, found, i))
		if columns[i] = (PreviewColumn{column.Name, column.Type, string(hide)}); hide == untraced {
			// The message names no column, since a name may itself be a value.
			return nil, previewError("unmaskable_column",
				"the query reads classified columns, and where they go cannot be traced; select by name the columns to see, from models that compile and are built")
		}
	}
	return columns, nil
}

// tracedName returns what lineage calls the ith column. The warehouse may spell
// the name of an expression with no alias in another way.
func tracedName(lineage *compiler.Lineage, found []warehouse.Column, i int) string {
	isCopy := func(d compiler.Dependency) bool { return d.Transform == "direct" }
	if _, ok := lineage.Column(found[i].Name); ok || len(found) != len(lineage.Columns) || slices.ContainsFunc(lineage.Columns[i].From, isCopy) {
		return found[i].Name
	}
	return lineage.Columns[i].Name
}

// maskedRows leaves NULL as it is.
func maskedRows(rows [][]warehouse.Cell, columns []PreviewColumn) [][]json.RawMessage {
	shown := make([][]json.RawMessage, len(rows))
	for i, row := range rows {
		for j, cell := range row {
			if m := mask(columns[j].Mask); m != "" && cell.Text != nil {
				cell.JSON, _ = json.Marshal(m.apply(*cell.Text)) // every string has an encoding
			}
			shown[i] = append(shown[i], cell.JSON)
		}
	}
	return shown
}
