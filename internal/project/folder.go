package project

import (
	"maps"
	"slices"

	"rockygo/internal/project/internal/settings"
)

// folder holds the settings that one directory shares with its models.
type folder struct {
	parent   *folder
	defaults defaults
	groups   map[string]*group
	tests    namedTests
}

// defaults is a _defaults.toml, which only its own directory inherits.
type defaults struct {
	_ settings.Open

	Target struct {
		_ settings.Open

		Catalog *string `toml:"catalog"`
		Schema  *string `toml:"schema"`
	} `toml:"target"`
	Strategy  *Strategy  `toml:"strategy"`
	Freshness *Freshness `toml:"freshness"`
	Intent    string     `toml:"intent"`

	Name      perModel `toml:"name"`
	DependsOn perModel `toml:"depends_on"`
	Sources   perModel `toml:"sources"`

	source *source
	broken bool
}

// perModel is a key that makes no sense as a default.
type perModel struct{}

// DecodeSetting implements settings.Custom.
func (*perModel) DecodeSetting(d *settings.Decoder, n *settings.Node) {
	d.Fail(n, "move it to the model's sidecar", "belongs to one model, so it cannot be a default")
}

// group is a groups/NAME.toml.
type group struct {
	SchemaTemplate string            `toml:"schema_template"`
	Strategy       *Strategy         `toml:"strategy"`
	Tags           map[string]string `toml:"tags"`
	Governance     struct {
		Tags map[string]string `toml:"tags"`
	} `toml:"governance"`
	Enforce bool `toml:"enforce"`
	Owner   struct {
		Name  string `toml:"name"`
		Email string `toml:"email"`
	} `toml:"owner"`

	source *source
}

// namedTests is a test_definitions.toml.
type namedTests struct {
	byName map[string]Assertion
	source *source
	broken bool
}

// findGroup looks in the folder and then in its parents.
func (f *folder) findGroup(name string) *group {
	for ; f != nil; f = f.parent {
		if g := f.groups[name]; g != nil {
			return g
		}
	}
	return nil
}

func (f *folder) groupNames() []string {
	var names []string
	for ; f != nil; f = f.parent {
		names = slices.AppendSeq(names, maps.Keys(f.groups))
	}
	return names
}

// findTest looks in the folder and then in its parents. A broken file may hold
// any name, so it counts as a find: its own fault is the one to report.
func (f *folder) findTest(name string) (Assertion, bool) {
	for ; f != nil; f = f.parent {
		if test, ok := f.tests.byName[name]; ok || f.tests.broken {
			return test, true
		}
	}
	return Assertion{}, false
}

func (f *folder) testNames() []string {
	var names []string
	for ; f != nil; f = f.parent {
		names = slices.AppendSeq(names, maps.Keys(f.tests.byName))
	}
	return names
}
