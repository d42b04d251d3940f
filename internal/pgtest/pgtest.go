// Package pgtest starts throwaway PostgreSQL servers, for tests and generators.
//
// A server listens on loopback alone, behind a random password, and keeps its
// data in a temporary directory that goes when it stops.
package pgtest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Variable names the directory that holds initdb and postgres. Where it is
// set, a server that cannot start fails a test rather than skips it.
const Variable = "ROCKY_TEST_POSTGRES"

// ErrNotInstalled says that there is no PostgreSQL to start.
var ErrNotInstalled = errors.New("no PostgreSQL found: set " + Variable + " to the directory that holds initdb")

// Server is a running PostgreSQL.
type Server struct {
	// URL connects as the superuser.
	URL string

	dir     string
	process *exec.Cmd
	exited  chan struct{}
}

// New starts a server that lasts as long as the test. It skips the test if there is none to start.
func New(t testing.TB) *Server {
	t.Helper()
	server, err := Start(t.Context())
	if errors.Is(err, ErrNotInstalled) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server
}

// Connect opens a connection that lasts as long as the test.
func (s *Server) Connect(t testing.TB) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.URL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

// Start makes a new cluster and waits until it takes connections.
func Start(ctx context.Context) (*Server, error) {
	programs := findPrograms()
	if programs == "" {
		return nil, ErrNotInstalled
	}
	dir, err := os.MkdirTemp("", "pgtest")
	if err != nil {
		return nil, err
	}
	s, password := &Server{dir: dir}, rand.Text()
	if err = s.initialize(programs, password); err == nil {
		err = s.launch(ctx, programs, password)
	}
	if err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Stop ends the server and removes its data.
func (s *Server) Stop() {
	if s.process != nil {
		if err := s.process.Process.Signal(os.Interrupt); err != nil {
			_ = s.process.Process.Kill() // it has ended already, or this system has no signals
		}
		<-s.exited
	}
	os.RemoveAll(s.dir)
}

func findPrograms() string {
	if named := os.Getenv(Variable); named != "" {
		return named
	}
	if initdb, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(initdb)
	}
	// Debian and Red Hat keep the server's programs off the PATH.
	for _, pattern := range []string{"/usr/lib/postgresql/*/bin/initdb", "/usr/pgsql-*/bin/initdb"} {
		if found, _ := filepath.Glob(pattern); found != nil {
			return filepath.Dir(found[len(found)-1])
		}
	}
	return ""
}

func (s *Server) command(programs, name string, args ...string) (*exec.Cmd, error) {
	cmd := exec.Command(filepath.Join(programs, name), append([]string{"-D", filepath.Join(s.dir, "data")}, args...)...)
	cmd.Dir = s.dir
	return cmd, confine(cmd, s.dir)
}

func (s *Server) initialize(programs, password string) error {
	file := filepath.Join(s.dir, "password")
	if err := os.WriteFile(file, []byte(password), 0o644); err != nil { // the directory is private
		return err
	}
	initdb, err := s.command(programs, "initdb", "-U", "postgres", "-A", "password", "--pwfile", file, "-E", "UTF8", "--no-locale", "--no-sync")
	if err != nil {
		return err
	}
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", initdb.Path, err, out)
	}
	return nil
}

func (s *Server) launch(ctx context.Context, programs, password string) error {
	port, err := freePort()
	if err != nil {
		return err
	}
	postgres, err := s.command(programs, "postgres", "-h", "127.0.0.1", "-p", port, "-k", "",
		"-c", "fsync=off", "-c", "jit=off", "-c", "timezone=UTC", "-c", "log_min_messages=fatal")
	if err != nil {
		return err
	}
	var log bytes.Buffer
	postgres.Stderr = &log
	if err := postgres.Start(); err != nil {
		return err
	}
	s.URL = "postgres://postgres:" + password + "@127.0.0.1:" + port + "/postgres?sslmode=disable"
	s.process, s.exited = postgres, make(chan struct{})
	go func() {
		_ = postgres.Wait() // the log says more than the exit status
		close(s.exited)
	}()
	return s.await(ctx, &log)
}

func (s *Server) await(ctx context.Context, log *bytes.Buffer) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		conn, err := pgx.Connect(ctx, s.URL)
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-s.exited:
			return fmt.Errorf("postgres ended as it started:\n%s", log)
		case <-ctx.Done():
			return fmt.Errorf("postgres takes no connection: %w", err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), nil
}
