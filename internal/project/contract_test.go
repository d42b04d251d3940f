package project

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"rockygo/internal/text"
)

func contractSource(content string) *source {
	file := &text.File{Path: "m.contract.toml", Text: content}
	return &source{file: file, span: whole(file), verbatim: true}
}

func TestThePlainReaderAgreesWithTheFullOne(t *testing.T) {
	usual := []string{"[[columns]]\nname = \"id\"", "[[columns]]\r\nname = \"é = 1\"\r", `type = "Decimal(8,2)"`, "nullable = false", "", "# note"}
	odd := []string{
		"[[columns]]", `name = ""`, `name = "a\tb"`, `name = "a" # "b"`, `name = "`, `name = """`, "nullable = true", "nullable = no", `nullable = "true"`,
		`description = "${X}"`, `description = """`, `nme = "x"`, "# a\rb", "# \x00", "[rules]", "[rules]\nrequired = [\"id\"]", "[rules]\nrequird = []",
		"no_new_nullable = true", "[columns.meta]", `  type = "Date"`, "columns = []",
	}
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		lines := []string{usual[0]}
		for range random.IntN(6) {
			from := [][]string{usual, usual, odd}[random.IntN(3)]
			lines = append(lines, from[random.IntN(len(from))])
		}
		src := contractSource(strings.Join(lines, "\n") + "\n")
		if plain := parsePlainContract(src); plain != nil {
			taken++
			full, problems, notes := parseContract(src)
			if len(problems)+len(notes) > 0 || fmt.Sprint(plain.Columns, plain.Rules) != fmt.Sprint(full.Columns, full.Rules) {
				t.Fatalf("%q\nplain: %v\nfull: %v %v %v", src.file.Text, plain, full, problems, notes)
			}
		}
	}
	if taken < 1000 {
		t.Errorf("the plain reader took only %d files", taken)
	}
}

func TestAFormattedContractReadsBack(t *testing.T) {
	awkward := "a \"b\" \\ ${C}\n\r\t\x00\x7f é 🐝"
	want := &Contract{
		Columns: []ContractColumn{{Name: awkward, Type: `STRUCT("x y" INTEGER)`, Description: awkward}, {Name: "n", Nullable: true}},
		Rules:   ContractRules{Required: []string{awkward, strings.Repeat("long", 30)}, Protected: []string{"n"}, NoNewNullable: true, NoExtraColumns: true},
	}
	got, problems, _ := parseContract(contractSource(want.Format()))
	if problems != nil || fmt.Sprint(got.Columns, got.Rules) != fmt.Sprint(want.Columns, want.Rules) {
		t.Errorf("%s\nreads as %v %v", want.Format(), got, problems)
	}
}

func BenchmarkContract(b *testing.B) {
	src := contractSource(strings.Repeat("[[columns]]\nname = \"account_text_12\"\ntype = \"String\"\nnullable = true\n\n", 26))
	b.Run("plain", func(b *testing.B) {
		for b.Loop() {
			parsePlainContract(src)
		}
	})
	b.Run("full", func(b *testing.B) {
		for b.Loop() {
			parseContract(src)
		}
	})
}
