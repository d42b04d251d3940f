package main

import (
	"os"
	"strings"
	"testing"

	"rockygo/internal/pgtest"
)

func TestTheTablesAreWhatTheServerSays(t *testing.T) {
	conn := pgtest.New(t).Connect(t)
	stored := map[string]string{}
	for name := range tables {
		file, err := os.ReadFile("../" + name)
		if err != nil {
			t.Fatal(err)
		}
		stored[name] = strings.ReplaceAll(string(file), "\r\n", "\n")
	}
	if os.Getenv(pgtest.Variable) == "" && !strings.HasPrefix(stored["postgres.tsv"], header(conn)) {
		t.Skip("the tables are from another version than the PostgreSQL that was found")
	}
	if err := setUp(t.Context(), conn); err != nil {
		t.Fatal(err)
	}
	for name, got := range stored {
		want, err := generate(t.Context(), conn, name)
		if err != nil {
			t.Fatal(err)
		}
		if got != want {
			t.Errorf("%s is out of date: run go generate ./internal/dialect", name)
		}
	}
}
