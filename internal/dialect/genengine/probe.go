package main

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"rockygo/internal/dialect/ask"
)

// sample is a value that functions are tried on.
type sample struct {
	sql, spelling string
	// kind is the pattern that stands for it and its like in a signature.
	kind string
	// parts holds what a result may repeat of it, by the name of the template's variable.
	parts map[string]string
	// family holds the samples that a function mostly takes or refuses together.
	family []*sample
}

// observation is one call that the engine accepted.
type observation struct {
	args   []*sample
	result string
}

// prober finds the signatures of an engine whose catalog has none, by asking for the types of calls.
type prober struct {
	engine   ask.Engine
	families [][]*sample
	// seeds holds the argument lists with which a function is first tried.
	seeds [][]*sample
	// wrongCount is in the message of a refusal that no other arguments of that count escape.
	wrongCount string
	// err is the first failure to reach the engine.
	err error
}

// newProber reads families of samples, one to a line, as "letter = sql ~ kind ~ part:value ; …".
// A seed is a word of those letters.
func newProber(ctx context.Context, engine ask.Engine, families, seeds, wrongCount string) *prober {
	p, lettered := &prober{engine: engine, wrongCount: wrongCount}, map[rune]*sample{}
	for line := range strings.SplitSeq(strings.TrimSpace(families), "\n") {
		var family []*sample
		for entry := range strings.SplitSeq(line, " ; ") {
			cells := strings.Split(entry, " ~ ")
			s := &sample{sql: cells[0], kind: cells[1], parts: map[string]string{}}
			if sql, ok := strings.CutPrefix(s.sql[1:], " = "); ok {
				lettered[rune(s.sql[0])], s.sql = s, sql
			}
			for _, part := range cells[2:] {
				name, value, _ := strings.Cut(part, ":")
				s.parts[name] = value
			}
			columns, err := engine.Describe(ctx, "SELECT "+s.sql)
			if err != nil {
				p.err = err
				return p
			}
			s.spelling, family = columns[0].Type, append(family, s)
		}
		for _, s := range family {
			s.family = family
		}
		p.families = append(p.families, family)
	}
	p.seeds = [][]*sample{nil}
	for seed := range strings.FieldsSeq(seeds) {
		var args []*sample
		for _, letter := range seed {
			args = append(args, lettered[letter])
		}
		p.seeds = append(p.seeds, args)
	}
	return p
}

// study is the probing of one function with one count of arguments.
type study struct {
	*prober
	spell func(args []string) string
	// tried holds whether the engine took each call.
	tried      map[string]bool
	seen       []observation
	miscounted bool
}

// try asks for several calls at once, and reports whether the engine took them all.
func (s *study) try(ctx context.Context, calls ...[]*sample) bool {
	var (
		fresh        [][]*sample
		texts, items []string
	)
	for _, args := range calls {
		written := make([]string, len(args))
		for i, arg := range args {
			written[i] = arg.sql
		}
		text := s.spell(written)
		if taken, tried := s.tried[text]; !tried {
			fresh, texts, items = append(fresh, args), append(texts, text), append(items, text+" AS c"+strconv.Itoa(len(items)))
		} else if !taken {
			return false
		}
	}
	if fresh == nil || s.err != nil {
		return s.err == nil
	}
	columns, err := s.engine.Describe(ctx, "SELECT "+strings.Join(items, ", "))
	if refusal, refused := errors.AsType[ask.Refusal](err); refused {
		s.miscounted = strings.Contains(string(refusal), s.wrongCount)
	} else if err != nil {
		s.err = err
	}
	if len(columns) != len(fresh) {
		if len(fresh) == 1 {
			s.tried[texts[0]] = false
		}
		return false
	}
	for i, args := range fresh {
		s.tried[texts[i]], s.seen = true, append(s.seen, observation{args, columns[i].Type})
	}
	return true
}

// vary puts every sample in some places of a call that the engine takes. A family whose first is refused is passed over.
func (s *study) vary(ctx context.Context, base []*sample, places ...int) {
	var all [][]*sample
	var byFamily [][][]*sample
	for _, family := range s.families {
		var calls [][]*sample
		for _, member := range family {
			call := slices.Clone(base)
			for _, place := range places {
				call[place] = member
			}
			calls = append(calls, call)
		}
		all, byFamily = append(all, calls...), append(byFamily, calls)
	}
	if s.try(ctx, all...) {
		return
	}
	for i, calls := range byFamily {
		if (slices.Contains(s.families[i], base[places[0]]) || s.try(ctx, calls[0])) && !s.try(ctx, calls...) {
			for _, call := range calls {
				s.try(ctx, call)
			}
		}
	}
}

// explore varies each argument of the seeds that the engine takes, and then each pair that decides the result.
func (s *study) explore(ctx context.Context, count int) {
	for _, seed := range s.seeds {
		if len(seed) != count {
			continue
		}
		first := s.seen == nil
		if !s.try(ctx, seed) && s.miscounted && first {
			return
		}
		for place := 0; first && s.seen != nil && place < count; place++ {
			s.vary(ctx, seed, place)
		}
	}
	if count > 1 && s.seen != nil { // a wide seed may hide what narrower arguments give together
		s.vary(ctx, s.seen[0].args, 0, count-1)
	}
	deciding := decidingPlaces(s.seen)
	if len(deciding) == 1 && count > 1 {
		// Another place may matter only beside some other first argument.
		for _, o := range firstOfEach(s.seen, func(o observation) string { return o.args[deciding[0]].family[0].sql }) {
			s.vary(ctx, o.args, (deciding[0]+1)%count)
		}
		deciding = decidingPlaces(s.seen)
	}
	if len(deciding) == 2 {
		for _, o := range firstOfEach(s.seen, func(o observation) string { return o.args[deciding[0]].sql }) {
			s.vary(ctx, o.args, deciding[1])
		}
	}
}

func firstOfEach(seen []observation, key func(observation) string) (firsts []observation) {
	met := map[string]bool{}
	for _, o := range seen {
		if !met[key(o)] {
			met[key(o)], firsts = true, append(firsts, o)
		}
	}
	return firsts
}

const mostArguments = 4

// function returns the rows of a function with any count of arguments. spell writes a call.
func (p *prober) function(ctx context.Context, kind, name string, spell func(args []string) string) (rows []string) {
	var fixed []string // for each count, its one result if it has but one
	for count := 0; count <= mostArguments; count++ {
		found := p.signatures(ctx, count, spell)
		for _, s := range found {
			rows = append(rows, row(kind, name, s.result, "-", s.params...))
		}
		if fixed = append(fixed, ""); len(found) == 1 && !strings.Contains(found[0].result, "arg") {
			fixed[count] = found[0].result
		}
	}
	// One that has the same result for two, three and four arguments is taken to go on so.
	if last := fixed[mostArguments]; last != "" && last == fixed[2] && last == fixed[3] {
		rows[len(rows)-1] = strings.Replace(rows[len(rows)-1], "\t-\t", "\t*\t", 1)
	}
	if rows == nil {
		return []string{row(kind, name, unexplained, "*")}
	}
	return rows
}

func (p *prober) signatures(ctx context.Context, count int, spell func(args []string) string) []signature {
	s := &study{prober: p, spell: spell, tried: map[string]bool{}}
	s.explore(ctx, count)
	return generalize(s.seen)
}

// operators returns the rows of infix operators, and of the minus sign.
func (p *prober) operators(ctx context.Context, only selection, symbols ...string) (rows []string) {
	for _, symbol := range slices.DeleteFunc(symbols, func(symbol string) bool { return !only.has(symbol) }) {
		s := &study{prober: p, spell: func(args []string) string { return strings.Join(args, " "+symbol+" ") }, tried: map[string]bool{}}
		for _, left := range slices.Concat(p.families...) {
			s.vary(ctx, []*sample{left, left}, 1)
		}
		for _, found := range generalize(s.seen) {
			rows = append(rows, row("scalar", symbol, found.result, "-", found.params...))
		}
	}
	for _, found := range p.signatures(ctx, 1, func(args []string) string { return "-(" + args[0] + ")" }) {
		rows = append(rows, row("scalar", "-", found.result, "-", found.params...))
	}
	return rows
}

// callOf spells calls of a function, with a suffix such as an OVER clause.
func callOf(name, suffix string) func([]string) string {
	return func(args []string) string { return name + "(" + strings.Join(args, ", ") + ")" + suffix }
}
