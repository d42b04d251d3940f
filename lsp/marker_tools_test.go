package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// What the verbs of marker tests are written with.

func (m marker) Helper()          { m.test.Helper() }
func (m marker) Cleanup(f func()) { m.test.Cleanup(f) }

func (m marker) Errorf(format string, args ...any) {
	m.test.Errorf("\n%s: @%s: %s", m.origin, m.verb, fmt.Sprintf(format, args...))
}

func (m marker) Fatalf(format string, args ...any) {
	m.Errorf(format, args...)
	m.test.FailNow()
}

func (m marker) arg(i int) argument {
	if i >= len(m.args) {
		m.Fatalf("argument %d is missing", i+1)
	}
	return m.args[i]
}

// text returns an argument as a string.
func (m marker) text(i int) string { return m.arg(i).text }

// texts returns the arguments from the ith on.
func (m marker) texts(i int) (texts []string) {
	for _, arg := range m.args[min(i, len(m.args)):] {
		texts = append(texts, arg.text)
	}
	return texts
}

func (m marker) number(i int) int {
	n, err := strconv.Atoi(m.text(i))
	must(m, err)
	return n
}

// matches reports whether got matches a regular expression, contains a string,
// or equals the golden file that a word names.
func (m marker) matches(i int, got string) bool {
	switch arg := m.arg(i); {
	case arg.pattern != nil:
		return arg.pattern.MatchString(got)
	case arg.word:
		return strings.TrimSpace(got) == strings.TrimSpace(m.goldens[arg.text])
	default:
		return strings.Contains(got, arg.text)
	}
}

func (m marker) wantMatch(i int, got string) {
	if !m.matches(i, got) {
		m.Errorf("%s does not match:\n%s", m.text(i), got)
	}
}

// wantList checks a list against the arguments from the ith on, in order.
func (m marker) wantList(i int, got []string) {
	if want := m.texts(i); !slices.Equal(got, want) {
		m.Errorf("got %q, want %q", got, want)
	}
}

// wantPlaces checks locations against the arguments from the ith on, in any order.
//
//nolint:unparam // a verb says where its arguments are
func (m marker) wantPlaces(i int, locations []wireLocation) {
	var got, want []string
	for _, at := range locations {
		got = append(got, m.placeOf(at).String())
	}
	for ; i < len(m.args); i++ {
		want = append(want, m.place(i).String())
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		m.Errorf("got %s, want %s", got, want)
	}
}

// place returns the range that an argument stands for.
func (m marker) place(i int) place {
	arg := m.arg(i)
	if named, ok := m.places[arg.text]; ok && arg.word {
		return named
	}
	line := strings.Split(m.files[m.file], "\n")[m.line]
	start, end := arg.find(line)
	if start < 0 || arg.word {
		m.Fatalf("%s names no place in %q", arg.text, line)
	}
	at := func(offset int) position { return position{m.line, len(utf16.Encode([]rune(line[:offset])))} }
	return place{m.file, wireRange{at(start), at(end)}}
}

func (a argument) find(line string) (start, end int) {
	if a.pattern != nil {
		match := append(a.pattern.FindStringSubmatchIndex(line), -1, -1)
		if a.pattern.NumSubexp() > 0 && match[0] >= 0 {
			return match[2], match[3]
		}
		return match[0], match[1]
	}
	before, after, isPoint := strings.Cut(a.text, "‸")
	if start = strings.Index(line, before+after); start >= 0 && isPoint {
		return start + len(before), start + len(before)
	}
	return start, start + len(before)
}

// params returns the parameters of a request about a place: its document, and
// both its start as the position and the whole as the range.
//
//nolint:unparam // a verb says where its arguments are
func (m marker) params(i int) object {
	at := m.place(i)
	return object{"textDocument": object{"uri": m.uri(at.file)}, "position": at.Start, "range": at.wireRange}
}

// ask sends a request that must not fail.
func (m marker) ask(method string, params, result any) { must(m, m.call(method, params, result)) }

type wireTextEdit struct {
	Range   wireRange
	NewText string
}

type wireEdit struct {
	Changes         map[string][]wireTextEdit
	DocumentChanges []struct {
		Kind, URI, OldURI, NewURI string
		TextDocument              struct {
			URI     string
			Version int
		}
		Edits []wireTextEdit
	}
}

// applyEdits returns content with edits made, whose columns are UTF-16's.
func applyEdits(t tester, content string, edits []wireTextEdit) string {
	lines := strings.SplitAfter(content, "\n")
	offset := func(at position) int {
		if at.Line >= len(lines) {
			return len(content)
		}
		units := utf16.Encode([]rune(lines[at.Line]))
		return len(strings.Join(lines[:at.Line], "")) + len(string(utf16.Decode(units[:min(at.Character, len(units))])))
	}
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b wireTextEdit) int { return cmp.Compare(offset(a.Range.Start), offset(b.Range.Start)) })
	edited, copied := "", 0
	for _, edit := range edits {
		if offset(edit.Range.Start) < copied {
			t.Fatalf("the edit at %s overlaps another", edit.Range)
		}
		edited, copied = edited+content[copied:offset(edit.Range.Start)]+edit.NewText, offset(edit.Range.End)
	}
	return edited + content[copied:]
}

// edited returns the project's files as an edit would leave them.
func (m marker) edited(edit wireEdit) map[string]string {
	files := maps.Clone(m.files)
	take := func(uri string) string {
		content, exists := files[m.name(uri)]
		if !exists {
			m.Fatalf("the edit needs %s, which does not exist", m.name(uri))
		}
		delete(files, m.name(uri))
		return content
	}
	for uri, edits := range edit.Changes {
		files[m.name(uri)] = applyEdits(m, take(uri), edits)
	}
	for _, step := range edit.DocumentChanges {
		switch doc := step.TextDocument; step.Kind {
		case "create":
			files[m.name(step.URI)] = ""
		case "rename":
			files[m.name(step.NewURI)] = take(step.OldURI)
		default:
			if want := m.versions[m.name(doc.URI)]; doc.Version != want {
				m.Errorf("the edit of %s is for version %d, want %d", m.name(doc.URI), doc.Version, want)
			}
			files[m.name(doc.URI)] = applyEdits(m, take(doc.URI), step.Edits)
		}
	}
	return files
}

// wantEdit checks that an edit makes or changes just the files @name/path, where
// the ith argument is the name, and leaves them as they are there.
func (m marker) wantEdit(i int, edit wireEdit) {
	files, prefix := m.edited(edit), m.text(i)+"/"
	for name, got := range files {
		want, expected := m.goldens[prefix+name]
		if !expected {
			want, expected = m.files[name]
		}
		if got != want || !expected {
			m.Errorf("got\n-- @%s%s --\n%swant\n%s", prefix, name, got, want)
		}
	}
	for golden := range m.goldens {
		if name, ours := strings.CutPrefix(golden, prefix); ours && files[name] == "" {
			m.Errorf("the edit leaves no %s", name)
		}
	}
}

// wantTextEdits checks that edits turn the marker's file into the golden file
// that the ith argument names.
func (m marker) wantTextEdits(i int, edits []wireTextEdit) {
	if got, want := applyEdits(m, m.files[m.file], edits), m.goldens[m.text(i)]; got != want {
		m.Errorf("got\n-- @%s --\n%swant\n%s", m.text(i), got, want)
	}
}
