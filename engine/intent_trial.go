package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rockygo/engine/internal/warehouse"
	"rockygo/internal/change"
	"rockygo/internal/project"
)

// Each side is built several times, to catch SQL whose result varies for no reason that its text shows.
const (
	baseBuilds = 6
	headBuilds = 2
)

var errUnstable = errors.New("two builds of the same SQL differ")

// intentTrial builds both versions of models, over one read-only connection to each warehouse.
type intentTrial struct {
	*Engine
	conns map[*project.Adapter]opened
}

type opened struct {
	conn warehouse.Conn
	err  error
}

func (r *intentTrial) close() {
	for _, o := range r.conns {
		if o.err == nil {
			r.disconnect(o.conn)
		}
	}
}

func (r *intentTrial) run(ctx context.Context, m *change.Model, v *IntentVerdict) {
	adapter := r.builtOn(m.Head.Def, m.Head.Graph.Adapter)
	o, known := r.conns[adapter]
	if !known {
		o.conn, o.err = r.openToRead(ctx, adapter)
		r.conns[adapter] = o
	}
	err := o.err
	if err == nil {
		err = o.conn.(warehouse.Stager).Stage(ctx, func(stage warehouse.Stage) error { return compareBuilds(stage, m, v) })
	}
	masked := func(side *change.Version) bool { return r.newMasker(ctx, side.Graph.Snapshot).reaches(side.Model) }
	switch inData, ok := errors.AsType[*warehouse.DataError](err); {
	case errors.Is(err, errUnstable):
		v.decide(Unverified, "nondeterministic", err.Error())
	case ok && (masked(m.Head) || masked(m.Base)):
		v.decide(Unverified, "build_failed", inData.Kind+"; the message is left out, since it may quote a masked value")
	case err != nil:
		v.decide(Unverified, "build_failed", err.Error())
	}
}

// staged is the result of one side's query.
type staged struct {
	columns []BuiltColumn
	rows    int64
}

// buildSteadily builds one side, and again to see that it gives the same.
func buildSteadily(stage warehouse.Stage, name string, side *change.Version, builds int) (first staged, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
	}()
	query, err := side.Graph.Snapshot.Query(side.Model)
	if err != nil {
		return first, err
	}
	columns, rows, err := stage.Build(name, query)
	if err != nil {
		return first, err
	}
	for range builds - 1 {
		again, count, err := stage.Build("again", query)
		if err != nil {
			return first, err
		} else if count != rows || !slices.Equal(again, columns) {
			return first, errUnstable
		}
		if surplus, err := stage.Surplus(name, "again", len(columns)); err != nil {
			return first, err
		} else if surplus > 0 {
			return first, errUnstable
		}
	}
	for _, column := range columns {
		first.columns = append(first.columns, BuiltColumn{column.Name, column.Type})
	}
	first.rows = rows
	return first, nil
}

func compareBuilds(stage warehouse.Stage, m *change.Model, v *IntentVerdict) error {
	base, err := buildSteadily(stage, "base", m.Base, baseBuilds)
	if err != nil {
		return err
	}
	head, err := buildSteadily(stage, "head", m.Head, headBuilds)
	if err != nil {
		return err
	}
	if v.RowsBase, v.RowsHead = &base.rows, &head.rows; !slices.Equal(base.columns, head.columns) {
		v.SchemaBase, v.SchemaHead = base.columns, head.columns
		v.decide(Mismatch, "schema_differs", "")
		return nil
	}
	lost, err := stage.Surplus("base", "head", len(base.columns))
	if err != nil {
		return err
	}
	gained := head.rows - (base.rows - lost)
	if v.OnlyInBase, v.OnlyInHead = &lost, &gained; lost+gained > 0 {
		v.decide(Mismatch, "rows_differ", "")
		return nil
	}
	var notes []string
	if base.rows == 0 {
		notes = append(notes, "both outputs are empty, so the current data did not exercise the model")
	}
	if m.Settings != nil {
		notes = append(notes, "its "+strings.Join(m.Settings, " and ")+" also changed, which is not checked")
	}
	v.decide(Match, "", strings.Join(notes, "; "))
	return nil
}
