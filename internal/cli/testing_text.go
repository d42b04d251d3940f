package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rockygo/compiler"
	"rockygo/engine"
)

// printTests shows what went wrong, and then the counts. Only ci shows warnings of the compiler.
func (g *globals) printTests(r *engine.TestResult, mode engine.TestMode) {
	g.printDiagnostics(g.Stdout, slices.DeleteFunc(slices.Clone(r.Diagnostics), func(d compiler.Diagnostic) bool {
		return d.Severity != compiler.Error && mode != engine.BuildOnly
	}))
	for _, fault := range slices.Concat(r.Faults, each(r.Models, func(m engine.ModelTest) engine.TestFault { return m.TestFault })) {
		if fault.Error != "" && !fault.Diagnosed {
			g.printFinding(red, "FAIL", fault.Name, fault.Error, nil, nil)
		}
	}
	for _, u := range r.Units {
		if u.Error != "" {
			g.printFinding(red, "FAIL", u.Model+": "+u.Name, u.Error, append([]string{"", "row"}, u.Columns...), diffRows(u.Mismatches))
		}
	}
	for _, a := range r.Assertions {
		colour, label := red, strings.ToUpper(a.Status)
		if !a.Fails() {
			colour, label = yellow, "WARN"
		}
		if a.Status != "pass" {
			rows := each(a.Rows, func(row []json.RawMessage) []string { return each(row, cellText) })
			g.printFinding(colour, label, a.Model+": "+assertionName(a), fmt.Sprintf("%s: %s", a.At, a.Detail), sampleHeading(a), rows)
		}
	}
	verdict := g.palette(g.Stdout).paint(green, "Passed")
	if !r.Passed() {
		verdict = g.palette(g.Stdout).paint(red, "Failed")
	}
	fmt.Fprintf(g.Stdout, "%s in %s: %s\n", verdict, brief(r.Duration), strings.Join(testCounts(r, mode), ", "))
}

func (g *globals) printFinding(colour tint, label, name, message string, heading []string, rows [][]string) {
	colours := g.palette(g.Stdout)
	fmt.Fprintf(g.Stdout, "%s %s\n%s\n\n", colours.paint(colour, label), colours.paint(bold, visible(name)), indentedLines(message))
	if len(rows) == 0 {
		return
	}
	var table strings.Builder
	printTable(&table, each(heading, visible), rows)
	for line := range strings.SplitSeq(strings.TrimSuffix(table.String(), "\n"), "\n") {
		if side, _, _ := strings.Cut(line, " "); heading[0] == "" && sideTints[side] != "" {
			line = colours.paint(sideTints[side], line)
		}
		fmt.Fprintln(g.Stdout, " ", line)
	}
	fmt.Fprintln(g.Stdout)
}

var sideTints = map[string]tint{"expected": green, "actual": red}

func diffRows(mismatches []engine.RowMismatch) (rows [][]string) {
	for _, m := range mismatches {
		add := func(side string, cells []*string) {
			if cells != nil {
				rows = append(rows, append([]string{side, strconv.Itoa(m.Index + 1)}, each(cells, diffCell)...))
			}
		}
		add("expected", m.Expected)
		add("actual", m.Actual)
	}
	return rows
}

func testCounts(r *engine.TestResult, mode engine.TestMode) (counts []string) {
	out := testJSON(r, mode == engine.Declarative)
	if a := out.Declarative; a != nil {
		counts = append(counts, fmt.Sprintf("%d of %s held", a.Passed, counted(a.Total, "assertion")))
		if a.Warned > 0 {
			counts = append(counts, counted(a.Warned, "warning"))
		}
	} else {
		counts = append(counts, fmt.Sprintf("%d of %s built", out.Passed, counted(r.Compiled, "model")))
	}
	if u := out.Units; u != nil {
		counts = append(counts, fmt.Sprintf("%d of %s passed", u.Passed, counted(u.Total, "unit test")))
	}
	if n := r.Count(compiler.Error); n > 0 {
		counts = append(counts, counted(n, "compile error"))
	}
	if n := r.Count(compiler.Warning); n > 0 && mode == engine.BuildOnly {
		counts = append(counts, counted(n, "warning"))
	}
	return counts
}
