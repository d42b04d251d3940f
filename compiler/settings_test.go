package compiler

import "testing"

func TestAnEphemeralModelHasNoTestsAndNoOpaqueReader(t *testing.T) {
	f := newFixture(t, map[string]string{
		"tested.sql":   "select 1 as n",
		"tested.toml":  "strategy.type = 'ephemeral'\ntests = [{ type = 'not_null', column = 'n' }]",
		"inlined.sql":  "select 1 as n",
		"inlined.toml": "strategy.type = 'ephemeral'",
		"plain.sql":    "select n from inlined",
		"opaque.sql":   "-- rocky-allow: E074\nselect n from inlined some new clause",
	})
	for name, want := range map[string]string{"tested": "E038", "inlined": "", "plain": "", "opaque": "E038"} {
		if got := f.errorCodes(name); got != want {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
}

func TestStricterInputsReachModelsThatDidNotChange(t *testing.T) {
	f := newFixture(t, map[string]string{
		"sources.sql":     "create table raw.rides (id int)",
		"m.sql":           "select id from raw.docks where id ilike 'a'",
		"m.contract.toml": `columns = [{ name = "id", type = "Int64" }]`,
	})
	for want, tighten := range map[string]func(*Inputs){
		"E045": func(in *Inputs) { in.StrictSources = true },
		"E059": func(in *Inputs) { in.StrictContracts = true },
		"P001": func(in *Inputs) { in.TargetDialect = "bigquery" },
	} {
		if f.Snapshot = f.With(f.inputs); f.errorCodes("m") != "" {
			t.Fatalf("m has %s", f.errorCodes("m"))
		}
		strict := f.inputs
		tighten(&strict)
		if f.Snapshot = f.With(strict); f.errorCodes("m") != want {
			t.Errorf("got %q, want %s", f.errorCodes("m"), want)
		}
	}
}
