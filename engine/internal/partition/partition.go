// Package partition cuts time into hours, days, months or years, and picks those that a run builds.
//
// A partition is the UTC interval [start, end), and its key is its start, written
// to its grain. Nothing here reads a clock or a file.
package partition

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Grain is the length of a partition: "hour", "day", "month" or "year".
type Grain string

var layouts = map[Grain]string{"hour": "2006-01-02T15", "day": "2006-01-02", "month": "2006-01", "year": "2006"}

// Key names the partition that holds a time.
func (g Grain) Key(t time.Time) string { return t.UTC().Format(layouts[g]) }

// Parse returns the start of a key's partition.
func (g Grain) Parse(key string) (time.Time, error) {
	start, err := time.Parse(layouts[g], key)
	if err != nil || g.Key(start) != key || start.Year() == 0 {
		example := g.Key(time.Date(2027, time.May, 9, 6, 0, 0, 0, time.UTC))
		return start, fmt.Errorf("%q is not the key of a partition by %s, which is written like %s", key, g, example)
	}
	return start, nil
}

// IsKey reports whether a key is that of a partition of any grain.
func IsKey(key string) bool {
	for grain := range layouts {
		if _, err := grain.Parse(key); err == nil {
			return true
		}
	}
	return false
}

func (g Grain) add(t time.Time, n int) time.Time {
	switch g {
	case "year":
		return t.AddDate(n, 0, 0)
	case "month":
		return t.AddDate(0, n, 0)
	case "day":
		return t.AddDate(0, 0, n)
	}
	return t.Add(time.Duration(n) * time.Hour)
}

// Window is consecutive partitions, which one write replaces.
type Window struct {
	Keys       []string
	Start, End time.Time
}

// Window returns the span of one partition.
func (g Grain) Window(key string) (Window, error) {
	start, err := g.Parse(key)
	return Window{Keys: []string{key}, Start: start, End: g.add(start, 1)}, err
}

// Literal writes a bound as @start_date and @end_date have it.
func Literal(bound time.Time) string { return bound.Format(time.DateTime) }

// Scheme is how one model is partitioned.
type Scheme struct {
	Grain               Grain
	First               string // "" if no partition is the first
	Lookback, BatchSize int
}

// Choice is what a run asks for. The zero Choice is the partition that holds the present.
type Choice struct {
	From, To string
	Missing  bool
	Lookback *int // overrides the scheme's
}

// limit is far above any backfill, and stops a mistyped year before it costs memory.
const limit = 200_000

// Windows returns what a choice comes to, oldest first. builtAt, which is only for
// Missing, says when a partition was last built, or gives the zero time.
func (s Scheme) Windows(choice Choice, now time.Time, builtAt func(key string) time.Time) ([]Window, error) {
	starts, err := s.span(choice, now)
	if err != nil {
		return nil, err
	}
	if choice.Missing {
		starts = slices.DeleteFunc(starts, func(start time.Time) bool {
			// One that was built while it was still filling lacks its last rows, once it has ended.
			at, end := builtAt(s.Grain.Key(start)), s.Grain.add(start, 1)
			return !at.IsZero() && (!at.Before(end) || now.Before(end))
		})
	}
	if choice.Lookback != nil {
		s.Lookback = *choice.Lookback
	}
	if s.Lookback > limit {
		return nil, fmt.Errorf("a lookback of %d is past the limit of %d partitions", s.Lookback, limit)
	}
	return s.batched(s.withLookback(starts)), nil
}

// span lists the partitions between a choice's bounds.
func (s Scheme) span(choice Choice, now time.Time) (starts []time.Time, _ error) {
	from, to := choice.From, choice.To
	switch {
	case choice.Missing && s.First == "":
		return nil, errors.New("--missing needs first_partition under [strategy], to know where to start")
	case choice.Missing:
		from, to = s.First, s.Grain.Key(now)
	case from == "":
		from, to = s.Grain.Key(now), s.Grain.Key(now)
	}
	first, err := s.Grain.Parse(from)
	if err != nil {
		return nil, err
	}
	last, err := s.Grain.Parse(to)
	if err != nil {
		return nil, err
	}
	for start := first; !start.After(last); start = s.Grain.add(start, 1) {
		if starts = append(starts, start); len(starts) > limit {
			return nil, fmt.Errorf("%s to %s is past the limit of %d partitions in a run", from, to, limit)
		}
	}
	return starts, nil
}

// withLookback adds the partitions before each of some, back to the first at most.
func (s Scheme) withLookback(starts []time.Time) (all []time.Time) {
	floor, err := s.Grain.Parse(s.First)
	if err != nil {
		floor = time.Time{}
	}
	for _, start := range starts {
		earlier := s.Grain.add(start, -s.Lookback)
		if earlier.Before(floor) {
			earlier = floor
		}
		for ; earlier.Before(start); earlier = s.Grain.add(earlier, 1) {
			all = append(all, earlier)
		}
		if all = append(all, start); !start.Before(floor) {
			floor = s.Grain.add(start, 1)
		}
	}
	return all
}

func (s Scheme) batched(starts []time.Time) (windows []Window) {
	for _, start := range starts {
		if n := len(windows); n == 0 || len(windows[n-1].Keys) >= s.BatchSize || !windows[n-1].End.Equal(start) {
			windows = append(windows, Window{Start: start})
		}
		last := &windows[len(windows)-1]
		last.Keys, last.End = append(last.Keys, s.Grain.Key(start)), s.Grain.add(start, 1)
	}
	return windows
}
