// Package postgres is the adapter for PostgreSQL.
//
// Each write is one transaction. A relation is replaced by building its successor
// beside it and swapping the two, so readers wait only for the swap. The views
// on it, its grants and its indexes are carried over in the same transaction.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"rockygo/engine/internal/ansi"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/dialect"
	"rockygo/internal/project"
)

// server is one configured database.
type server struct {
	ansi.Words
	adapter *project.Adapter
	timeout time.Duration
}

// New returns the warehouse of an adapter.
func New(adapter *project.Adapter) warehouse.Warehouse {
	return server{ansi.Words{Dialect: dialect.Postgres()}, adapter, warehouse.Timeout(adapter)}
}

// conn is a pool of sessions.
type conn struct {
	server
	pool  *pgxpool.Pool
	locks locks

	mu       sync.Mutex
	replaced map[warehouse.Name]bool // see WillReplace
}

func (s server) address() string { return warehouse.Address(s.adapter, 5432) }

var settingEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func (s server) config() (*pgxpool.Config, error) {
	extra := s.adapter.Extra
	host, port, _ := net.SplitHostPort(s.address())
	// With a root certificate, the driver would check the server's under require too.
	roots := ""
	if extra.SSLMode == "verify-full" {
		roots = extra.SSLRootCert
	}
	var settings strings.Builder
	for _, setting := range [][2]string{
		{"host", host}, {"port", port}, {"dbname", s.adapter.Database}, {"user", s.adapter.Username},
		{"sslmode", cmp.Or(extra.SSLMode, "prefer")}, {"sslrootcert", roots}, {"connect_timeout", "15"},
		{"application_name", "rocky"}, {"client_encoding", "UTF8"}, {"standard_conforming_strings", "on"}, {"DateStyle", "ISO"},
	} {
		fmt.Fprintf(&settings, "%s='%s' ", setting[0], settingEscaper.Replace(setting[1]))
	}
	config, err := pgxpool.ParseConfig(settings.String())
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err) // the whole of it repeats the settings
	}
	config.MaxConns = int32(cmp.Or(extra.MaxConnections, 8))
	config.ConnConfig.Password = cmp.Or(s.adapter.Password.Reveal(), config.ConnConfig.Password)
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // a pooler in between may keep no prepared statements
	config.ConnConfig.BuildContextWatcherHandler = func(session *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: session, DeadlineDelay: 5 * time.Second}
	}
	return config, nil
}

// Connect opens one session at once, so that a fault in the settings is told here.
func (s server) Connect(ctx context.Context, access warehouse.Access) (warehouse.Conn, error) {
	config, err := s.config()
	if err != nil {
		return nil, s.explainConnect(ctx, err)
	}
	config.AfterConnect = func(ctx context.Context, session *pgx.Conn) error {
		// This stops the statement of a client that was killed. Old servers and some platforms lack it.
		_, _ = session.Exec(ctx, "SET client_connection_check_interval = 1000")
		if access == warehouse.ReadWrite {
			return nil
		}
		_, err := session.Exec(ctx, "SET default_transaction_read_only = on")
		return err
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, s.explainConnect(ctx, err)
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, s.explainConnect(ctx, err)
	}
	return &conn{server: s, pool: pool, replaced: map[warehouse.Name]bool{}}, nil
}

// explainConnect gives one line, where the driver has one for each address and kind of encryption that it tried.
func (s server) explainConnect(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	lines := strings.Split(err.Error(), "\n")
	cause := strings.TrimSpace(lines[len(lines)-1])
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		cause = refusal.Message
	} else if connecting, ok := errors.AsType[*pgconn.ConnectError](err); ok && len(lines) == 1 {
		cause = connecting.Unwrap().Error()
	}
	return warehouse.CannotConnect("Postgres", s.address(), s.adapter, errors.New(cause))
}

func (c *conn) Close() error {
	c.locks.close()
	c.pool.Close()
	return nil
}

// Fold changes nothing, as every name is quoted where it has to be.
func (*conn) Fold(identifier string) string { return identifier }
