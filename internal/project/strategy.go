package project

import (
	"encoding/json"
	"slices"

	"rockygo/internal/project/internal/settings"
)

// The strategy types of a model.
const (
	FullRefresh      = "full_refresh"
	View             = "view"
	MaterializedView = "materialized_view"
	DynamicTable     = "dynamic_table"
	Merge            = "merge"
	DeleteInsert     = "delete_insert"
	Incremental      = "incremental"
	TimeInterval     = "time_interval"
	Microbatch       = "microbatch"
	Ephemeral        = "ephemeral"
	ContentAddressed = "content_addressed"
	Snapshot         = "snapshot"
)

var strategyTypes = []string{
	FullRefresh, View, MaterializedView, DynamicTable, Merge, DeleteInsert,
	Incremental, TimeInterval, Microbatch, Ephemeral, ContentAddressed, Snapshot,
}

// Strategy is how a model is materialised.
type Strategy struct {
	Type string
	Keys *StrategyKeys // nil for the types that take none
}

// StrategyKeys holds the keys of every strategy type. Those of other types are zero.
type StrategyKeys struct {
	_ settings.Open

	TargetLag        string   `toml:"target_lag,required" for:"dynamic_table"`
	UniqueKey        Names    `toml:"unique_key" for:"merge incremental snapshot" required:"merge"`
	UpdateColumns    []string `toml:"update_columns" for:"merge" names:"column"`
	PartitionBy      []string `toml:"partition_by,required" for:"delete_insert" names:"column"`
	StoragePrefix    string   `toml:"storage_prefix,required" for:"content_addressed"`
	PartitionColumns []string `toml:"partition_columns" for:"content_addressed" names:"column"`

	TimestampColumn string   `toml:"timestamp_column" alias:"watermark" for:"incremental microbatch" required:"microbatch" names:"column"`
	FilterColumn    string   `toml:"filter_column" for:"incremental"`
	Lookback        Interval `toml:"lookback" for:"incremental"`
	OnSchemaChange  string   `toml:"on_schema_change" for:"incremental" enum:"fail append_new_columns" default:"fail"`

	TimeColumn         string `toml:"time_column,required" for:"time_interval" names:"column"`
	Granularity        string `toml:"granularity" for:"time_interval microbatch" required:"time_interval" enum:"hour day month year" default:"hour"`
	LookbackPartitions int    `toml:"lookback" for:"time_interval"`
	BatchSize          int    `toml:"batch_size" for:"time_interval" min:"1" default:"1"`
	FirstPartition     string `toml:"first_partition" for:"time_interval"`

	ChangeTest            string         `toml:"strategy" for:"snapshot" enum:"timestamp check"`
	UpdatedAt             string         `toml:"updated_at" for:"snapshot" names:"column"`
	CheckColumns          Names          `toml:"check_cols" for:"snapshot"` // or the one word "all"
	HardDeletes           string         `toml:"hard_deletes" for:"snapshot" enum:"ignore invalidate new_record"`
	InvalidateHardDeletes bool           `toml:"invalidate_hard_deletes" for:"snapshot"`
	MetaColumnNames       map[string]any `toml:"snapshot_meta_column_names" for:"snapshot"`
	ValidToCurrent        string         `toml:"valid_to_current" for:"snapshot"`
}

// SnapshotColumns names what a snapshot keeps beside each row. A name of "" is not kept.
type SnapshotColumns struct{ ValidFrom, ValidTo, IsCurrent, ID, UpdatedAt, IsDeleted string }

// SnapshotColumns applies snapshot_meta_column_names to the usual names.
func (k *StrategyKeys) SnapshotColumns() SnapshotColumns {
	named := func(key, usual string) string {
		if renamed, ok := k.MetaColumnNames[key].(string); ok {
			return renamed
		}
		return usual
	}
	c := SnapshotColumns{
		ValidFrom: named("valid_from", "valid_from"), ValidTo: named("valid_to", "valid_to"),
		ID: named("scd_id", named("snapshot_id", "snapshot_id")), UpdatedAt: named("updated_at", ""),
	}
	if k.MetaColumnNames["is_current"] != false {
		c.IsCurrent = named("is_current", "is_current")
	}
	if k.HardDeletes == "new_record" {
		c.IsDeleted = named("is_deleted", "is_deleted")
	}
	return c
}

// Names lists the columns that are kept.
func (c SnapshotColumns) Names() []string {
	return slices.DeleteFunc([]string{c.ValidFrom, c.ValidTo, c.IsCurrent, c.ID, c.UpdatedAt, c.IsDeleted}, func(name string) bool { return name == "" })
}

// IsPartitioned reports whether the model is built a window of time at a time.
func (s Strategy) IsPartitioned() bool { return s.Type == TimeInterval || s.Type == Microbatch }

// Names is a list of columns, which may be written as a string if it has one.
type Names []string

// DecodeSetting implements settings.Custom.
func (names *Names) DecodeSetting(d *settings.Decoder, n *settings.Node) {
	if n.Kind == settings.String {
		*names = Names{n.Text}
		return
	}
	d.Decode(n, (*[]string)(names))
}

// DecodeSetting implements settings.Custom.
func (s *Strategy) DecodeSetting(d *settings.Decoder, n *settings.Node) {
	s.Type = FullRefresh
	if n.Kind == settings.String {
		d.Fail(n, "write [strategy] and, under it, type = \""+n.Text+"\"", "must be a table, not a string")
		return
	}
	if !d.Expect(n, settings.Table) {
		return
	}
	kind := n.Get("type")
	if kind == nil {
		d.Missing(n, "type")
		return
	}
	if !d.OneOf(kind, strategyTypes) {
		return
	}
	s.Type = kind.Text
	keyless := s.Type == FullRefresh || s.Type == View || s.Type == MaterializedView || s.Type == Ephemeral
	if keyless && len(n.Children) == 1 {
		return
	}
	var block struct {
		Type string `toml:"type"`
		StrategyKeys
	}
	d.DecodeAs(s.Type, n, &block)
	if !keyless {
		s.Keys = &block.StrategyKeys
		s.Keys.check(d, n)
	}
}

// check refuses names that could not safely enter SQL. The compiler has
// diagnostics of its own for the time columns.
func (k *StrategyKeys) check(d *settings.Decoder, n *settings.Node) {
	for _, key := range []string{"unique_key", "update_columns", "partition_by", "partition_columns", "check_cols", "updated_at"} {
		expectIdentifiers(d, n.Get(key))
	}
	if k.TargetLag != "" && !consistsOf(k.TargetLag, " ") {
		d.Fail(n.Get("target_lag"), `write it like "20 minutes" or "downstream"`, "may hold only letters, digits and spaces")
	}
	if renames := n.Get("snapshot_meta_column_names"); renames != nil {
		checkRenames(d, renames)
	}
	if k.InvalidateHardDeletes && k.HardDeletes == "" {
		k.HardDeletes = "invalidate"
	}
}

func checkRenames(d *settings.Decoder, renames *settings.Node) {
	for _, entry := range renames.Children {
		if expectIdentifiers(d, entry); entry.Kind != settings.String && entry.Key != "is_current" {
			d.Fail(entry, "only `is_current` can be left out", "must be the name of a column")
		}
	}
}

// expectIdentifiers checks a string or a list of them. The node may be nil.
func expectIdentifiers(d *settings.Decoder, n *settings.Node) {
	if n == nil {
		return
	}
	if n.Kind == settings.String && !n.Unset && !isIdentifier(n.Text) {
		d.Fail(n, identifierHelp, "is `%s`, which is not an identifier", n.Text)
	}
	for _, item := range n.Children {
		expectIdentifiers(d, item)
	}
}

// MarshalJSON gives the type and its keys, as `rocky compile` prints them.
func (s Strategy) MarshalJSON() ([]byte, error) {
	if s.Keys == nil {
		return json.Marshal(struct {
			Type string `json:"type"`
		}{s.Type})
	}
	k := s.Keys
	out := map[string]any{"type": s.Type}
	switch s.Type {
	case DynamicTable:
		out["target_lag"] = k.TargetLag
	case Merge:
		out["unique_key"], out["update_columns"] = orEmpty(k.UniqueKey), k.UpdateColumns
	case DeleteInsert:
		out["partition_by"] = orEmpty(k.PartitionBy)
	case ContentAddressed:
		out["storage_prefix"], out["partition_columns"] = k.StoragePrefix, orEmpty(k.PartitionColumns)
	case Incremental:
		out["timestamp_column"], out["on_schema_change"] = k.TimestampColumn, k.OnSchemaChange
		out["unique_key"], out["filter_column"], out["lookback"] = k.UniqueKey, orNull(k.FilterColumn), orNull(string(k.Lookback))
	case Microbatch:
		out["timestamp_column"], out["granularity"] = k.TimestampColumn, k.Granularity
	case TimeInterval:
		out["time_column"], out["granularity"], out["first_partition"] = k.TimeColumn, k.Granularity, orNull(k.FirstPartition)
		out["lookback"], out["batch_size"] = k.LookbackPartitions, k.BatchSize
	case Snapshot:
		out["unique_key"], out["strategy"], out["updated_at"] = orEmpty(k.UniqueKey), orNull(k.ChangeTest), orNull(k.UpdatedAt)
		out["check_cols"], out["hard_deletes"] = k.CheckColumns, orNull(k.HardDeletes)
	}
	return json.Marshal(out)
}

func orEmpty(list []string) []string { return append([]string{}, list...) }

func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}
