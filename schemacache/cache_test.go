package schemacache

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantTables(t *testing.T, got []Table, err error, want ...Table) {
	t.Helper()
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
	}
}

var described = time.Date(2025, 3, 1, 12, 30, 0, 123456000, time.UTC)

// samples are the tables in both golden files, in sorted order.
func samples(cachedAt time.Time) []Table {
	return []Table{
		{"", "raw", "ferries", []Column{{"id", "BIGINT", false}, {"name", "VARCHAR", true}}, cachedAt},
		{"harbour", "raw", `log.v2 "é"`, []Column{{"crew <size>", `STRUCT("on deck" INTEGER)`, true}, {"blob", "", true}}, cachedAt},
	}
}

func tempCache(t testing.TB) Cache {
	return Cache{Path: filepath.Join(t.TempDir(), "state.redb"), Connection: "duckdb:harbour"}
}

// The file in testdata is never regenerated: every release must read it.
func TestReadsFormat1(t *testing.T) {
	packed, err := os.ReadFile("testdata/format1.redb.gz")
	must(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	content, err := io.ReadAll(reader)
	must(t, err)
	cache := tempCache(t)
	must(t, os.WriteFile(cache.Path, content, 0o600))

	got, err := cache.Tables()
	wantTables(t, got, err, samples(described)...)

	must(t, cache.Put(nil, samples(described)[0])) // the keys are part of the format too
	got, err = cache.Tables()
	wantTables(t, got, err, samples(described)[1])
}

func TestPutReplacesAndForgets(t *testing.T) {
	cache := tempCache(t)
	got, err := cache.Tables()
	wantTables(t, got, err)

	must(t, cache.Put(samples(described)))
	altered := Table{"", "RAW", "Ferries", []Column{{"id", "UUID", false}}, described.Add(time.Hour)}
	must(t, cache.Put([]Table{altered}, Table{Catalog: "HARBOUR", Schema: "raw", Name: `LOG.v2 "é"`}))
	got, err = cache.Tables()
	wantTables(t, got, err, altered)
}

func TestConnectionsAreApart(t *testing.T) {
	cache := tempCache(t)
	other := Cache{cache.Path, cache.Connection + "2"}
	must(t, other.Put(samples(described)))
	got, err := cache.Tables()
	wantTables(t, got, err)
}

func TestExpiry(t *testing.T) {
	cache := tempCache(t)
	must(t, cache.Put(samples(time.Time{})))
	tables, err := cache.Tables()
	must(t, err)
	table := tables[0]
	if table.Expired(time.Now(), time.Hour) {
		t.Errorf("an entry written just now, at %v, has expired", table.CachedAt)
	}
	if !table.Expired(table.CachedAt.Add(time.Hour), time.Hour) {
		t.Error("an entry as old as the ttl has not expired")
	}
	if !table.Expired(table.CachedAt.Add(-time.Minute), 0) {
		t.Error("a ttl of zero spared an entry from a clock that ran ahead")
	}
}

func TestRecordLengths(t *testing.T) {
	table := samples(described)[1]
	record := encodeRecord(table)
	for size := range len(record) {
		if _, ok := decodeRecord(record[:size]); ok {
			t.Errorf("%d of %d bytes decoded", size, len(record))
		}
	}
	if got, ok := decodeRecord(append(record, "from a later release"...)); !ok || !reflect.DeepEqual(got, table) {
		t.Errorf("an extended record gave %+v, %t", got, ok)
	}
}

func manyTables() []Table {
	tables := make([]Table, 1250)
	for i := range tables {
		tables[i] = Table{Schema: "raw", Name: fmt.Sprint("table_", i)}
		for j := range 25 {
			tables[i].Columns = append(tables[i].Columns, Column{fmt.Sprint("column_", j), "DECIMAL(18,2)", true})
		}
	}
	return tables
}

func BenchmarkTables(b *testing.B) {
	cache := tempCache(b)
	must(b, cache.Put(manyTables()))
	b.ReportAllocs()
	for b.Loop() {
		_, err := cache.Tables()
		must(b, err)
	}
}
