package compiler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rockygo/compiler/internal/diag"
	"rockygo/internal/project"
	"rockygo/internal/text"
)

func (r *review) classification(x *project.Extras) {
	for _, column := range slices.Sorted(maps.Keys(x.Classification)) {
		if !isHandled(r.in.Config, x.Classification[column]) {
			at := r.def.Where("classification", column)
			r.report(diag.Unmasked, at, "`"+column+"` is classified as "+written(at)+", and nothing says how to mask that",
				"give the tag a strategy under `[mask]` in rocky.toml, or list it in `[classifications] allow_unmasked`")
		}
	}
}

// isHandled reports whether a tag is masked in any environment, or need not be.
func isHandled(c *project.Config, tag string) bool {
	if c == nil {
		return false
	}
	for _, strategies := range c.Mask.Environments {
		if strategies[tag] != "" {
			return true
		}
	}
	return c.Mask.Strategies[tag] != "" || slices.Contains(c.Classifications.AllowUnmasked, tag)
}

func (r *review) iceberg(x *project.Extras) {
	options := x.FormatOptions
	if x.Format != "iceberg_table" || options == nil {
		return
	}
	if len(options.PartitionBy) > 0 && len(options.ClusterBy) > 0 {
		r.report(diag.BadIcebergOptions, r.def.Where("format_options", "cluster_by"),
			"an `iceberg_table` cannot have both `partition_by` and `cluster_by`", "keep one of the two")
	}
	for i, property := range options.TableProperties {
		if len(property) > 0 && strings.HasPrefix(strings.ToLower(property[0]), "write.format.") {
			at := r.def.Where("format_options", "table_properties", strconv.Itoa(i), "0")
			r.report(diag.BadIcebergOptions, at, "an `iceberg_table` cannot set "+written(at)+", as the warehouse picks its file format", "remove the property")
		}
	}
}

// tableOptions is a sidecar's [redshift] or [clickhouse].
type tableOptions struct {
	*review
	block        string
	values       map[string]any
	bad, missing diag.Code
}

func (o tableOptions) refuse(key, message, help string) {
	o.report(o.bad, o.def.Where(o.block, key), message, help)
}

// apply reports whether there are options and a table for them to shape.
func (o tableOptions) apply() bool {
	kind := o.def.Strategy.Type
	tableless := []string{project.View, project.MaterializedView, project.DynamicTable, project.Ephemeral, project.ContentAddressed}
	if len(o.values) > 0 && slices.Contains(tableless, kind) {
		o.report(o.bad, o.def.Where(o.block), "`["+o.block+"]` shapes a table, and the strategy `"+kind+"` creates none",
			"remove the block, or use a strategy such as `full_refresh`")
		return false
	}
	return len(o.values) > 0
}

// choice returns one of some words in lower case, or "" if the key is absent or wrong.
func (o tableOptions) choice(key string, words ...string) string {
	word, _ := o.values[key].(string)
	if word = strings.ToLower(word); slices.Contains(words, word) {
		return word
	}
	if o.values[key] != nil {
		o.refuse(key, written(o.def.Where(o.block, key))+" is not a `"+key+"`", "write "+diag.List(quoteAll(words), "or"))
	}
	return ""
}

// columns checks a column or a list of them, and counts them. With expressions
// true an item may be one of those, which is not looked into.
func (o tableOptions) columns(key string, expressions bool) int {
	items, isList := o.values[key].([]any)
	if !isList && o.values[key] != nil {
		items = []any{o.values[key]}
	}
	for i, item := range items {
		name, _ := item.(string)
		switch at := o.listed(o.block, key, i); {
		case isIdentifier(name):
			if o.tableLacks(name) && o.def.Strategy.Type != project.Snapshot {
				o.notOutput(o.missing, "the key", name, at)
			}
		case !expressions || strings.TrimSpace(name) == "" || strings.Contains(name, ";"):
			o.report(o.bad, at, written(at)+" cannot be a `"+key+"`", "name an output column, in quotes")
		}
	}
	return len(items)
}

// The most columns that Redshift takes in a sort key of each style.
const (
	maxCompoundKey    = 400
	maxInterleavedKey = 8
)

func (r *review) redshift(values map[string]any) {
	o := tableOptions{r, "redshift", values, diag.BadRedshift, diag.RedshiftKeyMissing}
	if !o.apply() {
		return
	}
	known := []string{"dist_style", "dist_key", "sort_style", "sort_key"}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, key) {
			o.refuse(key, "`[redshift]` has no key `"+key+"`",
				cmp.Or(diag.DidYouMean(text.Nearest(key, slices.Values(known))), "its keys are "+diag.List(quoteAll(known), "and")))
		}
	}
	switch style, keys := o.choice("dist_style", "auto", "even", "key", "all"), o.columns("dist_key", false); {
	case keys > 1:
		o.refuse("dist_key", "a table has only one `dist_key`", "name one column")
	case style == "key" && keys == 0:
		o.refuse("dist_style", "the style `key` needs a `dist_key`", "name the column to distribute rows by")
	case style != "key" && style != "" && keys > 0:
		o.refuse("dist_style", "the style `"+style+"` takes no `dist_key`", "write `dist_style = \"key\"`, or remove `dist_key`")
	}
	switch style, keys := o.choice("sort_style", "compound", "interleaved", "auto"), o.columns("sort_key", false); {
	case style == "auto" && keys > 0:
		o.refuse("sort_style", "the style `auto` takes no `sort_key`", "remove one of the two")
	case style != "auto" && style != "" && keys == 0:
		o.refuse("sort_style", "the style `"+style+"` needs a `sort_key`", "list the columns to sort by")
	case style == "interleaved" && keys > maxInterleavedKey, keys > maxCompoundKey:
		o.refuse("sort_key", fmt.Sprintf("`sort_key` has %d columns", keys),
			fmt.Sprintf("an interleaved key takes up to %d, and a compound one %d", maxInterleavedKey, maxCompoundKey))
	}
}

func (r *review) clickHouse(values map[string]any) {
	if o := (tableOptions{r, "clickhouse", values, diag.BadClickHouse, diag.ClickHouseKeyMissing}); o.apply() {
		o.columns("order_by", true)
		o.columns("partition_by", true)
	}
}
