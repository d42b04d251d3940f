package main

import (
	"os"
	"strings"
	"testing"
)

func TestTheTableIsWhatTheEngineSays(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../duckdb.tsv")
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Error("duckdb.tsv is out of date: run go generate ./internal/dialect")
	}
}
