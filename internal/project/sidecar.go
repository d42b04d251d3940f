package project

import (
	"reflect"
	"strconv"
	"strings"

	"rockygo/internal/project/internal/settings"
	"rockygo/internal/text"
)

// sidecar is what a model's own settings say, before anything is inherited.
type sidecar struct {
	_ settings.Open

	Name      *string              `toml:"name"`
	DependsOn []string             `toml:"depends_on" names:"model"`
	Target    sidecarTarget        `toml:"target"`
	Strategy  *Strategy            `toml:"strategy"`
	Intent    *string              `toml:"intent"`
	Tags      map[string]string    `toml:"tags"`
	Freshness *Freshness           `toml:"freshness"`
	Columns   map[string]columnDoc `toml:"columns" names:"column"`
	UseTests  []testUse            `toml:"use_test"`
	Extras
}

type sidecarTarget struct {
	_ settings.Open

	Catalog *string `toml:"catalog"`
	Schema  *string `toml:"schema"`
	Table   *string `toml:"table"`
}

type columnDoc struct {
	_ settings.Open

	Description string `toml:"description"`
}

type testUse struct {
	Name     string `toml:"name,required" names:"test"`
	Column   string `toml:"column" names:"column"`
	Severity string `toml:"severity" enum:"error warning"`
	Filter   string `toml:"filter"`
}

// unsupportedKeys are the sidecar keys that load but that nothing acts on. Those
// that shape a build are left to the engine, which knows what it can do.
var unsupportedKeys = map[string]string{
	"access": "`access`", "access_group": "`access_group`",
	"skip": "`[skip]`",
}

// settingsFile is a settings file being decoded.
type settingsFile struct {
	settings.Decoder
	root *settings.Node
}

// decodeSettings decodes as much of src as it can, so that a broken file still
// yields the name and target written above its fault.
func decodeSettings(src *source, into any) *settingsFile {
	doc, syntax := src.parse()
	f := &settingsFile{Decoder: settings.Decoder{Doc: doc}, root: doc.Root}
	for _, v := range doc.Variables {
		if v.Unset {
			f.Faults = append(f.Faults, doc.UnsetFault(v))
		}
	}
	f.Decode(doc.Root, into)
	if syntax != nil {
		// Other faults may be due to the lines that were never read.
		f.Faults, f.Ignored = []*settings.Fault{syntax}, nil
	}
	return f
}

// report returns the file's faults and its warnings. The file may be nil.
func (f *settingsFile) report() (problems, notes []*Problem) {
	if f == nil {
		return nil, nil
	}
	for _, fault := range f.Faults {
		problems = append(problems, problemOf(fault))
	}
	for _, fault := range f.Ignored {
		notes = append(notes, problemOf(fault))
	}
	hideVariables(f.Doc, problems)
	hideVariables(f.Doc, notes)
	return problems, notes
}

func (f *settingsFile) noteUnsupported() {
	for _, entry := range f.root.Children {
		if feature, ok := unsupportedKeys[entry.Key]; ok {
			f.Ignored = append(f.Ignored, &settings.Fault{
				At:      text.Location{File: f.Doc.File, Span: entry.KeyAt},
				Field:   entry.Key,
				Message: feature + " is not supported by this release and has no effect",
			})
		}
	}
}

// check applies the rules that concern the sidecar alone. It has decoded without a fault.
func (s *sidecar) check(f *settingsFile) {
	if s.Name != nil && *s.Name == "" {
		f.Fail(f.root.Get("name"), "remove it to use the file's name", "is empty")
	}
	if retention := f.root.Get("retention"); retention != nil {
		if _, ok := s.Retention.in("dy"); !ok {
			f.Fail(retention, `write it like "90d" or "7y"`, "must be a positive number of days or years")
		}
	}
	for i, key := range s.SurrogateKeys {
		entry := f.root.Get("surrogate_key", strconv.Itoa(i))
		expectIdentifiers(&f.Decoder, entry)
		if len(key.Columns) == 0 {
			f.Fail(entry.Get("columns"), "", "needs at least one column")
		}
	}
	for i := range s.Sources {
		entry := f.root.Get("sources", strconv.Itoa(i))
		expectIdentifiers(&f.Decoder, entry.Get("schema"))
		expectIdentifiers(&f.Decoder, entry.Get("table"))
	}
}

func (s *sidecar) columnDocs() map[string]string {
	if len(s.Columns) == 0 {
		return nil
	}
	docs := make(map[string]string, len(s.Columns))
	for name, column := range s.Columns {
		if column.Description != "" {
			docs[name] = column.Description
		}
	}
	return docs
}

func (s *sidecar) extras() *Extras {
	if reflect.ValueOf(&s.Extras).Elem().IsZero() {
		return nil
	}
	return new(s.Extras)
}

const frontMatterOpening = "---toml"

// frontMatter is the settings block at the top of a .sql file.
type frontMatter struct {
	opening, settings text.Span
	bodyStart         int // 0 if the block is never closed
}

func findFrontMatter(src string) (frontMatter, bool) {
	start := len(src) - len(strings.TrimLeft(src, " \t\r\n"))
	end := start + len(frontMatterOpening)
	if end > len(src) || !strings.EqualFold(src[start:end], frontMatterOpening) {
		return frontMatter{}, false
	}
	first := nextLine(src, end)
	if strings.TrimSpace(src[end:first]) != "" {
		return frontMatter{}, false // an SQL comment that happens to start so
	}
	block := frontMatter{opening: text.SpanOf(start, end)}
	for line := first; line < len(src); line = nextLine(src, line) {
		if strings.HasPrefix(strings.TrimLeft(src[line:], " \t"), "---") {
			block.settings, block.bodyStart = text.SpanOf(first, line), nextLine(src, line)
			break
		}
	}
	return block, true
}

func nextLine(src string, from int) int {
	end := strings.IndexAny(src[from:], "\r\n")
	switch {
	case end < 0:
		return len(src)
	case strings.HasPrefix(src[from+end:], "\r\n"):
		return from + end + 2
	}
	return from + end + 1
}
