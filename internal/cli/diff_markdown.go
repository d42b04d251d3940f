package cli

import (
	"fmt"
	"strings"

	"rockygo/compiler"
	"rockygo/internal/change"
)

const (
	// markdownBytes leaves room, under GitHub's 65,536 characters, for what a workflow adds.
	markdownBytes = 60_000
	longestName   = 200
	longestList   = 20
)

// codeSpan makes text of a name, whatever it holds: inside one there is no markup, mention or link.
func codeSpan(name string) string {
	if letters := []rune(name); len(letters) > longestName {
		name = string(letters[:longestName]) + "…"
	}
	fence := "`"
	for strings.Contains(name, fence) {
		fence += "`"
	}
	if name = visible(name); fence != "`" || name == "" {
		name = " " + name + " "
	}
	return fence + name + fence
}

func codeSpans(names []string) string {
	shown := strings.Join(each(names[:min(len(names), longestList)], codeSpan), ", ")
	if len(names) > longestList {
		shown += fmt.Sprintf(" and %d more", len(names)-longestList)
	}
	return shown
}

// comment is Markdown that takes whole lines until it is full.
type comment struct {
	text    strings.Builder
	leftOut int
}

func (c *comment) line(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); c.leftOut == 0 && c.text.Len()+len(line) < markdownBytes {
		c.text.WriteString(line + "\n")
	} else {
		c.leftOut++
	}
}

// markdown puts the gravest news first, since the end may be cut off.
func (d *diff) markdown() string {
	var c comment
	c.line("### Rocky %s against %s\n", d.Command, codeSpan(d.BaseRef))
	if len(d.models) == 0 && len(d.Reached) == 0 {
		c.line("No model changed.")
		return c.text.String()
	}
	c.line("%s changed: %d added, %d modified, %d removed.", counted(len(d.models), "model"), d.Summary.Added, d.Summary.Modified, d.Summary.Removed)
	if n := d.report.Count(change.Breaking); n > 0 {
		c.line("\n#### %s\n", counted(n, "breaking change"))
	}
	for _, f := range d.report.Findings {
		if f.Severity == change.Breaking {
			c.line("- %s: %s", codeSpan(f.Change.Model), f.Change.Describe(codeSpan))
		}
	}
	for _, m := range d.models {
		c.model(m)
	}
	if len(d.Reached) > 0 {
		c.line("\n#### May change downstream\n")
	}
	for _, m := range d.Reached {
		if m.Rows {
			c.line("- %s: its rows, and so any column", codeSpan(m.Name))
		} else {
			c.line("- %s: %s", codeSpan(m.Name), codeSpans(m.Columns))
		}
	}
	if c.leftOut > 0 {
		fmt.Fprintf(&c.text, "\n_%d more lines do not fit in a comment. `rocky %s -o json` has them all._\n", c.leftOut, d.Command)
	}
	return c.text.String()
}

func (c *comment) model(m modelDiff) {
	c.line("\n#### %s: %s\n", codeSpan(m.Name), m.Status)
	before := c.text.Len()
	if m.HasErrors {
		c.line("- **It does not compile.** `rocky compile` says why.")
	}
	if m.Rows != nil && m.Status == change.Modified {
		c.line("- Its rows may change: %s", strings.Join(each(m.Rows.Causes, wordCause), ", "))
		c.downstream(m.Rows.downstream)
	} else if m.Rows != nil {
		c.line("- Nothing builds %s any more", codeSpan(m.Target))
		c.downstream(m.Rows.downstream)
	}
	for _, column := range m.Columns {
		c.line("- %s %s", codeSpan(column.Name), column.words())
		c.downstream(column.downstream)
	}
	for _, column := range m.Rewritten {
		c.line("- %s is computed differently", codeSpan(column.Name))
		c.downstream(column.downstream)
	}
	if m.Settings != nil {
		c.line("- Settings changed: %s", codeSpans(m.Settings))
	}
	if c.text.Len() == before && m.Status == change.Modified {
		c.line("- Its rows and its columns' values are computed as before")
	}
}

func wordCause(cause compiler.Cause) string {
	if cause == "distinct" {
		return "DISTINCT"
	}
	return strings.ReplaceAll(string(cause), "_", " ")
}

func (c columnDiff) words() string {
	switch known := c.OldType + c.NewType; {
	case c.Change == "type_changed":
		return "changes type from " + codeSpan(c.OldType) + " to " + codeSpan(c.NewType)
	case known == "":
		return "is " + c.Change
	default:
		return "is " + c.Change + " (" + codeSpan(known) + ")"
	}
}

func (c *comment) downstream(d downstream) {
	if len(d.Consumers) > 0 {
		c.line("  - reaches %s", codeSpans(each(d.Consumers, func(to consumer) string { return to.Model + "." + to.Column })))
	}
	if len(d.Models) > 0 {
		c.line("  - reaches the rows of %s", codeSpans(d.Models))
	}
}
