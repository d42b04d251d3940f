package compiler

import (
	"strings"
	"testing"

	"rockygo/internal/text"
)

func TestSeedFunctionsAreTheMacrosThatAScriptCreates(t *testing.T) {
	script := `create macro Cents(x) as x * 100;
		-- create macro commented(x) as x;
		CREATE OR REPLACE /* for tests */ TEMP FUNCTION main . "Net Price"(x) AS x;
		create table macro (function text); insert into macro values ('; create macro quoted(x) as x');
		create macro if not exists db.main.recent() as table select 1`
	if got, want := strings.Join(SeedFunctions(&text.File{Text: script}).Names, ","), "cents,net price,recent"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if SeedFunctions(&text.File{Text: script}).Extended || !SeedFunctions(&text.File{Text: "install spatial; LOAD spatial"}).Extended {
		t.Error("only a script with LOAD is extended")
	}
}
