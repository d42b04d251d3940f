package engine

import (
	"errors"
	"os"
	"testing"

	"rockygo/engine/internal/warehouse"
)

func TestAModelIsTriedAgainOnlyAfterATransientFailure(t *testing.T) {
	y := newYard(t)
	y.must(os.Mkdir("models", 0o700))
	y.must(os.WriteFile("models/seen.sql", []byte("select id, seen from in__north.hives"), 0o600))
	y.must(os.WriteFile("models/seen.toml", []byte(`strategy = { type = "incremental", timestamp_column = "seen" }`), 0o600))
	rules := &y.engine.config.Resilience
	rules.InitialBackoffMS = 1
	build := func(fault error, want Outcome, tries int) {
		t.Helper()
		y.around = func(_ warehouse.Conn, write func() error) error { return errors.Join(write(), fault) }
		result, err := y.engine.Run(t.Context(), Request{Model: "seen"})
		if y.must(err); result.Models[0].Outcome != want || len(result.Models[0].Tries) != tries {
			t.Errorf("got %+v, want outcome %d after %d tries", result.Models[0], want, tries)
		}
	}
	build(nil, Built, 1)
	y.sql("insert into in__north.hives values (2, '2026-01-02')")
	build(warehouse.ErrTransient, Built, 2)
	if got := y.sql("select count(*) from seen"); got != "[[2]]" {
		t.Errorf("a write whose answer was lost left %s rows, want 2", got)
	}
	build(errors.New("refused"), Failed, 1)
	rules.MaxRetriesPerRun = 0
	build(warehouse.ErrTransient, Failed, 1)
	rules.MaxRetriesPerRun, rules.Enabled = 8, false
	build(warehouse.ErrTransient, Failed, 1)
}
