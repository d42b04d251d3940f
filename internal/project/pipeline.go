package project

import "rockygo/internal/project/internal/settings"

// The pipeline types.
const (
	ReplicationPipeline    = "replication"
	TransformationPipeline = "transformation"
	QualityPipeline        = "quality"
	SnapshotPipeline       = "snapshot"
	LoadPipeline           = "load"
)

var pipelineTypes = []string{ReplicationPipeline, TransformationPipeline, QualityPipeline, SnapshotPipeline, LoadPipeline}

const defaultModels = "models/**"

// Pipeline is one [pipeline.NAME]. The keys of other types are zero.
type Pipeline struct {
	_ settings.Open

	Name      string
	Type      string         `toml:"type" default:"replication"`
	DependsOn []string       `toml:"depends_on" names:"pipeline"`
	Source    PipelineSource `toml:"source,required" for:"replication snapshot"`
	Target    PipelineTarget `toml:"target,required"`
	Checks    Checks         `toml:"checks" required:"quality"`
	Execution Execution      `toml:"execution"`
	Schedule  *Schedule      `toml:"schedule"`

	Strategy          string           `toml:"strategy" for:"replication" default:"incremental"`
	TimestampColumn   string           `toml:"timestamp_column" for:"replication" default:"_fivetran_synced"`
	MergeKeys         []string         `toml:"merge_keys" for:"replication"`
	MergeKeysFallback []string         `toml:"merge_keys_fallback" for:"replication"`
	MetadataColumns   []MetadataColumn `toml:"metadata_columns" for:"replication"`
	PruneUnchanged    bool             `toml:"prune_unchanged" for:"replication"`
	TableOverrides    []TableOverride  `toml:"table_overrides" for:"replication"`

	Models  string           `toml:"models" for:"transformation" default:"models/**"` // see Config.ModelsDir
	Sources []DeclaredSource `toml:"sources" for:"transformation"`

	Tables []QualityTable `toml:"tables" for:"quality"`

	UniqueKey             []string `toml:"unique_key,required" for:"snapshot"`
	UpdatedAt             string   `toml:"updated_at,required" for:"snapshot"`
	InvalidateHardDeletes bool     `toml:"invalidate_hard_deletes" for:"snapshot"`

	SourceDir string        `toml:"source_dir,required" for:"load"`
	Format    string        `toml:"format" for:"load" enum:"csv parquet json_lines"`
	Options   LoadOptions   `toml:"options" for:"load"`
	Contract  *LoadContract `toml:"contract" for:"load"`
}

// Pipelines are the pipelines in file order.
type Pipelines []*Pipeline

// DecodeSetting implements settings.Custom.
func (list *Pipelines) DecodeSetting(d *settings.Decoder, n *settings.Node) {
	if !d.Expect(n, settings.Table) {
		return
	}
	for _, entry := range n.Children {
		variant := ReplicationPipeline
		if kind := entry.Get("type"); kind != nil {
			if !d.OneOf(kind, pipelineTypes) {
				continue
			}
			variant = kind.Text
		} else if entry.Get("models") != nil && entry.Get("source") == nil {
			d.Fail(entry, `add type = "transformation"`, "has no `type`, so it is a replication pipeline and needs the key `source`")
			continue
		}
		p := &Pipeline{Name: entry.Key}
		d.DecodeAs(variant, entry, p)
		*list = append(*list, p)
	}
}

func (list Pipelines) names() []string {
	names := make([]string, len(list))
	for i, p := range list {
		names[i] = p.Name
	}
	return names
}

// PipelineSource is what a replication or snapshot pipeline reads.
type PipelineSource struct {
	Adapter       string        `toml:"adapter" names:"adapter"` // resolved on loading
	Catalog       string        `toml:"catalog" required:"snapshot"`
	Schema        string        `toml:"schema,required" for:"snapshot"`
	Table         string        `toml:"table,required" for:"snapshot"`
	Discovery     Discovery     `toml:"discovery" for:"replication"`
	SchemaPattern SchemaPattern `toml:"schema_pattern,required" for:"replication"`
}

// Discovery is how a replication pipeline finds its source schemas.
type Discovery struct {
	Adapter          string `toml:"adapter" names:"adapter"` // resolved on loading
	ReportNewSources bool   `toml:"report_new_sources"`
	OnCollision      string `toml:"on_collision" enum:"off warn error" default:"off"`
	Sync             Inert  `toml:"sync"`
	AllowSyncTrigger Inert  `toml:"allow_sync_trigger"`
}

// SchemaPattern splits a source schema's name into components.
type SchemaPattern struct {
	Prefix     string   `toml:"prefix,required"`
	Separator  string   `toml:"separator,required"`
	Components []string `toml:"components,required"` // "name..." takes several segments
}

// PipelineTarget is where a pipeline writes.
type PipelineTarget struct {
	Adapter    string     `toml:"adapter" names:"adapter"` // resolved on loading
	Governance Governance `toml:"governance" for:"replication transformation snapshot load"`

	CatalogTemplate string  `toml:"catalog_template,required" for:"replication"`
	SchemaTemplate  string  `toml:"schema_template,required" for:"replication"`
	Separator       *string `toml:"separator" for:"replication"` // nil is the pattern's

	Catalog string `toml:"catalog,required" for:"snapshot load"`
	Schema  string `toml:"schema,required" for:"snapshot load"`
	Table   string `toml:"table" for:"snapshot load" required:"snapshot"`
}

// Governance is what a pipeline creates, tags and grants.
type Governance struct {
	AutoCreateCatalogs bool              `toml:"auto_create_catalogs"`
	AutoCreateSchemas  bool              `toml:"auto_create_schemas"`
	Tags               map[string]string `toml:"tags"`
	TagPrefix          string            `toml:"tag_prefix"`
	Grants             []Grant           `toml:"grants"`
	SchemaGrants       []Grant           `toml:"schema_grants"`
	Isolation          *Isolation        `toml:"isolation"`
}

// Grant gives permissions to a principal.
type Grant struct {
	Principal   string   `toml:"principal,required"`
	Permissions []string `toml:"permissions,required"`
}

// Isolation restricts a catalog to some workspaces.
type Isolation struct {
	Enabled    bool               `toml:"enabled"`
	Workspaces []WorkspaceBinding `toml:"workspace_ids"`
}

// WorkspaceBinding is one workspace's access to a catalog.
type WorkspaceBinding struct {
	ID          int64  `toml:"id,required"`
	BindingType string `toml:"binding_type" enum:"READ_WRITE READ_ONLY" default:"READ_WRITE"`
}

// MetadataColumn is a column added to every copied table.
type MetadataColumn struct {
	Name  string `toml:"name,required"`
	Type  string `toml:"type,required"`
	Value string `toml:"value,required"`
}

// TableOverride changes how some tables are copied. Zero fields change nothing.
type TableOverride struct {
	Match             TableMatch `toml:"match"`
	Strategy          string     `toml:"strategy"`
	TimestampColumn   string     `toml:"timestamp_column"`
	MergeKeys         []string   `toml:"merge_keys"`
	MergeKeysFallback []string   `toml:"merge_keys_fallback"`
	Enabled           *bool      `toml:"enabled"`
}

// TableMatch picks the tables of an override.
type TableMatch struct {
	Connector string  `toml:"connector"`
	Table     *string `toml:"table"` // a name or a glob
}

// DeclaredSource is an external table that a transformation pipeline declares.
type DeclaredSource struct {
	Catalog   string           `toml:"catalog"`
	Schema    string           `toml:"schema,required"`
	Table     string           `toml:"table,required"`
	Freshness *SourceFreshness `toml:"freshness"`
}

// SourceFreshness is how stale a declared source may become.
type SourceFreshness struct {
	LoadedAtField string   `toml:"loaded_at_field,required"`
	WarnAfter     Duration `toml:"warn_after"`
	ErrorAfter    Duration `toml:"error_after"`
	Filter        string   `toml:"filter"`
}

// QualityTable is a table, or with no Table a whole schema, to be checked.
type QualityTable struct {
	Catalog string `toml:"catalog,required"`
	Schema  string `toml:"schema,required"`
	Table   string `toml:"table"`
}

// LoadOptions is how a load pipeline reads files.
type LoadOptions struct {
	BatchSize     int               `toml:"batch_size" default:"10000"`
	CreateTable   bool              `toml:"create_table" default:"true"`
	TruncateFirst bool              `toml:"truncate_first"`
	ColumnTypes   map[string]string `toml:"column_types"`
	FileOptions
}

// FileOptions is how a seed or a file to load is written, where the file does not show it.
type FileOptions struct {
	Delimiter        string `toml:"csv_delimiter"`
	HasHeader        bool   `toml:"csv_has_header" default:"true"`
	Encoding         string `toml:"encoding"`
	DecimalSeparator string `toml:"decimal_separator" enum:". ,"`
	DateOrder        string `toml:"date_order" enum:"dmy mdy ymd"`
	SkipRows         int    `toml:"skip_rows"`
	FooterRows       *int   `toml:"footer_rows" max:"1000"`
}

// LoadContract is what a loaded file must satisfy.
type LoadContract struct {
	_ settings.Open

	RequiredColumns    []RequiredColumn `toml:"required_columns"`
	ProtectedColumns   []string         `toml:"protected_columns"`
	AllowedTypeChanges []TypeChange     `toml:"allowed_type_changes"`
}

// RequiredColumn is a column that a loaded file must have.
type RequiredColumn struct {
	_ settings.Open

	Name     string `toml:"name,required"`
	Type     string `toml:"type,required"`
	Nullable bool   `toml:"nullable" default:"true"`
}

// TypeChange is a change of column type that a load contract permits.
type TypeChange struct {
	_ settings.Open

	From string `toml:"from,required"`
	To   string `toml:"to,required"`
}

// Execution is how many tables a pipeline works on, and when it gives up.
type Execution struct {
	Concurrency       Concurrency `toml:"concurrency"`
	FailFast          bool        `toml:"fail_fast"`
	ErrorRateAbortPct int         `toml:"error_rate_abort_pct" default:"50" max:"100"`
	TableRetries      int         `toml:"table_retries" default:"1"`
}

// Concurrency is a fixed number of tables at once. Zero is "adaptive".
type Concurrency int

// DecodeSetting implements settings.Custom.
func (c *Concurrency) DecodeSetting(d *settings.Decoder, n *settings.Node) {
	if n.Kind == settings.String && n.Text == "adaptive" {
		return
	}
	if n.Kind == settings.Integer && n.Text != "0" {
		d.Decode(n, (*int)(c))
		return
	}
	d.Fail(n, "", `must be "adaptive" or an integer of at least 1`)
}

// Schedule says when a pipeline is due.
type Schedule struct {
	Cron           string        `toml:"cron"`
	Timezone       string        `toml:"timezone"` // "" is the project's
	After          []string      `toml:"after" names:"pipeline"`
	Freshness      bool          `toml:"freshness"`
	Catchup        string        `toml:"catchup" default:"latest"`
	Retry          ScheduleRetry `toml:"retry"`
	TimeoutMinutes int           `toml:"timeout_minutes"`
	Enabled        bool          `toml:"enabled" default:"true"`
}

// ScheduleRetry is how often a failed scheduled run is repeated.
type ScheduleRetry struct {
	Max int `toml:"max"`
}
