package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	"rockygo/engine"
)

const (
	redrawEvery  = 100 * time.Millisecond
	barWidth     = 24
	runningShown = 8
)

// progressListener shows a run's progress if stderr is a terminal, else is nil.
func (g *globals) progressListener(ctx context.Context) func(engine.Progress) {
	if !understandsEscapes(g.Stderr) || !g.Log.Enabled(ctx, slog.LevelInfo) {
		return nil
	}
	return (&progressDisplay{w: g.Stderr, colours: g.palette(g.Stderr)}).update
}

// progressDisplay keeps a few lines at the foot of the terminal while models
// build, and erases them at the end. It draws on a timer, so a slow terminal
// costs no more with many models than with few, and a quick run draws nothing.
type progressDisplay struct {
	w       io.Writer
	colours palette

	mu    sync.Mutex
	state engine.Progress
	timer *time.Timer
	began time.Time
	lines int // on the screen
}

func (d *progressDisplay) update(state engine.Progress) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.state = state
	switch {
	case state.Over:
		d.show(nil)
		if d.timer != nil {
			d.timer.Stop()
		}
		d.timer = nil // models may follow the tables
	case d.timer == nil:
		d.began, d.timer = time.Now(), time.AfterFunc(redrawEvery, d.redraw)
	}
}

func (d *progressDisplay) redraw() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.state.Over && d.timer != nil {
		d.show(d.frame())
		d.timer.Reset(redrawEvery)
	}
}

func (d *progressDisplay) frame() []string {
	p := d.state
	filled := barWidth * (p.Built + p.Failed) / max(p.Total, 1)
	bar := d.colours.paint(green, strings.Repeat("#", filled)) + d.colours.paint(faint, strings.Repeat("-", barWidth-filled))
	status := fmt.Sprintf("[%s] %d/%d built", bar, p.Built, p.Total)
	if p.Copying {
		status = fmt.Sprintf("[%s] %d/%d copied", bar, p.Built, p.Total)
	}
	if p.Failed > 0 {
		status += ", " + d.colours.paint(red, fmt.Sprintf("%d failed", p.Failed))
	}
	lines := []string{status + "  " + d.colours.paint(faint, brief(time.Since(d.began)))}
	for _, m := range p.Running[:min(len(p.Running), runningShown)] {
		lines = append(lines, "  "+visible(m.Name)+"  "+d.colours.paint(faint, brief(time.Since(m.Since))))
	}
	if more := len(p.Running) - runningShown; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return lines
}

// show replaces the lines on the screen. Wrapping is off while they are
// written, so each takes one row however narrow the terminal is.
func (d *progressDisplay) show(lines []string) {
	const (
		upAndErase      = "\r\x1b[%dA\x1b[J"
		wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
	)
	var out string
	if d.lines > 0 {
		out = fmt.Sprintf(upAndErase, d.lines)
	}
	if len(lines) > 0 {
		out += wrapOff + strings.Join(lines, "\n") + "\n" + wrapOn
	}
	d.lines = len(lines)
	fmt.Fprint(d.w, out)
}
