package project

import (
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/zeebo/blake3"

	"rockygo/internal/project/internal/settings"
)

// Fingerprints are stored in plans. They cover settings by their TOML keys and
// leave out unset ones, so neither a new key nor a renamed Go field changes them.

// Fingerprint hashes the query and the model's effective settings. Paths, the
// layout of settings files and whatever comes from rocky.toml play no part.
func (m *Model) Fingerprint() [32]byte {
	effective := struct {
		Name       string            `toml:"name"`
		DSL        bool              `toml:"dsl"`
		Query      string            `toml:"query"`
		Catalog    *string           `toml:"catalog"`
		Schema     *string           `toml:"schema"`
		Table      string            `toml:"table"`
		Strategy   string            `toml:"strategy"`
		Keys       *StrategyKeys     `toml:"strategy_keys"`
		DependsOn  []string          `toml:"depends_on"`
		Intent     string            `toml:"intent"`
		Tags       map[string]string `toml:"tags"`
		Freshness  *Freshness        `toml:"freshness"`
		ColumnDocs map[string]string `toml:"columns"`
		Extras     *Extras           `toml:"extras"`
	}{
		m.Name, m.Language == DSL, m.Body.In(m.File.Text),
		unless(m.configCatalog, &m.Target.Catalog), unless(m.configSchema, &m.Target.Schema), m.Target.Table,
		m.Strategy.Type, m.Strategy.Keys, m.DependsOn, m.Intent, m.Tags,
		unless(m.configFreshness, m.Freshness), m.ColumnDocs, m.Extras,
	}
	hash := blake3.New()
	hashValue(hash, reflect.ValueOf(effective))
	return [32]byte(hash.Sum(nil))
}

func unless[T any](omit bool, value *T) *T {
	if omit {
		return nil
	}
	return value
}

func hashValue(w io.Writer, v reflect.Value) {
	entries := map[string]reflect.Value{}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		hashValue(w, v.Elem())
		return
	case reflect.Slice:
		fmt.Fprintf(w, "[%d]", v.Len())
		for i := range v.Len() {
			hashValue(w, v.Index(i))
		}
		return
	case reflect.Struct:
		for field, value := range v.Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("toml"), ","); key != "" && !value.IsZero() {
				entries[key] = value
			}
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			entries[key.String()] = value
		}
	case reflect.String:
		fmt.Fprintf(w, "%d:%s", v.Len(), v.String())
		return
	default:
		fmt.Fprintf(w, "(%v)", v)
		return
	}
	fmt.Fprintf(w, "{%d}", len(entries))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		fmt.Fprintf(w, "%d:%s", len(key), key)
		hashValue(w, entries[key])
	}
}

// Fingerprint hashes the settings that a pipeline runs under, after variables
// are substituted: its own, its adapters' and every project-wide section.
// Credentials, comments, layout and key order play no part.
func (c *Config) Fingerprint(p *Pipeline) [32]byte {
	written := writtenValue(c.doc.Root).(map[string]any)
	delete(written, "adapter")
	delete(written, "pipeline")
	if p != nil {
		adapters := map[string]any{}
		for _, name := range []string{p.Target.Adapter, p.Source.Adapter, p.Source.Discovery.Adapter} {
			if adapter := c.doc.Root.Get("adapter", name); adapter != nil {
				adapters[name] = writtenValue(adapter)
			}
		}
		written["adapter"] = adapters
		if pipeline := c.doc.Root.Get("pipeline", p.Name); pipeline != nil {
			written["pipeline"] = map[string]any{p.Name: writtenValue(pipeline)}
		}
	}
	hash := blake3.New()
	hashValue(hash, reflect.ValueOf(written))
	return [32]byte(hash.Sum(nil))
}

func writtenValue(n *settings.Node) any {
	switch n.Kind {
	case settings.Table:
		table := map[string]any{}
		for _, child := range n.Children {
			if !child.Secret && !child.Unset {
				table[child.Key] = writtenValue(child)
			}
		}
		return table
	case settings.List:
		list := make([]any, len(n.Children))
		for i, child := range n.Children {
			list[i] = writtenValue(child)
		}
		return list
	}
	return n.Text
}
