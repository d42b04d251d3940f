package format

import (
	"strings"
	"unicode/utf8"

	"rockygo/compiler/internal/syntax"
	"rockygo/internal/text"
)

// lineWidth is what a line is kept within, where it has a place to break.
const lineWidth = 88

// printer chooses the breaks of a layout, in one pass from left to right.
type printer struct {
	*layout
	ending string
	upper  bool
	spaces []string
	// reach[i] is the width of all before gap i, were it one line.
	reach []int
	// nextBreak[i] is the first gap from i on where a line may end.
	nextBreak []int

	edits []text.Edit
	// written is the offset of the source up to which the edits are made.
	written       uint32
	level, column int
	startsLine    bool
	open          []*group
}

func (l *layout) print() []text.Edit {
	p := &printer{layout: l, ending: lineEnding(l.source), upper: l.tokens.MostlyUpper(l.source), spaces: l.spacings(), written: l.start}
	p.measure()
	groups := l.groups
	for i, t := range l.tokens {
		for len(p.open) > 0 && p.open[len(p.open)-1].hi <= i {
			p.open = p.open[:len(p.open)-1]
		}
		p.gap(i)
		for ; len(groups) > 0 && groups[0].lo <= i; groups = groups[1:] {
			p.begin(groups[0])
		}
		p.token(t)
	}
	p.comments(len(l.tokens), 0, false)
	return replace(p.edits, l.source, text.SpanOf(int(p.written), len(l.source)), p.ending)
}

// measure fills reach and nextBreak, and forces each group that holds a break which must be taken.
func (p *printer) measure() {
	count := len(p.tokens)
	p.reach, p.nextBreak = make([]int, count+1), make([]int, count+1)
	hard := make([]int, count+1) // how many such breaks come before each gap
	for i, t := range p.tokens {
		g := p.gaps[i]
		p.reach[i+1], hard[i+1] = p.reach[i]+len(p.spaces[i])+utf8.RuneCountInString(t.In(p.source)), hard[i]
		if g.mustBreak || g.group != nil && g.group.forced {
			hard[i+1]++
			continue
		}
		for _, comment := range g.comments {
			p.reach[i+1] += utf8.RuneCountInString(comment.In(p.source)) + 1
		}
	}
	p.nextBreak[count] = count
	for i := count - 1; i >= 0; i-- {
		if p.nextBreak[i] = p.nextBreak[i+1]; p.gaps[i].group != nil || p.gaps[i].mustBreak {
			p.nextBreak[i] = i
		}
	}
	for _, g := range p.groups {
		g.forced = g.forced || g.lo < g.hi && hard[g.hi] > hard[g.lo+1]
	}
}

// fits reports whether the tokens from lo to hi, and what clings to them, fit on this line.
func (p *printer) fits(lo, hi int) bool {
	first := p.tokens[lo].In(p.source)
	return p.column+utf8.RuneCountInString(first)+p.reach[p.nextBreak[hi]]-p.reach[lo+1] <= lineWidth
}

func (p *printer) begin(g *group) {
	if g.lo >= g.hi {
		return
	}
	g.broken, g.base = g.forced || !p.fits(g.lo, g.hi), p.level
	if g.hangs && !p.startsLine {
		g.base++
	}
	p.open = append(p.open, g)
}

// gap writes what stands before token i.
func (p *printer) gap(i int) {
	g, t := p.gaps[i], p.tokens[i]
	level, breaks := 0, g.mustBreak || i == 0
	switch {
	case g.group != nil:
		level = g.group.base + g.level
		breaks = breaks || g.group.broken && (!g.fills || p.column+p.reach[p.nextBreak[i+1]]-p.reach[i] > lineWidth)
	case len(p.open) > 0 && t.Word != ";":
		level = p.open[len(p.open)-1].base + 1
	}
	commentLevel := level
	if t.Closes() && g.group != nil {
		commentLevel++
	}
	if previous := p.tokens.At(i - 1); breaks && !g.mustBreak && !t.Closes() && (i == 0 || previous.Word == "," || previous.Opens()) {
		p.newLine(i, p.firstIn(i), level, g.blank)
		p.inline(i)
		return
	}
	blank := p.comments(i, commentLevel, g.blank)
	switch space := p.source[p.written:t.Start]; {
	case breaks && (!g.mustBreak || lineBreaks(space) > 0):
		p.newLine(i, t.Start, level, blank)
	case g.comments != nil:
		p.space(t.Start, " ")
	default:
		p.space(t.Start, p.spaces[i])
	}
}

// firstIn returns where the first comment of gap i starts, or else its token.
func (p *printer) firstIn(i int) uint32 {
	if comments := p.gaps[i].comments; comments != nil {
		return comments[0].Start
	}
	return p.tokens[i].Start
}

// inline writes the comments of gap i at the start of its token's line.
func (p *printer) inline(i int) {
	for n, comment := range p.gaps[i].comments {
		p.copy(comment)
		if next := p.gaps[i].comments[n+1:]; len(next) > 0 {
			p.space(next[0].Start, " ")
		} else {
			p.space(p.tokens[i].Start, " ")
		}
	}
}

// comments writes those of gap i, each on a line of its own if it was. It returns whether an empty line is still due.
func (p *printer) comments(i, level int, blank bool) bool {
	for _, comment := range p.gaps[i].comments {
		if p.written == p.start || lineBreaks(p.source[p.written:comment.Start]) > 0 {
			p.newLine(i, comment.Start, level, blank)
			blank = false
		} else {
			p.space(comment.Start, " ")
		}
		p.copy(comment)
	}
	return blank
}

// newLine ends the line before an offset in gap i. One empty line stays, other than just inside brackets.
func (p *printer) newLine(i int, before uint32, level int, blank bool) {
	had, count := lineBreaks(p.source[p.written:before]), 1
	opener, closer := p.tokens.At(i-1), p.tokens.At(i)
	switch {
	case p.written == p.start:
		count = min(had, 1, int(p.start)) // only after front matter
	case blank, had > 1 && (!opener.Opens() || opener.End != p.written) && (!closer.Closes() || closer.Start != before):
		count = 2
	}
	p.space(before, strings.Repeat(p.ending, count)+strings.Repeat(indentation, level))
	p.level, p.column, p.startsLine = level, level*len(indentation), true
}

func (p *printer) space(before uint32, space string) {
	p.edits = replace(p.edits, p.source, text.Span{Start: p.written, End: before}, space)
	p.written, p.column = before, p.column+len(space)
}

func (p *printer) copy(at text.Span) {
	written := at.In(p.source)
	if i := strings.LastIndexAny(written, "\r\n"); i >= 0 {
		p.column, written = 0, written[i+1:]
	}
	p.written, p.column = at.End, p.column+utf8.RuneCountInString(written)
}

func (p *printer) token(t syntax.Token) {
	if word := t.Keyword(); word != "" {
		if p.upper {
			word = strings.ToUpper(word)
		}
		if word != t.In(p.source) {
			p.edits = append(p.edits, text.Edit{Span: t.Span, Text: word})
		}
	}
	p.copy(t.Span)
	p.startsLine = false
}
