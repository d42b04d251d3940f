package spark

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"rockygo/engine/internal/ansi"
	"rockygo/engine/internal/warehouse"
	"rockygo/internal/project"
)

func (*server) CheckName(warehouse.Name) error { return nil }

func (*server) CheckStrategy(strategy string) error {
	switch strategy {
	case project.MaterializedView:
		return warehouse.Lacks("Spark", strategy, "which has materialized views only in its own pipelines")
	case project.DynamicTable:
		return warehouse.Lacks("Spark", strategy, "which has no dynamic tables")
	}
	return nil
}

// Identifier always quotes, since which words are reserved depends on the server's settings.
func (*server) Identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// The last pair keeps a string from substitution in a session that is not ours.
var escaper = strings.NewReplacer(`\`, `\\`, "'", `\'`, "${", `$\{`)

func (*server) Literal(text string) string { return "'" + escaper.Replace(text) + "'" }

func (s *server) schema(schema warehouse.Schema) string {
	if schema.Catalog == "" {
		return s.Identifier(schema.Name)
	}
	return s.Identifier(schema.Catalog) + "." + s.Identifier(schema.Name)
}

func (s *server) Relation(name warehouse.Name) string {
	return s.schema(name.Parent()) + "." + s.Identifier(name.Table)
}

func (*server) Text(value string) string { return "CAST(" + value + " AS STRING)" }

func (*server) Same(a, b string) string { return a + " <=> " + b }

// Instant goes by Spark's names, in which timestamp is the type that has a zone.
func (*server) Instant(t time.Time, columnType string) string {
	clock := t.UTC().Format("2006-01-02 15:04:05.999999")
	if strings.EqualFold(columnType, "timestamp_ntz") || strings.EqualFold(columnType, "date") {
		return "TIMESTAMP_NTZ '" + clock + "'"
	}
	return "TIMESTAMP '" + clock + "Z'"
}

func (s *server) Matches(value, expression string) string {
	return "regexp_like(" + s.Text(value) + ", " + s.Literal(expression) + ")"
}

// asJSON keeps the NULLs and the microseconds, which to_json by itself drops.
func asJSON(value string) string {
	return "to_json(" + value + ", map('ignoreNullFields', 'false', " +
		"'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSXXX', 'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS'))"
}

// Fingerprint is text, as a map has no equality.
func (*server) Fingerprint(columns string) string { return asJSON("struct(" + columns + ")") }

func (s *server) Checksum(values string) string {
	return s.Text("sum(CAST(xxhash64(" + s.Fingerprint(values) + ") AS DECIMAL(20, 0)))")
}

func (s *server) Sampled(name warehouse.Name, percent int) string {
	return fmt.Sprintf("%s TABLESAMPLE (%d PERCENT)", s.Relation(name), percent)
}

// Thin implements warehouse.Thinner.
func (*server) Thin(query string, percent float64) string {
	return fmt.Sprintf("SELECT * FROM (%s\n) AS thinned WHERE rand() * 100 < %g", query, percent)
}

func (s *server) Earlier(value, interval string) string {
	return value + " - INTERVAL " + s.Literal(interval)
}

func (s *server) MD5(parts []string, separator string) string {
	return "md5(" + strings.Join(parts, " || "+s.Literal(separator)+" || ") + ")"
}

func (s *server) FailIf(query, complaint string) string {
	return fmt.Sprintf("SELECT if(count(*) > 0, raise_error(%s), TRUE) FROM (%s) AS __faults", s.Literal(complaint), query)
}

func (s *server) CreateSchema(schema warehouse.Schema) string {
	return "CREATE SCHEMA IF NOT EXISTS " + s.schema(schema)
}

func (s *server) format() string { return cmp.Or(s.adapter.Extra.TableFormat, "delta") }

func (s *server) isIceberg() bool { return s.format() == "iceberg" }

// Create is for scratch tables. In Spark's own catalog they do without a Delta log, which takes longer than a small table's rows.
func (s *server) Create(name warehouse.Name) string {
	if !s.isIceberg() && (name.Catalog == "" || name.Catalog == "spark_catalog") {
		return "CREATE TABLE " + s.Relation(name) + " USING parquet"
	}
	return "CREATE TABLE " + s.Relation(name) + " USING " + s.format()
}

func (s *server) CreateEmpty(target warehouse.Name, query string) string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s USING %s AS\nSELECT * FROM %s LIMIT 0", s.Relation(target), s.format(), ansi.Subquery(query, "__rocky_empty"))
}

func (s *server) Replace(kind warehouse.Kind, target warehouse.Name, query string) []string {
	if kind == warehouse.View {
		return []string{fmt.Sprintf("CREATE OR REPLACE VIEW %s AS\n%s", s.Relation(target), query)}
	}
	return []string{fmt.Sprintf("CREATE OR REPLACE TABLE %s USING %s AS\n%s", s.Relation(target), s.format(), query)}
}

func (s *server) Drop(kind warehouse.Kind, target warehouse.Name) string {
	return "DROP " + ansi.Keyword(kind) + " " + s.Relation(target)
}

var (
	sizedText    = pattern(`(?i)\b(var)?char\(\d+\)`)
	smallInteger = pattern(`(^|[<:,])(tiny|small)int($|[>,])`)
)

// Stored implements warehouse.Storer.
func (s *server) Stored(spelled string) string {
	if !s.isIceberg() {
		return spelled
	}
	return smallInteger().ReplaceAllString(sizedText().ReplaceAllString(spelled, "string"), "${1}int$3")
}

func (*server) Widens(string, string) bool { return false }

func (s *server) AddColumn(target warehouse.Name, column warehouse.Column) string {
	return ansi.AddColumn(s, target, column)
}

func (s *server) AlterType(target warehouse.Name, column warehouse.Column) string {
	return fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s TYPE %s", s.Relation(target), s.Identifier(column.Name), column.Type)
}

// Rename leaves the catalog out of the new name, where it would be taken for a part of the schema's.
func (s *server) Rename(target warehouse.Name, table string) string {
	return fmt.Sprintf("ALTER TABLE %s RENAME TO %s", s.Relation(target), s.Relation(warehouse.Name{Schema: target.Schema, Table: table}))
}
