package settings

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"rockygo/internal/text"
)

func parse(src string) (*Document, *Fault) {
	return Parse(&text.File{Path: "f", Text: src}, text.SpanOf(0, len(src)))
}

// The rules that span lines are ours, so the library's own decoder is the oracle.
func TestTreeAgreesWithTheLibrary(t *testing.T) {
	keys := []string{"a", "b", "a.a", "a.b", "b.a", "a.b.a", `"a"`, `a.'b'`}
	values := []string{"1", `"x\ty"`, "true", "1.5", "[]", "[[1], {a = 2}]", "{}", "{a.b = 1}", "{a = 1, a = 2}", "{a = {}, a.b = 1}"}
	random := rand.New(rand.NewPCG(1, 2))
	valid := 0
	for range 20000 {
		var src strings.Builder
		for range 1 + random.IntN(5) {
			key := keys[random.IntN(len(keys))]
			line := []string{"[" + key + "]", "[[" + key + "]]", key + " = " + values[random.IntN(len(values))]}
			src.WriteString(line[random.IntN(len(line))] + "\n")
		}
		want := map[string]any{}
		err := toml.Unmarshal([]byte(src.String()), &want)
		doc, fault := parse(src.String())
		if (err == nil) != (fault == nil) {
			t.Fatalf("%s\nlibrary: %v\nours: %+v", src.String(), err, fault)
		}
		if err == nil {
			valid++
			if got := (&Decoder{Doc: doc}).anything(doc.Root); !reflect.DeepEqual(got, any(want)) {
				t.Fatalf("%s\ngot  %v\nwant %v", src.String(), got, want)
			}
		}
	}
	if valid < 2000 {
		t.Errorf("only %d documents were valid", valid)
	}
}

func TestExpansion(t *testing.T) {
	t.Setenv("PORT", "Oban")
	t.Setenv("EMPTY", "")
	t.Setenv("NESTED", "${PORT}")
	for written, want := range map[string]string{
		"${PORT}/${PORT}":       "Oban/Oban",
		"<${EMPTY}>":            "<>",
		"${EMPTY:-x}${PORT:-y}": "xOban",
		"${ABSENT_:-}":          "",
		"${ABSENT_:-a}b}":       "ab}",
		"${NESTED}":             "${PORT}",
		"$PORT ${1} ${f%.csv}":  "$PORT ${1} ${f%.csv}",
		"${} ${PORT":            "${} ${PORT",
	} {
		doc, fault := parse("  # ${ABSENT_}\nk = '" + written + "'")
		if fault != nil || doc.Root.Get("k").Text != want || doc.Root.Get("k").Unset {
			t.Errorf("%s gave %+v, %+v; want %q", written, doc.Root.Get("k"), fault, want)
		}
	}
}

func TestPlacesAreInTheFileAsWritten(t *testing.T) {
	t.Setenv("LINES", "1,\n2,\n3")
	src := "a = [${LINES}, \"é\"]\nn = ${ABSENT_:-4}\nu = ${ABSENT_} # ${ALSO_ABSENT_}\n"
	doc, fault := parse(src)
	if fault != nil {
		t.Fatal(fault)
	}
	for field, want := range map[string]string{"a.1": "${LINES}", "a.3": `"é"`, "n": "${ABSENT_:-4}"} {
		if got := doc.Root.Get(strings.Split(field, ".")...).At.In(src); got != want {
			t.Errorf("%s is at %q, want %q", field, got, want)
		}
	}
	if doc.Root.Get("n").Kind != Integer || !doc.Root.Get("u").Unset {
		t.Errorf("n = %+v, u = %+v", doc.Root.Get("n"), doc.Root.Get("u"))
	}
	if last := doc.Variables[len(doc.Variables)-1]; !last.Unset || last.Node.Key != "u" {
		t.Errorf("the variable in a trailing comment is %+v", last)
	}
}

func TestSyntaxFaults(t *testing.T) {
	t.Setenv("QUOTED", `ab"cd`)
	for src, want := range map[string]string{
		"a = 1\n\na = 2":                       "f:3:1 `a` is already defined on line 1",
		"a = \"open\nb = 1":                    "f:1:10 invalid TOML: the string has no closing quote",
		"a = duckdb":                           "f:1:5 invalid TOML: expected a value",
		"a = “x”":                              "f:1:5 invalid TOML: “ is a typographic quote",
		"a =\u00a01":                           "f:1:4 invalid TOML: invisible character U+00A0",
		`a = "C:\data"`:                        "f:1:8 invalid TOML: invalid escape",
		`a = "${QUOTED}"`:                      "f:1:6 the value of ${QUOTED} is not valid TOML here",
		"a = " + strings.Repeat("[", 1<<20):    "nested more than 500 levels",
		strings.Repeat("a.", 501) + "a = 1":    "nested more than 500 levels",
		"[" + strings.Repeat("a.", 501) + "a]": "nested more than 500 levels",
		"a = " + nested(502):                   "nested more than 500 levels",
	} {
		_, fault := parse(src)
		if fault == nil || !strings.Contains(fault.At.String()+" "+fault.Message, want) {
			t.Errorf("%.40s gave %+v, want %s", src, fault, want)
		}
	}
	if _, fault := parse("a = " + nested(400)); fault != nil {
		t.Error(fault.Message)
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"[a]\nb = \"${X:-1}\"\r[[c]]\nd = [{e = ${Y}}]", "a = '''\r\nx'''", "${", "a = ${A}${A:-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		inside := func(s text.Span) {
			if s.Start > s.End || int(s.End) > len(src) {
				t.Fatalf("span %v is outside %d bytes", s, len(src))
			}
		}
		doc, fault := parse(src)
		if fault != nil {
			inside(fault.At.Span)
		}
		doc.Root.Walk(func(n *Node) { inside(n.At); inside(n.KeyAt) })
	})
}
