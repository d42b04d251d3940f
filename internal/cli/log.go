package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
)

func newLogger(w io.Writer, asJSON bool, colours palette) *slog.Logger {
	level := logLevel(os.Getenv("RUST_LOG"))
	if asJSON {
		return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level}))
	}
	return slog.New(lineHandler{w: w, level: level, colours: colours})
}

var logLevels = map[string]slog.Level{
	"trace": slog.LevelDebug,
	"debug": slog.LevelDebug,
	"info":  slog.LevelInfo,
	"warn":  slog.LevelWarn,
	"error": slog.LevelError,
	"off":   slog.LevelError + 1,
}

// logLevel reads a filter such as "warn" or "hyper=off,rocky=debug". A level
// given for rocky beats a bare one. The variable is shared with other
// programs, so their directives are passed over.
func logLevel(filter string) slog.Level {
	level := slog.LevelInfo
	for directive := range strings.SplitSeq(strings.ToLower(filter), ",") {
		target, word, targeted := strings.Cut(strings.TrimSpace(directive), "=")
		if bare, ok := logLevels[target]; ok && !targeted {
			level = bare
		}
		if ours, ok := logLevels[word]; ok && strings.HasPrefix(target, "rocky") {
			return ours
		}
	}
	return level
}

// lineHandler writes each record as one short line, in one Write.
type lineHandler struct {
	w       io.Writer
	level   slog.Level
	colours palette
	attrs   []slog.Attr
}

func (h lineHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h lineHandler) WithGroup(string) slog.Handler { return h }

func (h lineHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

func (h lineHandler) Handle(_ context.Context, record slog.Record) error {
	line := h.label(record.Level) + record.Message
	record = record.Clone()
	record.AddAttrs(h.attrs...)
	for attr := range record.Attrs {
		line += " " + h.colours.paint(faint, attr.String())
	}
	_, err := fmt.Fprintln(h.w, line)
	return err
}

func (h lineHandler) label(level slog.Level) string {
	switch {
	case level >= slog.LevelError:
		return h.colours.paint(red, "error:") + " "
	case level >= slog.LevelWarn:
		return h.colours.paint(yellow, "warning:") + " "
	case level >= slog.LevelInfo:
		return ""
	default:
		return h.colours.paint(faint, "debug:") + " "
	}
}
