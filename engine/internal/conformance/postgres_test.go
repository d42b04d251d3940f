package conformance

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rockygo/internal/pgtest"
)

func init() {
	targets["postgres"] = &target{
		variable: "ROCKY_TEST_POSTGRES_HOST",
		adapter: func(host string) string {
			return fmt.Sprintf("type = 'postgres'\nhost = %q\ndatabase = 'postgres'\nusername = 'rocky'\npassword = 'test-password'", host)
		},
		words: map[string]string{
			"CATALOG": "postgres", "INT32": "integer", "SLOW": "select 1 as n from pg_sleep(600)",
			"RUNNING": "select count(*) from pg_stat_activity where state = 'active' and query like '%%s%'",
		},
	}
}

// ownPostgres is a project on a server that a test may reconfigure or stop.
func ownPostgres(t *testing.T, server *pgtest.Server, extra string, models map[string]string) string {
	address, err := url.Parse(server.URL)
	must(t, err)
	password, _ := address.User.Password()
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "models"), 0o700))
	for name, content := range models {
		must(t, os.WriteFile(filepath.Join(dir, "models", name), []byte(content), 0o600))
	}
	must(t, os.WriteFile(filepath.Join(dir, "rocky.toml"), fmt.Appendf(nil, `
		adapter = { type = "postgres", host = %q, database = "postgres", username = "postgres", password = %q, extra = { %s } }
		pipeline.apiary = { type = "transformation", target = {} }
		resilience.initial_backoff_ms = 1`, address.Host, password, extra), 0o600))
	return dir
}

func runIn(t *testing.T, dir string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "rocky", "run")
	cmd.Dir = dir
	return cmd
}

// selfSigned returns a certificate for 127.0.0.1, and its key.
func selfSigned(t *testing.T) (certificate, key []byte) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true}
	template.Subject.CommonName = rand.Text()
	certificate, err = x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	must(t, err)
	key, err = x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

func TestOnlyVerifyFullChecksPostgressCertificate(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t)
	try := func(extra, complaint string) {
		t.Helper()
		out, err := runIn(t, ownPostgres(t, server, extra, map[string]string{"one.sql": "select 1 as n"})).CombinedOutput()
		if (err == nil) != (complaint == "") || !strings.Contains(string(out), complaint) || err != nil && strings.Count(string(out), "\n") != 1 {
			t.Errorf("with %s, want %q on one line; got %v\n%s", extra, complaint, err, out)
		}
	}
	try(`sslmode = "require"`, "server refused TLS")
	certificate, key := selfSigned(t)
	another, _ := selfSigned(t)
	must(t, server.UseTLS(t.Context(), certificate, key))
	own, other := filepath.Join(t.TempDir(), "own.pem"), filepath.Join(t.TempDir(), "other.pem")
	must(t, os.WriteFile(own, certificate, 0o600))
	must(t, os.WriteFile(other, another, 0o600))
	try(fmt.Sprintf(`sslmode = "require", sslrootcert = %q`, other), "")
	try(fmt.Sprintf(`sslmode = "verify-full", sslrootcert = %q`, own), "")
	try(fmt.Sprintf(`sslmode = "verify-full", sslrootcert = %q`, other), "certificate signed by unknown authority")
	try(`sslmode = "verify-full", sslrootcert = "none.pem"`, "none.pem")
}

func TestAPostgresThatIsKilledMidRunLosesNothing(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t)
	count := func(query string) (n int) {
		must(t, server.Connect(t).QueryRow(t.Context(), query).Scan(&n))
		return n
	}
	_, err := server.Connect(t).Exec(t.Context(), "create table visits as select i as day, 0 as nap from generate_series(1, 3) i")
	must(t, err)
	dir := ownPostgres(t, server, "", map[string]string{
		"log.sql":  "select day from visits where @incremental_filter and pg_sleep(nap) is not null",
		"log.toml": `strategy = { type = "incremental", timestamp_column = "day" }`,
	})
	rocky(t, dir, "run")
	watcher := server.Connect(t)
	_, err = watcher.Exec(t.Context(), "insert into visits values (4, 0), (5, 600)")
	must(t, err)
	var out strings.Builder
	run := runIn(t, dir)
	run.Stdout = &out
	must(t, run.Start())
	for asleep := false; !asleep; time.Sleep(10 * time.Millisecond) {
		must(t, watcher.QueryRow(t.Context(), "select exists (select from pg_stat_activity where wait_event = 'PgSleep')").Scan(&asleep))
	}
	server.Crash()
	if err := run.Wait(); err == nil || !strings.Contains(out.String(), `"failure_kind": "transient"`) {
		t.Fatalf("the run ended with %v\n%s", err, &out)
	}
	must(t, server.Restart(t.Context()))
	if n := count("with awake as (update visits set nap = 0) select count(*) from log"); n != 3 {
		t.Errorf("the failed write left %d rows, want 3", n)
	}
	rocky(t, dir, "run")
	if n := count("select sum(day) from log"); n != 15 {
		t.Errorf("the days add up to %d, want 15", n)
	}
}
