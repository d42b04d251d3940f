package project

import "rockygo/internal/project/internal/settings"

// Checks is [pipeline.NAME.checks]: tests of the data that a pipeline handles.
type Checks struct {
	Enabled             bool            `toml:"enabled"`
	FailOnError         bool            `toml:"fail_on_error" default:"true"`
	RowCount            CheckSwitch     `toml:"row_count"`
	ColumnMatch         CheckSwitch     `toml:"column_match"`
	Freshness           *FreshnessCheck `toml:"freshness"`
	NullRate            *NullRateCheck  `toml:"null_rate"`
	Custom              []CustomCheck   `toml:"custom"`
	CrossSourceOverlap  *OverlapCheck   `toml:"cross_source_overlap"`
	Assertions          []Assertion     `toml:"assertions"`
	AnomalyThresholdPct float64         `toml:"anomaly_threshold_pct" default:"50"`
	Quarantine          Quarantine      `toml:"quarantine"`
}

// CheckSwitch is a check written as a boolean or as a table.
type CheckSwitch struct {
	_ settings.Open

	Enabled  bool   `toml:"enabled"`
	Severity string `toml:"severity" enum:"error warning" default:"error"`
}

// DecodeSetting implements settings.Custom.
func (s *CheckSwitch) DecodeSetting(d *settings.Decoder, n *settings.Node) {
	type tagged CheckSwitch
	if n.Kind == settings.Table {
		d.Decode(n, (*tagged)(s))
		return
	}
	d.Decode(nil, (*tagged)(s))
	d.Decode(n, &s.Enabled)
}

// FreshnessCheck limits the age of a table's newest row.
type FreshnessCheck struct {
	ThresholdSeconds int64  `toml:"threshold_seconds,required"`
	Severity         string `toml:"severity" enum:"error warning" default:"error"`
	Overrides        Inert  `toml:"overrides"`
}

// NullRateCheck limits the share of NULLs in some columns.
type NullRateCheck struct {
	Columns       []string `toml:"columns,required"`
	Threshold     float64  `toml:"threshold,required"`
	SamplePercent int      `toml:"sample_percent" default:"10" max:"100"`
	Severity      string   `toml:"severity" enum:"error warning" default:"error"`
}

// CustomCheck limits the number that a query returns.
type CustomCheck struct {
	Name      string `toml:"name,required"`
	SQL       string `toml:"sql,required"`
	Threshold int64  `toml:"threshold"`
	Severity  string `toml:"severity" enum:"error warning" default:"error"`
}

// OverlapCheck limits the keys that several sources share.
type OverlapCheck struct {
	Keys           []string `toml:"keys"`
	KeyExpr        string   `toml:"key_expr"`
	MaxOverlapRows int64    `toml:"max_overlap_rows"`
	Sample         int      `toml:"sample" default:"20"`
	Severity       string   `toml:"severity" enum:"error warning" default:"error"`
}

// Quarantine sets aside the rows that fail assertions.
type Quarantine struct {
	Enabled          bool   `toml:"enabled"`
	Mode             string `toml:"mode" enum:"split tag drop" default:"split"`
	SuffixValid      string `toml:"suffix_valid" default:"__valid"`
	SuffixQuarantine string `toml:"suffix_quarantine" default:"__quarantine"`
}
