package main

import (
	"os"
	"strings"
	"testing"

	"rockygo/internal/pgtest"
)

func TestTheTableIsWhatTheServerSays(t *testing.T) {
	file, err := os.ReadFile("../postgres.tsv")
	if err != nil {
		t.Fatal(err)
	}
	got, conn := strings.ReplaceAll(string(file), "\r\n", "\n"), pgtest.New(t).Connect(t)
	if os.Getenv(pgtest.Variable) == "" && !strings.HasPrefix(got, header(conn)) {
		t.Skip("the table is from another version than the PostgreSQL that was found")
	}
	want, err := generate(t.Context(), conn)
	if err != nil {
		t.Fatal(err)
	}
	if got != want {
		t.Error("postgres.tsv is out of date: run go generate ./internal/dialect")
	}
}
