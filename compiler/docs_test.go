package compiler

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestEveryCodeIsDocumentedByAnExampleThatRaisesIt(t *testing.T) {
	read := func(path string) string {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(content), "\r\n", "\n")
	}
	examples := map[string]string{}
	for _, entry := range regexp.MustCompile("(?s)### (\\w+)\n.*?```\n(.*?)```").FindAllStringSubmatch(read("../docs/diagnostics.md"), -1) {
		examples[entry[1]] = entry[2]
	}
	paths, _ := filepath.Glob("internal/diag/*.go")
	declared := ""
	for _, path := range paths {
		declared += read(path)
	}
	codes := regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(declared, -1)
	if len(codes) == 0 || len(codes) != len(examples) {
		t.Errorf("%d codes have %d entries", len(codes), len(examples))
	}
	for _, code := range codes {
		files := map[string]string{
			"sources.sql": "create table raw.orders (order_id integer, amount double)",
			"seed.sql":    "create table raw.refunds (order_id integer, reason varchar)",
		}
		for _, file := range txtar.Parse([]byte(examples[code[1]])).Files {
			files[file.Name] = string(file.Data)
		}
		found := slices.DeleteFunc(newFixture(t, files).diagnostics(), func(d Diagnostic) bool { return isAdvice(d) && string(d.Code) != code[1] })
		if len(found) == 0 {
			t.Errorf("the example of %s raises nothing", code[1])
		}
		for _, d := range found {
			if string(d.Code) != code[1] {
				t.Errorf("the example of %s raises %s", code[1], describe(d))
			}
		}
	}
}
