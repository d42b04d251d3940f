package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rockygo/compiler"
	"rockygo/engine/internal/fixture"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

// UnitTest is the outcome of one [[test]]. Its Error is "" if it passed.
type UnitTest struct {
	Model, Name, Error string
	// Columns are those that were compared, and Mismatches the first few rows that differ in them.
	Columns    []string
	Mismatches []RowMismatch
}

// RowMismatch is a row that is missing, extra or different.
type RowMismatch = fixture.Mismatch

const (
	mostUnitRows   = 100_000
	mostMismatches = 50
)

// unit is one [[test]] being run.
type unit struct {
	*rehearsal
	project.UnitTest
	model *compiler.Model
	index int
	// inputs says where each table is that the test reads, and used which table each fixture stands for.
	inputs map[compiler.Read]warehouse.Name
	used   map[int]compiler.Read
}

func (r *rehearsal) runUnits(ctx context.Context, m *compiler.Model) {
	for i, test := range extras(m.Def).UnitTests {
		u := &unit{r, test, m, i, map[compiler.Read]warehouse.Name{}, map[int]compiler.Read{}}
		outcome := UnitTest{Model: m.Name, Name: test.Name}
		diff, err := u.run(ctx)
		if err == nil && diff.Mismatches != nil {
			err = fmt.Errorf("%s: %s", u.where("name"), summaryOf(diff.Mismatches))
			outcome.Columns, outcome.Mismatches = diff.Columns, diff.Mismatches[:min(len(diff.Mismatches), mostMismatches)]
		}
		if err != nil {
			outcome.Error = r.redact(err.Error())
		}
		for _, mismatch := range outcome.Mismatches {
			r.redactCells(slices.Concat(mismatch.Expected, mismatch.Actual))
		}
		r.result.Units = append(r.result.Units, outcome)
	}
}

func (e *Engine) redactCells(cells []*string) {
	for _, cell := range cells {
		if cell != nil {
			*cell = e.redact(*cell)
		}
	}
}

func summaryOf(mismatches []RowMismatch) string {
	counts := map[string]int{}
	for _, m := range mismatches {
		counts[m.Kind()]++
	}
	var parts []string
	for _, kind := range [][2]string{{"value_diff", "different"}, {"missing", "missing"}, {"extra", "extra"}} {
		if counts[kind[0]] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[kind[0]], kind[1]))
		}
	}
	return "the rows are not those expected: " + strings.Join(parts, ", ")
}

func (u *unit) where(keys ...string) text.Location {
	return u.model.Def.Where(append([]string{"test", strconv.Itoa(u.index)}, keys...)...)
}

// locate places an error in a block of rows.
func (u *unit) locate(err error, block ...string) error {
	if fault, ok := errors.AsType[*fixture.Fault](err); ok {
		block = append(block, "rows", strconv.Itoa(fault.Row), fault.Key)
	}
	return fmt.Errorf("%s: %w", u.where(block...), err)
}

func (u *unit) run(ctx context.Context) (*fixture.Diff, error) {
	if slices.ContainsFunc(extras(u.model.Def).UnitTests[:u.index], func(earlier project.UnitTest) bool { return earlier.Name == u.Name }) {
		return nil, fmt.Errorf("%s: %s has a test of this name already", u.where("name"), u.model.Name)
	}
	if err := u.provide(ctx, u.model); err != nil {
		return nil, err
	}
	for i, given := range u.Given {
		if _, used := u.used[i]; !used {
			u.warn("%s: %s does not read %s, so these rows are not used", u.where("given", strconv.Itoa(i), "ref"), u.model.Name, given.Ref)
		}
	}
	own, query := u.queryOf(u.model, u.inputs)
	output, err := u.db.Sample(ctx, query, mostUnitRows+1)
	switch {
	case err != nil:
		return nil, placed(u.model, own, query, err)
	case len(output.Rows) > mostUnitRows:
		return nil, fmt.Errorf("%s: the query gives over %d rows, which is the limit of a unit test", u.where("name"), mostUnitRows)
	}
	diff, err := fixture.Compare(ctx, u.db, u.model.Name, u.Expect, output)
	if err != nil {
		return nil, u.locate(err, "expect")
	}
	return diff, nil
}

// provide makes a table for each input of a model.
func (u *unit) provide(ctx context.Context, reader *compiler.Model) error {
	if u.errs[reader.Name] != nil {
		return fmt.Errorf("%s does not compile", reader.Name)
	}
	for _, read := range u.Snapshot.Reads(reader) {
		if _, provided := u.inputs[read]; provided {
			continue
		}
		i, err := u.fixtureFor(read)
		switch {
		case err != nil:
		case i >= 0:
			err = u.give(ctx, reader, read, i)
		case read.Model != nil && isEphemeral(read.Model):
			err = u.evaluate(ctx, read)
		case read.Model == nil && readsItself(reader, read.Table):
			u.inputs[read], _, err = fixture.Given{Table: read.String(), Columns: u.columnsOf(ctx, reader, read)}.Store(ctx, u.db)
		default:
			err = fmt.Errorf("%s: %s reads %s, and the test gives it no rows; add a [[test.given]] with ref = %q", u.where("name"), reader.Name, read, read.String())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// evaluate builds an ephemeral model from the test's fixtures.
func (u *unit) evaluate(ctx context.Context, read compiler.Read) (err error) {
	if u.inputs[read], err = u.db.ReservePrivate(ctx, read.Model.Name); err != nil {
		return err
	}
	if err := u.provide(ctx, read.Model); err != nil {
		return err
	}
	return u.store(ctx, read.Model, u.inputs[read], u.inputs)
}

func (u *unit) give(ctx context.Context, reader *compiler.Model, read compiler.Read, i int) error {
	block := []string{"given", strconv.Itoa(i)}
	at, doubts, err := fixture.Given{Table: read.String(), Columns: u.columnsOf(ctx, reader, read), Rows: u.Given[i].Rows}.Store(ctx, u.db)
	if err != nil {
		return u.locate(err, block...)
	}
	for _, doubt := range doubts {
		u.warn("%v", u.locate(doubt, block...))
	}
	u.inputs[read], u.used[i] = at, read
	return nil
}

// columnsOf goes by the sandbox's table, and by the compiler if there is none.
func (u *unit) columnsOf(ctx context.Context, reader *compiler.Model, read compiler.Read) []warehouse.Column {
	if at, placed := u.places[read]; placed {
		if columns, err := u.db.Columns(ctx, "SELECT * FROM "+u.db.Spell.Relation(at)); err == nil {
			return columns
		}
	}
	return u.inferred(ctx, reader, read)
}

// fixtureFor returns which fixture names a table most exactly, or -1.
func (u *unit) fixtureFor(read compiler.Read) (found int, _ error) {
	found, best := -1, 0
	for i, given := range u.Given {
		switch closeness := closenessOf(given.Ref, read); {
		case closeness > best:
			found, best = i, closeness
		case closeness == best && best > 0:
			return 0, fmt.Errorf("%s: the test gives rows for %s already", u.where("given", strconv.Itoa(i), "ref"), read)
		}
	}
	if other, taken := u.used[found]; taken && (other.Model != read.Model || !equalNames(other.Table.Schema, read.Table.Schema)) {
		return 0, fmt.Errorf("%s: `%s` may mean %s or %s; give each its own rows, under its full name",
			u.where("given", strconv.Itoa(found), "ref"), u.Given[found].Ref, other, read)
	}
	return found, nil
}

// closenessOf says how exactly a ref names a table. It is 0 if it does not.
func closenessOf(ref string, read compiler.Read) int {
	if read.Model != nil && equalNames(ref, read.Model.Name) {
		return 4
	}
	written, own := strings.Split(ref, "."), []string{read.Table.Catalog, read.Table.Schema, read.Table.Table}
	if len(written) == len(own) && own[0] == "" {
		own[0] = written[0]
	}
	if len(written) > len(own) || !slices.EqualFunc(written, own[len(own)-len(written):], equalNames) {
		return 0
	}
	return len(written)
}
