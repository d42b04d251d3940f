package cli

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"rockygo/compiler"
	"rockygo/internal/text"
)

type diagnosticJSON struct {
	Severity   string    `json:"severity"`
	Code       string    `json:"code"`
	Message    string    `json:"message"`
	Model      string    `json:"model"`
	Span       *spanJSON `json:"span"`
	Suggestion *string   `json:"suggestion"`
}

// spanJSON counts lines and characters from 1. The end is exclusive.
type spanJSON struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Col     int    `json:"col"`
	EndLine int    `json:"end_line"`
	EndCol  int    `json:"end_col"`
}

func diagnosticsJSON(list []compiler.Diagnostic) []diagnosticJSON {
	return each(list, func(d compiler.Diagnostic) diagnosticJSON {
		out := diagnosticJSON{Severity: d.Severity.String(), Code: string(d.Code), Message: d.Message, Model: d.Model, Span: spanOf(d.At)}
		if d.Help != "" {
			out.Suggestion = &d.Help
		}
		return out
	})
}

// spanOf returns nil for nowhere.
func spanOf(at text.Location) *spanJSON {
	if at.File == nil {
		return nil
	}
	start, end := at.File.Position(at.Start, text.Characters), at.File.Position(at.End, text.Characters)
	return &spanJSON{filepath.ToSlash(at.File.Path), start.Line + 1, start.Column + 1, end.Line + 1, end.Column + 1}
}

// withoutRepeats shows once a fault in a file that many models share, which each of them reports.
func withoutRepeats(list []compiler.Diagnostic) []compiler.Diagnostic {
	type finding struct {
		path, message string
		span          text.Span
	}
	seen := map[finding]bool{}
	return slices.DeleteFunc(slices.Clone(list), func(d compiler.Diagnostic) bool {
		if d.At.File == nil {
			return false
		}
		key := finding{d.At.File.Path, d.Message, d.At.Span}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

const (
	bold tint = "1"
	blue tint = "1;34"
)

// printDiagnostics shows each diagnostic with its source line, an underline and its help.
func (g *globals) printDiagnostics(w io.Writer, list []compiler.Diagnostic) {
	out := bufio.NewWriter(w)
	for _, d := range withoutRepeats(list) {
		writeDiagnostic(out, g.palette(w), d)
	}
	out.Flush()
}

func writeDiagnostic(w io.Writer, colors palette, d compiler.Diagnostic) {
	severity := map[compiler.Severity]tint{compiler.Error: red, compiler.Warning: yellow, compiler.Info: blue}[d.Severity]
	label := fmt.Sprintf("%s[%s]", strings.ToLower(d.Severity.String()), d.Code)
	fmt.Fprintf(w, "%s%s\n", colors.paint(severity, label), colors.paint(bold, ": "+visible(d.Message)))

	margin := " "
	if file := d.At.File; file != nil {
		line := file.Position(d.At.Start, text.Bytes).Line
		number := strconv.Itoa(line + 1)
		margin = strings.Repeat(" ", len(number))
		fmt.Fprintf(w, "%s%s %s\n", margin, colors.paint(blue, "-->"), visible(d.At.String()))
		if d.At.Start < d.At.End {
			before, marked, after := excerpt(file.Text, file.Line(line), d.At.Span)
			underline := strings.Repeat("^", max(uniseg.StringWidth(marked), 1))
			rule := colors.paint(blue, margin+" |")
			fmt.Fprintf(w, "%s\n%s %s%s%s\n", rule, colors.paint(blue, number+" |"), before, marked, after)
			fmt.Fprintf(w, "%s %s%s\n", rule, strings.Repeat(" ", uniseg.StringWidth(before)), colors.paint(severity, underline))
		}
	}
	if d.Help != "" {
		fmt.Fprintf(w, "%s %s %s %s\n", margin, colors.paint(blue, "="), colors.paint(bold, "help:"), visible(d.Help))
	}
	fmt.Fprintln(w)
}

// excerpt splits a line around the part that a span covers, and shortens a long one.
func excerpt(src string, line, span text.Span) (before, marked, after string) {
	const reach = 70
	start := min(span.Start, line.End)
	end := min(span.End, line.End)
	if before = src[line.Start:start]; len(before) > reach {
		before = "…" + strings.ToValidUTF8(before[len(before)-reach:], "")
	}
	shorten := func(s string) string {
		if len(s) <= reach {
			return s
		}
		return strings.ToValidUTF8(s[:reach], "") + "…"
	}
	return visible(before), visible(shorten(src[start:end])), visible(shorten(src[end:line.End]))
}

// visible keeps users' text from acting on the terminal, and gives tabs a known width.
func visible(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(s, "\t", "    "))
}
