package lsp

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rockygo/compiler"
	"rockygo/internal/project"
	"rockygo/internal/store"
	"rockygo/internal/text"
	"rockygo/internal/workspace"
	"rockygo/schemacache"
)

// contents lists, for each kind of file, texts that make and mend faults in the others.
var contents = map[string][]string{
	".sql": {
		"select id, route, fare from raw.crossings", "select id, '🌊' as tide from raw.crossings\r\n", "select * from trips",
		"select fare,\n  tide from takings", "select best from extra", "select height as id from raw.tides", "select (", "",
	},
	".rocky": {"from trips\nselect { fare, tide }", "from raw.crossings\nderive { best: fare }\n", "let t = from takings\nfrom t\nwhere", ""},
	".toml": {
		"", "name = \"extra\"\n", "depends_on = [\"takings\"]\n", "[target]\ntable = \"trips\"\n", "[target", "colour = 1\n",
		"group = 'g'\n", "strategy = { type = 'merge', unique_key = ['tide'] }\n",
	},
	".contract.toml": {"[[columns]]\nname = 'fare'\nnullable = false\n", "rules.required = ['tide', 'best']", "columns = [{ name = 'id', type = 'Date' }]", "[["},
	".json":          {`{"version": 1, "tables": {}}`, `{"version": 1, "tables": {"raw.crossings": [{"name": "id"}, {"name": "tide"}]}}`},
}

var editedFiles = []string{
	trips, takings, "models/more/extra.sql", "models/more/trips.sql",
	"models/trips.toml", "models/marts/takings.toml", "models/marts/_defaults.toml", schemacache.FileName,
	"models/more/piped.rocky", "models/marts/takings.rocky", "models/groups/g.toml", "models/_defaults.toml",
	"models/trips.contract.toml", "contracts/trips.contract.toml", "contracts/extra.contract.toml",
}

func TestDiagnosticsEqualAFreshCompile(t *testing.T) {
	defaultFlags(t, map[string]string{"rapid.seed": "7", "rapid.checks": "20", "rapid.steps": "25", "rapid.nofailfile": "true"})
	rapid.Check(t, func(r *rapid.T) {
		s := editSession{start(newDisk(t, ferries).reportingTo(r)), map[string]string{}}
		r.Repeat(map[string]func(*rapid.T){
			"replace": s.replaceText, "type": s.typeText, "close": s.closeFile,
			"write": s.writeFile, "remove": s.removeFile, "rewarm": s.rewarm,
			"": func(r *rapid.T) {
				if rapid.Bool().Draw(r, "pause") { // or else the next edit interrupts this one
					s.compare()
				}
			},
		})
		s.compare()
	})
}

// defaultFlags sets the flags that the command line has not.
func defaultFlags(t *testing.T, values map[string]string) {
	for name, value := range values {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			must(t, f.Value.Set(value))
		}
	}
}

func (d disk) reportingTo(t tester) disk { return disk{t, d.dir} }

type editSession struct {
	*editor
	unsaved map[string]string
}

func drawFile(r *rapid.T) (name, content string) {
	name = rapid.SampledFrom(editedFiles).Draw(r, "file")
	kind := path.Ext(name)
	if strings.HasSuffix(name, ".contract.toml") {
		kind = ".contract.toml"
	}
	return name, rapid.SampledFrom(contents[kind]).Draw(r, "content")
}

func (s editSession) drawOpen(r *rapid.T, wanted func(name string) bool) string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.unsaved)), func(name string) bool { return !wanted(name) })
	if len(names) == 0 {
		r.Skip("no such file is open")
	}
	return rapid.SampledFrom(names).Draw(r, "open file")
}

func (s editSession) replaceText(r *rapid.T) {
	name, content := drawFile(r)
	s.unsaved[name] = content
	s.set(name, content)
}

func (s editSession) typeText(r *rapid.T) {
	name := s.drawOpen(r, func(name string) bool { return name != schemacache.FileName })
	file := &text.File{Text: s.unsaved[name]}
	from := position{rapid.IntRange(0, 1).Draw(r, "line"), rapid.IntRange(0, 40).Draw(r, "column")}
	to := position{from.Line, from.Character + rapid.IntRange(0, 4).Draw(r, "deleted")}
	typed := rapid.SampledFrom([]string{"", "x", ", tide", "é🌊", "\n", "'"}).Draw(r, "typed")
	offset := func(p position) uint32 {
		return file.Offset(text.Position{Line: p.Line, Column: p.Character}, text.UTF16)
	}
	s.unsaved[name] = file.Text[:offset(from)] + typed + file.Text[offset(to):]
	s.change(name, object{"range": wireRange{from, to}, "text": typed})
}

func (s editSession) closeFile(r *rapid.T) {
	name := s.drawOpen(r, func(string) bool { return true })
	delete(s.unsaved, name)
	s.close(name)
}

func (s editSession) writeFile(r *rapid.T) { s.write(drawFile(r)) }

func (s editSession) removeFile(r *rapid.T) {
	s.remove(rapid.SampledFrom(append([]string{"models/more", "models/marts", "models/groups", "contracts"}, editedFiles...)).Draw(r, "file"))
}

func (s editSession) rewarm(r *rapid.T) {
	table := rapid.SampledFrom([]string{"tides", "crossings"}).Draw(r, "table")
	column := rapid.SampledFrom([]string{"height", "fare"}).Draw(r, "column")
	must(r, s.cache().Put([]schemacache.Table{sourceTable(table, 0, "id", column)}))
}

// compare waits until the editor shows what a compile from nothing says.
func (s editSession) compare() {
	want := s.compile()
	s.await(func() string {
		var got []string
		for name, last := range s.latest {
			for _, d := range last.Diagnostics {
				got = append(got, fmt.Sprint(name, " ", d.Range, " ", d.Code, " ", d.Message))
			}
		}
		for name, version := range s.versions {
			if s.latest[name].Version != version {
				return name + " is unanswered"
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			return fmt.Sprintf("the editor shows\n%s\na compile says\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		return ""
	})
	for name, pulled := range s.pullAll() {
		if one := s.pull(name, "").Items; !slices.Equal(one, pulled) {
			s.t.Fatalf("%s has %v when pulled alone, and %v with the rest", name, one, pulled)
		}
	}
}

func (s editSession) compile() (list []string) {
	overlay := project.Overlay{}
	for name, content := range s.unsaved {
		overlay[s.path(name)] = content
	}
	state, err := store.Locate(s.dir, "", "")
	must(s.t, err)
	files, err := workspace.Load(workspace.Options{ConfigPath: s.path("rocky.toml"), State: state, Overlay: overlay})
	must(s.t, err)
	found, err := compiler.New(files.Inputs()).Diagnostics(context.Background())
	must(s.t, err)
	for _, d := range found {
		start, end := d.At.File.Position(d.At.Start, text.UTF16), d.At.File.Position(d.At.End, text.UTF16)
		name := filepath.ToSlash(strings.TrimPrefix(d.At.File.Path, s.dir))[1:]
		if d.Help != "" {
			d.Message += "\nhelp: " + d.Help
		}
		list = append(list, fmt.Sprintf("%s %d:%d-%d:%d %s %s", name, start.Line, start.Column, end.Line, end.Column, d.Code, d.Message))
	}
	slices.Sort(list)
	return slices.Compact(list)
}
