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
	"syscall"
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

	dir, port, password string
	process             *exec.Cmd
	exited              chan struct{}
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
	s := &Server{dir: dir, password: rand.Text()}
	if s.port, err = freePort(); err == nil {
		err = s.initialize(programs, s.password)
	}
	if err == nil {
		err = s.Restart(ctx)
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

// Crash ends the server and its sessions at once, as a power cut would.
func (s *Server) Crash() {
	_ = s.process.Process.Signal(syscall.SIGQUIT) // it may have ended already
	<-s.exited
}

// UseTLS starts the server again with a certificate and its key, both in PEM.
func (s *Server) UseTLS(ctx context.Context, certificate, key []byte) error {
	s.Crash()
	data := filepath.Join(s.dir, "data")
	for name, content := range map[string][]byte{"server.crt": certificate, "server.key": key, "postgresql.auto.conf": []byte("ssl = on\n")} {
		// The server has to own its key.
		path := filepath.Join(data, name)
		if err := errors.Join(os.WriteFile(path, content, 0o600), confine(&exec.Cmd{}, path)); err != nil {
			return err
		}
	}
	return s.Restart(ctx)
}

// Restart starts a server that has stopped, on its port and with its data.
func (s *Server) Restart(ctx context.Context) error {
	postgres, err := s.command(findPrograms(), "postgres", "-h", "127.0.0.1", "-p", s.port, "-k", "",
		"-c", "fsync=off", "-c", "jit=off", "-c", "timezone=UTC", "-c", "log_min_messages=fatal")
	if err != nil {
		return err
	}
	var log bytes.Buffer
	postgres.Stderr = &log
	if err := postgres.Start(); err != nil {
		return err
	}
	s.URL = "postgres://postgres:" + s.password + "@127.0.0.1:" + s.port + "/postgres?sslmode=disable"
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
