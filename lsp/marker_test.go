package lsp

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// A marker test is an archive in testdata/marker: a project, with what the server
// must say written beside the text that it is about.
//
//	select 9.5 as amount --@loc(amt, "amount")
//	select amuont from orders --@diag("amuont", re"did you mean amount")
//
// Markers begin with --@, or #@ in TOML, and a line may have several. They are
// cut out before the server sees the file; on a line of their own they are about
// the line above. An argument is a Go string, a regular expression (re"..."), a
// number or a bare word. As a place, a word is a name given by loc, a regular
// expression is its first match in the line (or that match's first group), and a
// string is its first occurrence there, or the point at a ‸ in it.
//
// Files with markers are opened, and the others stay closed. An error or warning
// with no diag marker fails the test, unless the archive's comment has the line
// "ignore diagnostics". The comment line "crlf" gives all files those endings.
//
// Files named @name or @name/path are golden, and not part of the project.
// capabilities.json replaces the client's capabilities. rocky.toml and
// rocky.schemas.json default to those of ferries.
func TestMarkers(t *testing.T) {
	archives, err := filepath.Glob("testdata/marker/*.txtar")
	must(t, err)
	for _, path := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			must(t, err)
			newMarkerTest(t, path, archive).run()
		})
	}
}

// verbs says what each marker checks. A feature's test file adds its own in init.
var verbs = map[string]func(marker){}

// capable is a client that can do all that the server makes use of, but pull.
const capable = `{
	"workspace": {"applyEdit": true, "workspaceEdit": {"documentChanges": true, "resourceOperations": ["create", "rename", "delete"]}},
	"textDocument": {
		"codeAction": {"isPreferredSupport": true, "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "refactor", "source"]}}},
		"completion": {"completionItem": {"snippetSupport": true, "labelDetailsSupport": true}},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
		"rename": {"prepareSupport": true},
		"signatureHelp": {"signatureInformation": {"activeParameterSupport": true, "parameterInformation": {"labelOffsetSupport": true}}}
	}
}`

type markerTest struct {
	*editor
	test    *testing.T
	files   map[string]string // the project, without its markers
	goldens map[string]string // by name, without the @
	places  map[string]place
	markers []marker
	options []string
}

// marker is one check. It is a tester whose failures name its line.
type marker struct {
	*markerTest
	verb   string
	args   []argument
	file   string
	line   int    // of the file, from 0
	origin string // its line in the archive
}

type argument struct {
	text    string
	word    bool
	pattern *regexp.Regexp
}

// place is a range of a project's file.
type place struct {
	file string
	wireRange
}

func (p place) String() string { return p.file + ":" + p.wireRange.String() }

type wireLocation struct {
	URI   string
	Range wireRange
}

func (e *editor) placeOf(at wireLocation) place { return place{e.name(at.URI), at.Range} }

func newMarkerTest(t *testing.T, path string, archive *txtar.Archive) *markerTest {
	mt := &markerTest{
		test: t, files: map[string]string{}, goldens: map[string]string{}, places: map[string]place{},
		options: strings.Split(string(archive.Comment), "\n"),
	}
	for _, file := range txtar.Parse([]byte(ferries)).Files[:2] {
		mt.files[file.Name] = string(file.Data)
	}
	offered, line := json.RawMessage(capable), len(mt.options)
	for _, file := range archive.Files {
		content := string(file.Data)
		if name, golden := strings.CutPrefix(file.Name, "@"); golden {
			mt.goldens[name] = mt.withEndings(content)
		} else if name == "capabilities.json" {
			offered = file.Data
		} else {
			mt.files[name] = mt.withEndings(mt.cutMarkers(name, content, path, line+1))
		}
		line += 1 + strings.Count(content, "\n")
	}
	d := newDisk(t, "")
	for name, content := range mt.files {
		d.write(name, content)
	}
	mt.editor = startWith(d, object{"rootUri": d.uri(""), "capabilities": offered})
	return mt
}

func (mt *markerTest) withEndings(content string) string {
	if slices.Contains(mt.options, "crlf") {
		return strings.ReplaceAll(content, "\n", "\r\n")
	}
	return content
}

var (
	markerStart    = regexp.MustCompile(` ?(?:--|#)@\w+\(`)
	markerVerb     = regexp.MustCompile(`^[\s,]*(?:--|#)?@?(\w+)\(`)
	markerArgument = regexp.MustCompile(`^\s*(?:(re)?("(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `)|([\w.-]+))\s*,?\s*`)
)

func (mt *markerTest) cutMarkers(name, content, archive string, firstLine int) string {
	var kept []string
	for i, line := range strings.Split(content, "\n") {
		at := markerStart.FindStringIndex(line)
		if at == nil {
			kept = append(kept, line)
			continue
		}
		if before := line[:at[0]]; strings.TrimSpace(before) != "" || len(kept) == 0 {
			kept = append(kept, before)
		}
		for rest := line[at[0]:]; strings.TrimSpace(rest) != ""; {
			m := marker{markerTest: mt, file: name, line: len(kept) - 1, origin: fmt.Sprintf("%s:%d", archive, firstLine+i)}
			rest = m.parse(rest)
			mt.markers = append(mt.markers, m)
		}
	}
	return strings.Join(kept, "\n")
}

func (m *marker) parse(source string) (rest string) {
	head := markerVerb.FindStringSubmatch(source)
	if head == nil {
		m.Fatalf("expected a marker at %q", source)
	}
	for m.verb, rest = head[1], source[len(head[0]):]; !strings.HasPrefix(rest, ")"); {
		parts := markerArgument.FindStringSubmatch(rest)
		if parts == nil {
			m.Fatalf("expected an argument at %q", rest)
		}
		arg := argument{text: parts[3], word: true}
		if quoted := parts[2]; parts[1] == "re" {
			arg = argument{text: quoted, pattern: regexp.MustCompile(quoted[1 : len(quoted)-1])}
		} else if quoted != "" {
			unquoted, err := strconv.Unquote(quoted)
			must(m, err)
			arg = argument{text: unquoted}
		}
		m.args, rest = append(m.args, arg), rest[len(parts[0]):]
	}
	return rest[1:]
}

func (mt *markerTest) run() {
	for _, m := range mt.markers {
		if mt.versions[m.file] == 0 {
			mt.open(m.file)
		}
		if m.verb == "loc" {
			mt.places[m.text(0)] = m.place(1)
		}
	}
	mt.checkDiagnostics()
	for _, m := range mt.markers {
		if check := verbs[m.verb]; check != nil {
			check(m)
		} else if m.verb != "loc" && m.verb != "diag" {
			m.Errorf("there is no such verb")
		}
	}
}

// checkDiagnostics serves diag(place, pattern), where the pattern is put to the
// code and the message, as in "E039: unknown column".
func (mt *markerTest) checkDiagnostics() {
	found := mt.pullAll()
	for _, m := range mt.markers {
		if m.verb != "diag" {
			continue
		}
		at := m.place(0)
		i := slices.IndexFunc(found[at.file], func(d wireDiagnostic) bool {
			return d.Range == at.wireRange && m.matches(1, d.Code+": "+d.Message)
		})
		if i < 0 {
			m.Errorf("no diagnostic at %s matches %s", at, m.text(1))
			continue
		}
		found[at.file] = slices.Delete(found[at.file], i, i+1)
	}
	for _, file := range slices.Sorted(maps.Keys(found)) {
		for _, d := range found[file] {
			if d.Severity <= 2 && !slices.Contains(mt.options, "ignore diagnostics") {
				mt.test.Errorf("%s: unmarked %s: %s", place{file, d.Range}, d.Code, d.Message)
			}
		}
	}
}

// pullAll returns the diagnostics of every file, after all the edits so far.
func (e *editor) pullAll() map[string][]wireDiagnostic {
	var report struct {
		Items []struct {
			URI   string
			Items []wireDiagnostic
		}
	}
	must(e.t, e.call("workspace/diagnostic", object{"previousResultIds": []object{}}, &report))
	found := map[string][]wireDiagnostic{}
	for _, file := range report.Items {
		found[e.name(file.URI)] = file.Items
	}
	return found
}
