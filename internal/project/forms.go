package project

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"rockygo/internal/project/internal/settings"
	"rockygo/internal/text"
)

// Form is what a setting may look like.
type Form = settings.Form

// Key is one key of a table's Form.
type Key = settings.Key

// FileKind is a kind of settings file.
type FileKind string

// The kinds of settings file. Front matter holds SidecarSettings.
const (
	ConfigSettings   FileKind = "config"
	SidecarSettings  FileKind = "sidecar"
	DefaultsSettings FileKind = "defaults"
	GroupSettings    FileKind = "group"
	ContractSettings FileKind = "contract"
	TestSettings     FileKind = "tests"
)

// What a Form's Names can be.
const (
	NamesModel    = "model"
	NamesColumn   = "column" // of the model that the file is about
	NamesAdapter  = "adapter"
	NamesPipeline = "pipeline"
	NamesGroup    = "group"
	NamesTest     = "test"
	NamesType     = "type" // of a column in a contract
)

// Forms describes each kind of settings file. The result is read-only.
var Forms = sync.OnceValue(func() map[FileKind]*Form { return describeFiles(keyDoc) })

func describeFiles(doc func(owner, key string) string) map[FileKind]*Form {
	d := &describer{settings.Describer{Doc: doc}}
	d.Custom = d.custom
	config := d.Describe(reflect.TypeFor[Config]())
	for _, section := range []string{"adapter", "pipeline", "hook", "role"} {
		keyOf(config, section).Alias = section + "s"
	}
	return map[FileKind]*Form{
		ConfigSettings:   config,
		SidecarSettings:  d.Describe(reflect.TypeFor[sidecar]()),
		DefaultsSettings: d.Describe(reflect.TypeFor[defaults]()),
		GroupSettings:    d.Describe(reflect.TypeFor[group]()),
		ContractSettings: d.Describe(reflect.TypeFor[Contract]()),
		TestSettings:     d.Describe(reflect.TypeFor[map[string]Assertion]()),
	}
}

type describer struct{ settings.Describer }

// custom mirrors the DecodeSetting methods.
func (d *describer) custom(t reflect.Type) *Form {
	switch reflect.New(t).Interface().(type) {
	case *perModel:
		return nil
	case *Inert:
		return &Form{Inert: true}
	case *Secret, *Interval:
		return &Form{Type: "string"}
	case *Names:
		return oneOrMany(&Form{Type: "string", Names: NamesColumn})
	case *Concurrency:
		return either(&Form{Type: "string", Enum: []string{"adaptive"}}, &Form{Type: "integer", Min: 1})
	case *CheckSwitch:
		return either(&Form{Type: "boolean"}, d.Tags(t))
	case *AdapterExtra:
		extra := d.Tags(t)
		extra.Open = true // for the types that have no keys of their own
		return extra
	case *Mask:
		strategy := &Form{Type: "string", Enum: maskStrategies}
		return byName(either(strategy, byName(strategy)))
	case *Assertion:
		return tagged(d.Tags(t), assertionTypes)
	case *Strategy:
		strategy := d.Tags(reflect.TypeFor[StrategyKeys]())
		strategy.Keys = slices.Insert(strategy.Keys, 0, Key{Name: "type", Doc: d.Doc("StrategyKeys", "type")})
		return tagged(strategy, strategyTypes)
	case *Pipelines:
		pipeline := tagged(d.Tags(reflect.TypeFor[Pipeline]()), pipelineTypes)
		return either(pipeline, byName(pipeline))
	case *Adapters:
		var types []string
		for _, t := range adapterTypes {
			types = append(types, t.name)
		}
		adapter := tagged(d.Tags(reflect.TypeFor[Adapter]()), types)
		return either(adapter, byName(adapter))
	case *Hooks:
		hooks := d.events(reflect.TypeFor[CommandHook]())
		hooks.Keys = append(hooks.Keys, Key{Name: "webhooks", Form: d.events(reflect.TypeFor[Webhook]()), Doc: d.Doc("Hooks", "webhooks")})
		return hooks
	}
	panic(fmt.Sprintf("project: %s decodes itself, and has no form", t))
}

func (d *describer) events(hook reflect.Type) *Form {
	events, form := &Form{Type: "object", Open: true}, oneOrMany(d.Tags(hook))
	for _, event := range hookEvents {
		events.Keys = append(events.Keys, Key{Name: event, Form: form, Doc: d.Doc("Hooks", event)})
	}
	return events
}

func either(forms ...*Form) *Form { return &Form{Either: forms} }
func oneOrMany(one *Form) *Form   { return either(&Form{Type: "array", Items: one}, one) }
func byName(value *Form) *Form    { return &Form{Type: "object", Items: value} }

// tagged makes an object's `type` choose among variants.
func tagged(object *Form, variants []string) *Form {
	kind := keyOf(object, "type")
	object.Tagged, kind.Form, kind.Required = true, &Form{Type: "string", Enum: variants}, kind.Default == nil
	return object
}

func keyOf(object *Form, name string) *Key {
	return &object.Keys[slices.IndexFunc(object.Keys, func(k Key) bool { return k.Name == name })]
}

//go:embed keys.toml
var keysFile string

var keyDocs = sync.OnceValue(func() *settings.Node {
	file := &text.File{Text: keysFile}
	doc, _ := settings.ParseVerbatim(file, whole(file))
	return doc.Root
})

func keyDoc(owner, key string) string {
	if line := keyDocs().Get(owner, key); line != nil {
		return line.Text
	}
	return ""
}

// KindOf tells by its name what kind of settings a TOML file that is no query's
// sidecar holds. Any name that is not reserved is that of a sidecar.
func KindOf(path string) FileKind {
	name := strings.ToLower(filepath.Base(path))
	switch stem, _ := splitExtension(name); {
	case name == ConfigName:
		return ConfigSettings
	case stem == defaultsStem:
		return DefaultsSettings
	case stem == testsStem:
		return TestSettings
	case strings.HasSuffix(stem, contractSuffix):
		return ContractSettings
	case filepath.Base(filepath.Dir(path)) == groupsFolder:
		return GroupSettings
	}
	return SidecarSettings
}

// FrontMatter returns the span of the settings at the top of a .sql file. If
// they are never closed, they run to its end.
func FrontMatter(src string) (_ text.Span, found bool) {
	block, found := findFrontMatter(src)
	if found && block.bodyStart == 0 {
		return text.SpanOf(nextLine(src, int(block.opening.End)), len(src)), true
	}
	return block.settings, found
}
