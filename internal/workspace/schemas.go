package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rockygo/compiler"
	"rockygo/internal/project"
	"rockygo/internal/text"
	"rockygo/schemacache"
)

// cachedSchemas is what the schema cache held when it was last read.
type cachedSchemas struct {
	tables  []schemacache.Table
	warning string
}

// writtenSchemas is what the schema file and the seed script declare.
type writtenSchemas struct {
	file, seed         []compiler.SourceTable
	filePath, seedPath string
	functions          compiler.Functions // of the script
	fileErr            error
	warning            string
}

// ranking is every stored table, best first.
type ranking struct {
	tables  []compiler.SourceTable
	sources *compiler.Sources
	until   time.Time // when age alone changes it; zero for never
}

// policy says how long the cache is believed.
type policy struct {
	ttl        time.Duration
	trustedFor time.Duration // zero trusts nothing
	strict     bool
}

func (w *Workspace) policy() policy {
	p := policy{strict: w.opts.StrictSources}
	if w.Config == nil {
		return p
	}
	settings := w.Config.Cache.Schemas
	p.strict = p.strict || settings.StrictSources
	p.ttl = seconds(settings.TTLSeconds)
	if w.opts.CacheTTL != nil {
		p.ttl = *w.opts.CacheTTL
	}
	if settings.TrustedMaxAgeSeconds != nil {
		p.trustedFor = min(seconds(*settings.TrustedMaxAgeSeconds), p.ttl)
	}
	return p
}

// seconds saturates, since people write a huge number to mean "forever".
func seconds(n int64) time.Duration {
	return time.Duration(min(n, math.MaxInt64/int64(time.Second))) * time.Second
}

func (w *Workspace) readCache() cachedSchemas {
	cache, ok := w.cache()
	if !ok {
		return cachedSchemas{}
	}
	tables, err := cache.Tables()
	if err != nil {
		return cachedSchemas{warning: "going on without the schema cache: " + err.Error()}
	}
	return cachedSchemas{tables: tables}
}

func (w *Workspace) readWritten() writtenSchemas {
	s := writtenSchemas{
		filePath: filepath.Join(w.homes[len(w.homes)-1], schemacache.FileName),
		seedPath: firstFile(w.SeedPlaces(), w.opts.Overlay),
	}
	s.file, s.fileErr = w.readSchemaFile(s.filePath)
	if s.seedPath != "" {
		script, err := readText(w.opts.Overlay, s.seedPath)
		if err != nil {
			s.warning = fmt.Sprintf("going on without the seed script's tables: %v", err)
			s.functions.Unreadable = true
		} else {
			s.seed, s.functions = compiler.SeedSources(script), compiler.SeedFunctions(script)
		}
	}
	return s
}

func (w *Workspace) readSchemaFile(path string) (sources []compiler.SourceTable, err error) {
	var tables []schemacache.Table
	if unsaved, ok := w.opts.Overlay[path]; ok {
		tables, err = schemacache.Parse(path, []byte(unsaved))
	} else if tables, err = schemacache.ReadFile(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, table := range slices.DeleteFunc(tables, w.inAnotherFile) {
		source := sourceTable(table, compiler.FromSchemaFile)
		source.Trusted = true
		sources = append(sources, source)
	}
	return sources, err
}

// inAnotherFile reports whether a table is in the DuckDB file of another
// adapter, which this workspace's connection cannot see.
func (w *Workspace) inAnotherFile(table schemacache.Table) bool {
	holds := func(a *project.Adapter) bool {
		catalog, _ := a.Defaults()
		return a.Type == "duckdb" && strings.EqualFold(catalog, table.Catalog)
	}
	return table.Catalog != "" && w.Adapter != nil && !holds(w.Adapter) && slices.ContainsFunc(w.Config.Adapters, holds)
}

func readText(overlay project.Overlay, path string) (*text.File, error) {
	if unsaved, ok := overlay[path]; ok {
		return &text.File{Path: path, Text: unsaved}, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return text.Decode(path, content)
}

// rank orders the tables that have been read, as of now. It keeps the old
// Sources if nothing differs, which spares the compiler from checking again.
func (w *Workspace) rank(now time.Time) {
	fresh, expired, until := w.policy().judge(w.cached.tables, now)
	if !w.opts.KeepExpired {
		expired = nil
	}
	tables := slices.Concat(fresh, w.written.file, w.written.seed, expired)
	if w.ranking.sources == nil || !slices.EqualFunc(tables, w.ranking.tables, sameTable) {
		w.ranking = ranking{tables: tables, sources: compiler.NewSources(tables)}
	}
	w.ranking.until = until

	w.SchemaFile, w.SchemaFileErr, w.SeedScript = w.written.filePath, w.written.fileErr, w.written.seedPath
	w.Warnings = nil
	for _, warning := range []string{w.cached.warning, w.written.warning} {
		if warning != "" {
			w.Warnings = append(w.Warnings, warning)
		}
	}
}

// judge sorts cache entries by age, and says how long the verdicts hold.
func (p policy) judge(tables []schemacache.Table, now time.Time) (fresh, expired []compiler.SourceTable, until time.Time) {
	for _, table := range tables {
		source := sourceTable(table, compiler.FromCache)
		source.Expired = table.Expired(now, p.ttl)
		source.Trusted = !table.Expired(now, p.trustedFor)
		if source.Expired {
			expired = append(expired, source)
			continue
		}
		fresh = append(fresh, source)
		changes := table.CachedAt.Add(p.ttl)
		if source.Trusted {
			changes = table.CachedAt.Add(p.trustedFor)
		}
		if until.IsZero() || changes.Before(until) {
			until = changes
		}
	}
	return fresh, expired, until
}

func sourceTable(table schemacache.Table, origin compiler.Origin) compiler.SourceTable {
	columns := make([]compiler.Column, len(table.Columns))
	for i, column := range table.Columns {
		columns[i] = compiler.Column(column)
	}
	return compiler.SourceTable{
		Name:     compiler.TableName{Catalog: table.Catalog, Schema: table.Schema, Table: table.Name},
		Columns:  columns,
		Origin:   origin,
		CachedAt: table.CachedAt,
	}
}

func sameTable(a, b compiler.SourceTable) bool {
	return a.Name == b.Name && a.Origin == b.Origin && a.Trusted == b.Trusted && a.Expired == b.Expired &&
		a.CachedAt.Equal(b.CachedAt) && slices.Equal(a.Columns, b.Columns)
}
