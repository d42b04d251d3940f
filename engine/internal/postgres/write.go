package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"rockygo/engine/internal/warehouse"
)

// write is one transaction under way.
type write struct {
	*conn
	tx pgx.Tx
	// displaced is what has been taken off the relations that it replaces, to be put back at its end.
	displaced []*relation
}

func (c *conn) Write(ctx context.Context, statements ...string) (rows *int64, err error) {
	err = c.inTransaction(ctx, func(w *write) error {
		for _, statement := range statements {
			count, err := w.run(ctx, statement)
			if err != nil {
				return &warehouse.StatementError{Statement: statement, Cause: err}
			}
			rows = cmp.Or(count, rows)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

func (c *conn) inTransaction(ctx context.Context, work func(*write) error) error {
	tx, err := c.pool.Begin(ctx)
	if err != nil {
		return c.explain(ctx, err, "")
	}
	settled := context.WithoutCancel(ctx)
	defer tx.Rollback(settled) //nolint:errcheck // a no-op after Commit, and work's error says more
	w := &write{conn: c, tx: tx}
	if err := work(w); err != nil {
		return err
	}
	if err := w.putBack(ctx); err != nil {
		return err
	}
	// Once asked for, a commit is waited for, so that its outcome is known.
	limited, cancel := warehouse.Limited(settled, c.timeout)
	defer cancel()
	err = tx.Commit(limited)
	if refusal, answered := errors.AsType[*pgconn.PgError](err); err != nil && (!answered || refusal.SeverityUnlocalized != "ERROR") {
		return warehouse.UnknownOutcome(err)
	}
	return c.explain(settled, err, "")
}

// run sends one of the statements that the speller makes, and returns how many rows it wrote, if it writes any.
func (w *write) run(ctx context.Context, statement string) (*int64, error) {
	if err := w.clearWayFor(ctx, statement); err != nil {
		return nil, err
	}
	tag, err := w.exec(ctx, statement)
	if verb, _, counts := strings.Cut(tag.String(), " "); err != nil || !counts || !slices.Contains([]string{"SELECT", "INSERT", "MERGE", "UPDATE", "DELETE"}, verb) {
		return nil, err
	}
	return new(tag.RowsAffected()), nil
}

// exec uses the extended protocol, in which a model's text cannot hold a second statement.
func (w *write) exec(ctx context.Context, statement string) (pgconn.CommandTag, error) {
	ctx, cancel := warehouse.Limited(ctx, w.timeout)
	defer cancel()
	tag, err := w.tx.Conn().PgConn().ExecParams(ctx, statement, nil, nil, nil, nil).Close()
	return tag, w.explain(ctx, err, statement)
}

// explain sorts the failure of a statement that has had no effect.
func (c *conn) explain(ctx context.Context, err error, statement string) error {
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case connecting:
		return warehouse.Marked(c.explainConnect(ctx, err), warehouse.ErrTransient)
	case !answered:
		return warehouse.Marked(fmt.Errorf("the connection to Postgres was lost: %w", err), warehouse.ErrTransient)
	}
	err = sorted(refusal)
	if refusal.Position > 0 && statement != "" {
		return &warehouse.LineError{Line: warehouse.LineOf(statement, int(refusal.Position)), Message: err.Error(), Cause: err}
	}
	return err
}

// sorted goes by the SQLSTATE: https://www.postgresql.org/docs/current/errcodes-appendix.html
func sorted(refusal *pgconn.PgError) error {
	message := refusal.Message
	for _, more := range []string{refusal.Detail, refusal.Hint} {
		if more != "" {
			message += "\n" + more
		}
	}
	err := warehouse.Marked(errors.New(message), refusal)
	switch code := refusal.Code; {
	case code == "42P01" && strings.HasPrefix(refusal.Routine, "errorMissingRTE"): // an unknown alias, and no table
		return err
	case code == "42P01", code == "3F000":
		return warehouse.NotFound(err)
	case code == "53300":
		return warehouse.Marked(err, warehouse.ErrThrottled)
	case code == "40001", code == "40P01", code == "55P03", strings.HasPrefix(code, "08"), strings.HasPrefix(code, "57P0"):
		return warehouse.Marked(err, warehouse.ErrTransient)
	case strings.HasPrefix(code, "42"), code == "0A000":
		return err
	}
	return &warehouse.DataError{Kind: "error " + refusal.Code, Cause: err}
}

const undefinedColumn = "42703"

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}
