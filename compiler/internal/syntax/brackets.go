package syntax

import "rockygo/internal/dialect"

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

func (s *scanner) pairBrackets(c byte) {
	switch c {
	case '(', '[', '{':
		s.open = append(s.open, len(s.tokens))
	case ')', ']', '}':
		if last := len(s.open) - 1; last >= 0 {
			s.tokens[s.open[last]].closer = int32(len(s.tokens))
			s.open = s.open[:last]
		}
	}
}

// repairBrackets pairs them again when some are never closed. Those are taken to be
// the ones that meet what they cannot hold, as "round(x FROM" does. Otherwise a call
// being typed would take the bracket of the CTE around it, and hide its FROM.
func (s *scanner) repairBrackets() {
	missing, open := len(s.open), s.open[:0]
	for i := range s.tokens {
		for missing > 0 && len(open) > 0 && !s.mayHold(open[len(open)-1], i) {
			missing, open = missing-1, open[:len(open)-1]
		}
		switch t, last := &s.tokens[i], len(open)-1; t.word {
		case "(", "[", "{":
			t.closer, open = 0, append(open, i)
		case ")", "]", "}":
			if last >= 0 {
				s.tokens[open[last]].closer, open = int32(i), open[:last]
			}
		}
	}
}

// mayHold reports whether token i can stand directly inside the bracket at open.
func (s *scanner) mayHold(open, i int) bool {
	word, owner, previous := s.tokens[i].word, &s.tokens[max(open-1, 0)], s.tokens[i-1].word
	switch word {
	case ")", "]", "}":
		return word == closers[s.tokens[open].word]
	case "from", "where", "group", "having", "qualify", "limit", "select", "join":
	default:
		return true
	}
	switch first := s.tokens[open+1].word; first {
	case "select", "with", "values", "table", "pivot", "unpivot", "(":
		return true
	case "from":
		return owner.kind != tokenWord || owner.class != dialect.NotKeyword
	}
	switch owner.word {
	case "extract", "trim", "substring", "overlay":
		return word == "from"
	case "filter":
		return word == "where"
	case "from", "join":
		return word == "join"
	}
	return previous == "distinct" || previous == "within" || previous == "." && s.tokens[i-1].End == s.tokens[i].Start
}

// close consumes the partner of the bracket open, and whatever stands before it.
func (p *parser) close(open *token) {
	closer := closers[open.word]
	if p.accept(closer) {
		return
	}
	if open.closer == 0 && p.atClauseEnd() {
		p.fail(open.Span, "this `"+open.word+"` is never closed", "add `"+closer+"`")
	}
	p.expected("`" + closer + "`")
	if end := int(open.closer); end >= p.index {
		p.salvage(func() bool { return p.index >= end })
		p.seek(max(p.index, end+1))
	}
}
