package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"rockygo/compiler"
	"rockygo/engine/internal/checks"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// AssertionTest is the outcome of one [[tests]] or [[use_test]] entry.
type AssertionTest struct {
	Model, Table       string
	Type, Name, Column string
	Severity           string        // error or warning
	Status             string        // pass, fail or error
	At                 text.Location // of the entry
	SQL, Detail        string
	// Failing counts the rows that break it. Columns and Rows show the first few, with classified values masked.
	Failing int64
	Columns []PreviewColumn
	Rows    [][]json.RawMessage
}

// Fails reports whether the assertion fails the command. One that could not be measured always does.
func (a AssertionTest) Fails() bool {
	return a.Status == "error" || a.Status == "fail" && a.Severity == "error"
}

const sampleSize = 5

func (s *suite) assert(ctx context.Context) error {
	if loads, err := s.diagnose(ctx); !loads || err != nil {
		return err
	}
	if s.Adapter == nil {
		return errors.New("no pipeline says which adapter holds the models; name one with --pipeline")
	}
	readers := s.newReaders()
	defer readers.close()
	for _, m := range s.inOrder(s.wanted) {
		if test := s.compileTest(m); test.Error != "" {
			s.result.Models = append(s.result.Models, test)
		}
		if extras(m.Def).Tests == nil || isEphemeral(m) {
			continue
		}
		from, err := readers.on(ctx, s.builtOn(m.Def, s.Adapter))
		if err != nil {
			return err
		}
		s.assertOn(ctx, from, m)
	}
	return nil
}

// audit is the assertions of one model.
type audit struct {
	*look
	checker *checks.Checker
	table   *checks.Table
	// absent says why the table cannot be queried.
	absent error
}

func (s *suite) assertOn(ctx context.Context, from reader, m *compiler.Model) {
	a := audit{
		look:    &look{Engine: s.Engine, workspace: s.Workspace, snapshot: s.Snapshot, name: m.Name},
		checker: &checks.Checker{Spell: from.Speller, Conn: from.Conn, Now: time.Now()},
		table:   &checks.Table{Target: warehouse.Name(m.Def.Target)},
	}
	described, err := from.Describe(ctx, []warehouse.Name{a.table.Target})
	if a.absent = err; err == nil {
		a.table.TargetColumns, a.absent = described[0].Columns, described[0].Err
	}
	if errors.Is(a.absent, warehouse.ErrNotFound) {
		a.absent = fmt.Errorf("%w; build it with rocky run", a.absent)
	}
	for i, test := range extras(m.Def).Tests {
		outcome := AssertionTest{
			Model: m.Name, Table: m.Def.Target.String(), Type: test.Type, Name: test.Name, Column: test.Column,
			Severity: test.Severity, Status: "pass", At: placeOfAssertion(m.Def, i),
		}
		if err := a.judge(ctx, test, &outcome); err != nil {
			outcome.Status, outcome.Detail = "error", a.discreet(ctx, err)
		}
		outcome.SQL, outcome.Detail = s.redact(outcome.SQL), s.redact(outcome.Detail)
		s.result.Assertions = append(s.result.Assertions, outcome)
	}
}

// placeOfAssertion finds the ith test, where the uses of named tests follow the inline ones.
func placeOfAssertion(def *project.Model, i int) text.Location {
	inline := 0
	for def.Sets("tests", strconv.Itoa(inline)) {
		inline++
	}
	if i < inline {
		return def.Where("tests", strconv.Itoa(i), "type")
	}
	return def.Where("use_test", strconv.Itoa(i-inline), "name")
}

// discreet gives an error's message, unless it may quote a classified value.
func (a *audit) discreet(ctx context.Context, err error) string {
	if fault, ok := errors.AsType[*warehouse.DataError](err); ok && a.newMasker(ctx, a.snapshot).reaches(a.model()) {
		return withheld(fault)
	}
	return err.Error()
}

func (a *audit) judge(ctx context.Context, test project.Assertion, outcome *AssertionTest) error {
	for _, part := range [][2]string{{"filter", test.Filter}, {"expression", test.Expression}, {"key_expr", test.KeyExpr}} {
		if part[1] == "" {
			continue
		}
		if err := a.snapshot.CheckRowExpression(part[1]); err != nil {
			return fmt.Errorf("`%s` %w", part[0], err)
		}
	}
	if parent := a.snapshot.Model(test.ToTable); parent != nil {
		test.ToTable = parent.Def.Target.String()
	}
	if a.absent != nil {
		return a.absent
	}
	found, err := a.checker.Assert(ctx, a.table, test)
	if outcome.SQL = found.SQL; err != nil || found.Failing == 0 {
		return err
	}
	outcome.Status = "fail"
	if query := a.checker.Measure(a.table, test); query != "" {
		return a.tellMeasure(ctx, query, test, outcome)
	}
	outcome.Failing, outcome.Detail = found.Failing, "failing rows: "+strconv.FormatInt(found.Failing, 10)
	if err := a.sample(ctx, test, outcome); err != nil {
		outcome.Detail += "; none is shown: " + a.discreet(ctx, err)
	}
	return nil
}

// tellMeasure says what value a table has, where another was required.
func (a *audit) tellMeasure(ctx context.Context, query string, test project.Assertion, outcome *AssertionTest) error {
	measured, err := a.checker.Conn.Sample(ctx, query, 1)
	if err != nil {
		return err
	}
	value := "NULL"
	if printed := measured.Rows[0][0].Text; printed != nil {
		value = *printed
	}
	if test.Type == "row_count_range" {
		outcome.Detail = fmt.Sprintf("the row count is %s, and must be %s", value, describeRange(test.MinRows, test.MaxRows))
		return nil
	}
	if masks, lineage, err := a.masks(ctx); test.Op != "count" && (err != nil || masks.of(a.model(), lineage, test.Column) != "") {
		value = redacted.apply(value)
	}
	if test.Column == "" {
		test.Column = "*"
	}
	outcome.Detail = fmt.Sprintf("%s(%s) is %s, and must be %s %s", test.Op, test.Column, value, test.Cmp, test.Value)
	return nil
}

func describeRange(least, most *int64) string {
	switch {
	case most == nil:
		return fmt.Sprintf("at least %d", *least)
	case least == nil:
		return fmt.Sprintf("at most %d", *most)
	}
	return fmt.Sprintf("from %d to %d", *least, *most)
}

// masks traces the model's columns through its sources as they are now. The lineage is nil if nothing is masked.
func (a *audit) masks(ctx context.Context) (*masker, *compiler.Lineage, error) {
	if masks := a.newMasker(ctx, a.snapshot); !masks.reaches(a.model()) {
		return masks, nil, nil
	}
	if err := a.refresh(ctx, a.checker.Conn, a.model()); err != nil {
		return nil, nil, err
	}
	lineage, err := a.snapshot.Lineage(ctx, a.model())
	return a.newMasker(ctx, a.snapshot), lineage, err
}

// sample adds some of the rows that break an assertion.
func (a *audit) sample(ctx context.Context, test project.Assertion, outcome *AssertionTest) error {
	columns, err := a.shownColumns(ctx)
	if err != nil {
		return err
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	query, err := a.checker.Offenders(a.table, test, names)
	if err != nil {
		return err
	}
	rows, err := a.checker.Conn.Sample(ctx, query, sampleSize)
	if err == nil {
		outcome.Columns, outcome.Rows = columns, maskedRows(rows.Rows, columns)
	}
	return err
}

// shownColumns gives the table's columns their masks. Where anything is masked, it leaves
// out those that cannot be traced because the query does not output them, as a snapshot's own.
func (a *audit) shownColumns(ctx context.Context) (columns []PreviewColumn, _ error) {
	masks, lineage, err := a.masks(ctx)
	if err != nil {
		return nil, err
	}
	if lineage != nil {
		return masks.columns(a.model(), lineage, slices.DeleteFunc(slices.Clone(a.table.TargetColumns), func(c warehouse.Column) bool {
			_, traced := lineage.Column(c.Name)
			return !traced
		}))
	}
	for _, column := range a.table.TargetColumns {
		columns = append(columns, PreviewColumn{Name: column.Name, Type: column.Type})
	}
	return columns, nil
}
