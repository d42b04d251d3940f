package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"rockygo/engine"
)

type testOutput struct {
	header
	Total       int               `json:"total"`
	Passed      int               `json:"passed"`
	Failed      int               `json:"failed"`
	Failures    []testFailure     `json:"failures"`
	Models      []modelTestJSON   `json:"model_results,omitempty"`
	Units       *unitSummary      `json:"unit_tests,omitempty"`
	Declarative *assertionSummary `json:"declarative,omitempty"`
}

type testFailure struct {
	Name  string `json:"name"`
	Error string `json:"error"`
}

type modelTestJSON struct {
	Model     string `json:"model"`
	Status    string `json:"status"`
	Error     string `json:"error,omitempty"`
	BlockedBy string `json:"blocked_by,omitempty"`
}

type unitSummary struct {
	Total   int        `json:"total"`
	Passed  int        `json:"passed"`
	Failed  int        `json:"failed"`
	Results []unitJSON `json:"results"`
}

type unitJSON struct {
	Model      string         `json:"model"`
	Test       string         `json:"test"`
	Passed     bool           `json:"passed"`
	Error      string         `json:"error,omitempty"`
	Mismatches []mismatchJSON `json:"mismatches"`
}

type mismatchJSON struct {
	RowIndex int     `json:"row_index"`
	Kind     string  `json:"kind"`
	Expected string  `json:"expected"`
	Actual   *string `json:"actual"`
}

type assertionSummary struct {
	Total   int             `json:"total"`
	Passed  int             `json:"passed"`
	Failed  int             `json:"failed"`
	Warned  int             `json:"warned"`
	Errored int             `json:"errored"`
	Results []assertionJSON `json:"results"`
}

type assertionJSON struct {
	Model       string      `json:"model"`
	Table       string      `json:"table"`
	Type        string      `json:"test_type"`
	Name        string      `json:"name,omitempty"`
	Column      string      `json:"column,omitempty"`
	Status      string      `json:"status"`
	Severity    string      `json:"severity"`
	Detail      string      `json:"detail,omitempty"`
	SQL         string      `json:"sql"`
	Span        *spanJSON   `json:"span"`
	FailingRows int64       `json:"failing_rows,omitempty"`
	Sample      *sampleJSON `json:"sample,omitempty"`
}

type sampleJSON struct {
	Columns []string            `json:"columns"`
	Rows    [][]json.RawMessage `json:"rows"`
}

// testJSON counts the models and the assertions at the top. Unit tests have counts of their own.
func testJSON(r *engine.TestResult, declarative bool) testOutput {
	out := testOutput{header: headerOf("test"), Units: unitsJSON(r.Units)}
	out.Failures = each(r.Faults, func(f engine.TestFault) testFailure { return testFailure{f.Name, f.Error} })
	tally := func(fails bool, name, cause string) {
		if fails {
			out.Failures = append(out.Failures, testFailure{name, cause})
		} else {
			out.Passed++
		}
	}
	for _, m := range r.Models {
		tally(m.Error != "", m.Name, m.Error)
		out.Models = append(out.Models, modelTestJSON{m.Name, map[bool]string{true: "pass", false: "fail"}[m.Error == ""], m.Error, m.BlockedBy})
	}
	for _, a := range r.Assertions {
		tally(a.Fails(), a.Model, fmt.Sprintf("%s: %s: %s", a.At, assertionName(a), a.Detail))
	}
	if declarative {
		out.Declarative = assertionsJSON(r.Assertions)
	}
	out.Failed, out.Total = len(out.Failures), len(out.Failures)+out.Passed
	return out
}

func unitsJSON(units []engine.UnitTest) *unitSummary {
	if units == nil {
		return nil
	}
	out := &unitSummary{Total: len(units)}
	for _, u := range units {
		mismatches := each(u.Mismatches, func(m engine.RowMismatch) mismatchJSON {
			one := mismatchJSON{RowIndex: m.Index, Kind: m.Kind(), Expected: rowText(u.Columns, m.Expected)}
			if m.Actual != nil {
				one.Actual = new(rowText(u.Columns, m.Actual))
			}
			return one
		})
		if out.Results = append(out.Results, unitJSON{u.Model, u.Name, u.Error == "", u.Error, mismatches}); u.Error == "" {
			out.Passed++
		}
	}
	out.Failed = out.Total - out.Passed
	return out
}

// rowText gives "id=7, name=NULL".
func rowText(columns []string, cells []*string) string {
	pairs := each(cells, diffCell)
	for i := range pairs {
		pairs[i] = columns[i] + "=" + pairs[i]
	}
	return strings.Join(pairs, ", ")
}

// diffCell quotes only the text that would otherwise look like some other.
func diffCell(cell *string) string {
	switch {
	case cell == nil:
		return "NULL"
	case *cell == "NULL", *cell == "", *cell != strings.TrimSpace(*cell), *cell != visible(*cell):
		return fmt.Sprintf("%q", *cell)
	}
	return *cell
}

func assertionsJSON(assertions []engine.AssertionTest) *assertionSummary {
	out := &assertionSummary{Total: len(assertions), Results: []assertionJSON{}}
	for _, a := range assertions {
		one := assertionJSON{a.Model, a.Table, a.Type, a.Name, a.Column, a.Status, a.Severity, a.Detail, a.SQL, spanOf(a.At), a.Failing, nil}
		if a.Rows != nil {
			one.Sample = &sampleJSON{sampleHeading(a), a.Rows}
		}
		switch out.Results = append(out.Results, one); {
		case a.Status == "pass":
			out.Passed++
		case a.Status == "error":
			out.Errored++
		case a.Fails():
			out.Failed++
		default:
			out.Warned++
		}
	}
	return out
}

func sampleHeading(a engine.AssertionTest) []string {
	return each(a.Columns, func(c engine.PreviewColumn) string { return c.Name })
}
