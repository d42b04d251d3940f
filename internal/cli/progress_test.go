package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"rockygo/engine"
)

func TestProgressIsDrawnOnATimerAndErasedAtTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		display := &progressDisplay{w: &screen}
		expect := func(after time.Duration, want string) {
			t.Helper()
			time.Sleep(after)
			synctest.Wait()
			display.mu.Lock()
			defer display.mu.Unlock()
			if got := screen.String(); got != want {
				t.Errorf("wrote %q\nwant  %q", got, want)
			}
			screen.Reset()
		}
		display.update(engine.Progress{Total: 4, Built: 1, Failed: 1, Running: []engine.RunningModel{{Name: "yield", Since: time.Now()}}})
		expect(0, "")
		expect(redrawEvery, "\x1b[?7l[############------------] 1/4 built, 1 failed  100ms\n  yield  100ms\n\x1b[?7h")
		display.update(engine.Progress{Over: true})
		expect(time.Minute, "\r\x1b[2A\x1b[J")
	})
}
