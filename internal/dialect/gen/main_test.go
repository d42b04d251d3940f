package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheTablesAreWhatTheEngineSays(t *testing.T) {
	if testing.Short() {
		t.Skip("too long for -short")
	}
	for _, path := range []string{"../duckdb.tsv", "../duckdb_manual.tsv", "../../../compiler/internal/types/duckdb/typing.tsv"} {
		want, err := generate(filepath.Base(path))
		if err != nil {
			t.Fatal(err)
		}
		got, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("%s is out of date: run go generate ./...", filepath.Base(path))
		}
	}
}
