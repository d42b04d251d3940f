package cli

import (
	"fmt"
	"maps"
	"strings"

	"rockygo/engine"
	"rockygo/internal/project"
)

// tablesOutput is the part of a run's JSON that models do not fill.
type tablesOutput struct {
	TablesChecked    int                      `json:"tables_checked,omitempty"`
	ResumedFrom      string                   `json:"resumed_from,omitempty"`
	Aborted          string                   `json:"aborted,omitempty"`
	Excluded         []engine.ExcludedTable   `json:"excluded_tables"`
	Anomalies        []engine.Anomaly         `json:"anomalies"`
	OverrideWarnings []engine.OverrideWarning `json:"override_warnings,omitempty"`
	CheckResults     []tableChecks            `json:"check_results"`
	Quarantine       []quarantineJSON         `json:"quarantine,omitempty"`
	Breaches         []engine.BudgetBreach    `json:"budget_breaches,omitempty"`
	Drift            struct {
		TablesChecked int                  `json:"tables_checked"`
		TablesDrifted int                  `json:"tables_drifted"`
		ActionsTaken  []engine.DriftAction `json:"actions_taken"`
	} `json:"drift"`
}

type tableChecks struct {
	AssetKey []string         `json:"asset_key"`
	Checks   []map[string]any `json:"checks"`
}

type quarantineJSON struct {
	AssetKey        []string `json:"asset_key"`
	Mode            string   `json:"mode"`
	OK              bool     `json:"ok"`
	ValidTable      string   `json:"valid_table,omitempty"`
	QuarantineTable string   `json:"quarantine_table,omitempty"`
	ValidRows       *int64   `json:"valid_rows,omitempty"`
	QuarantinedRows *int64   `json:"quarantined_rows,omitempty"`
	Error           string   `json:"error,omitempty"`
}

type attemptJSON struct {
	Attempt    int    `json:"attempt"`
	Outcome    string `json:"outcome"`
	DurationMS int64  `json:"duration_ms"`
	Error      string `json:"error,omitempty"`
}

func (out *runOutput) addTables(r *engine.Result) {
	out.ResumedFrom, out.Aborted, out.OverrideWarnings = r.ResumedFrom, r.Aborted, r.OverrideWarnings
	out.Excluded, out.Anomalies = append([]engine.ExcludedTable{}, r.Excluded...), append([]engine.Anomaly{}, r.Anomalies...)
	out.CheckResults, out.Drift.ActionsTaken = []tableChecks{}, []engine.DriftAction{}
	out.Breaches = r.Breaches
	for _, fault := range r.Faults {
		out.Errors = append(out.Errors, modelError{"", []string{r.Pipeline}, fault, "unknown"})
	}
	if r.Adaptive {
		out.Execution.Adaptive, out.Execution.FinalConcurrency, out.Execution.RateLimits = true, &r.FinalParallel, &r.RateLimits
	}
	for _, t := range r.Tables {
		switch t.Outcome {
		case engine.Built:
			out.Materializations = append(out.Materializations, copyOf(t))
		case engine.Checked:
			out.TablesChecked, out.TablesSkipped, out.Execution.TablesProcessed = out.TablesChecked+1, out.TablesSkipped-1, out.Execution.TablesProcessed+1
		case engine.Failed:
			out.Errors = append(out.Errors, modelError{t.Name, t.AssetKey, t.Failure.Message, t.Failure.Kind})
		}
		if t.Compared {
			out.Drift.TablesChecked++
		}
		if t.Drift != nil {
			out.Drift.TablesDrifted, out.Drift.ActionsTaken = out.Drift.TablesDrifted+1, append(out.Drift.ActionsTaken, t.Drift...)
		}
		if t.Checks != nil {
			out.CheckResults = append(out.CheckResults, tableChecks{t.AssetKey, each(t.Checks, checkJSON)})
		}
		if t.Quarantine != nil {
			out.Quarantine = append(out.Quarantine, quarantineOf(t))
		}
	}
}

func copyOf(t engine.TableResult) materialization {
	entry := materializationOf(t.ModelResult)
	entry.AssetKey, entry.Metadata.Untimed = t.AssetKey, t.Untimed
	entry.Metadata.Behind, entry.Metadata.Edited, entry.Metadata.Ambiguous = t.Behind, t.Edited, t.Ambiguous
	entry.Attempts = attemptsOf(t.Attempts)
	return entry
}

func checkJSON(c engine.CheckResult) map[string]any {
	fields := map[string]any{"name": c.Name, "passed": c.Passed, "severity": c.Severity}
	if maps.Copy(fields, c.Figures); c.Err != nil {
		fields["error"] = c.Err.Error()
	}
	return fields
}

func quarantineOf(t engine.TableResult) quarantineJSON {
	q := t.Quarantine
	out := quarantineJSON{AssetKey: t.AssetKey, Mode: q.Mode, OK: q.Err == nil, ValidRows: q.ValidRows, QuarantinedRows: q.BadRows}
	if q.Valid != nil {
		out.ValidTable = q.Valid.String()
	}
	if q.Bad != nil {
		out.QuarantineTable = q.Bad.String()
	}
	if q.Err != nil {
		out.Error = q.Err.Error()
	}
	return out
}

// maxTablesListed is how many tables a summary lists before it keeps to those that need a look.
const maxTablesListed = 30

func (g *globals) printTables(r *engine.Result) {
	var rows [][]string
	var failures []engine.Failure
	var notes []string
	for _, t := range r.Tables {
		if len(r.Tables) <= maxTablesListed || t.Outcome == engine.Failed {
			rows = append(rows, tableRow(t))
		}
		if t.Failure != nil {
			failures = append(failures, *t.Failure)
		}
		notes = append(notes, tableNotes(t)...)
	}
	for _, anomaly := range r.Anomalies {
		notes = append(notes, anomaly.Table+": "+anomaly.Reason)
	}
	if rows != nil {
		printTable(g.Stdout, []string{"table", "rows", "time", "result"}, rows)
		fmt.Fprintln(g.Stdout)
	}
	for _, note := range notes {
		fmt.Fprintln(g.Stdout, visible(note))
	}
	if notes != nil {
		fmt.Fprintln(g.Stdout)
	}
	g.printFailures(g.Stderr, failures)
}

func tableRow(t engine.TableResult) []string {
	row := modelRow(t.ModelResult)[1:]
	if row[0] = visible(row[0]); t.Outcome == engine.Built {
		row[3] = "copied (" + t.Strategy + ")"
	} else if t.Outcome == engine.Checked {
		row[2], row[3] = "", checksVerdict(t) // tables are checked together
	}
	return row
}

// checksVerdict gives "2 of 3 checks passed".
func checksVerdict(tables ...engine.TableResult) string {
	all, failed := 0, 0
	for _, t := range tables {
		all, failed = all+len(t.Checks), failed+failedChecks(t)
	}
	switch {
	case all == 0:
		return "no check ran"
	case failed == 0:
		return counted(all, "check") + " passed"
	}
	return fmt.Sprintf("%d of %s passed", all-failed, counted(all, "check"))
}

func failedChecks(t engine.TableResult) (n int) {
	for _, c := range t.Checks {
		if !c.Passed {
			n++
		}
	}
	return n
}

func tableNotes(t engine.TableResult) (notes []string) {
	for _, drift := range t.Drift {
		notes = append(notes, fmt.Sprintf("%s: %s: %s", t.Target, drift.Action, drift.Reason))
	}
	for _, c := range t.Checks {
		if c.Err != nil {
			c.Summary, _, _ = strings.Cut(c.Err.Error(), "\n")
		}
		if !c.Passed {
			notes = append(notes, fmt.Sprintf("%s: check %s failed (%s): %s", t.Target, c.Name, c.Severity, c.Summary))
		}
	}
	if q := t.Quarantine; q != nil && q.BadRows != nil && *q.BadRows > 0 {
		notes = append(notes, fmt.Sprintf("%s: quarantine (%s) found %s", t.Target, q.Mode, counted(*q.BadRows, "bad row")))
	}
	return notes
}

// qualitySummary gives "Checked 3 tables in 1.2s: 5 of 6 checks passed."
func qualitySummary(r *engine.Result) string {
	summary := fmt.Sprintf("Checked %s in %s: %s", counted(r.CountTables(engine.Checked), "table"), brief(r.Duration), checksVerdict(r.Tables...))
	if others := shortfalls(func(outcome engine.Outcome) int { return r.CountTables(outcome) }); others != nil {
		summary += "; of the tables, " + strings.Join(others, ", ")
	}
	return summary + "."
}

// faultLines says what has failed the run as a whole.
func faultLines(r *engine.Result) (lines []string) {
	for _, fault := range r.Faults {
		lines = append(lines, each(strings.Split("The run failed: "+fault, "\n"), visible)...)
	}
	return lines
}

// tablesSummary gives "Copied 7 of 10 tables (120 rows) in 1.2s: 1 failed, 2 given up, 1 check failed."
func tablesSummary(r *engine.Result) string {
	var rows int64
	failed := 0
	for _, t := range r.Tables {
		if t.Rows != nil {
			rows += *t.Rows
		}
		failed += failedChecks(t)
	}
	verb, noun := "Copied", "table"
	if r.PipelineType == project.LoadPipeline {
		verb, noun = "Loaded", "file"
	}
	share := counted(len(r.Tables), noun)
	if copied := r.CountTables(engine.Built); copied < len(r.Tables) {
		share = fmt.Sprintf("%d of %s", copied, share)
	}
	others := shortfalls(func(outcome engine.Outcome) int { return r.CountTables(outcome) })
	if failed > 0 {
		others = append(others, counted(failed, "check")+" failed")
	}
	summary := fmt.Sprintf("%s %s (%s) in %s", verb, share, counted(rows, "row"), brief(r.Duration))
	if others != nil {
		summary += ": " + strings.Join(others, ", ")
	}
	return summary + "."
}
