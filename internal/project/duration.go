package project

import (
	"math"
	"strconv"
	"strings"

	"rockygo/internal/project/internal/settings"
)

// Duration is a positive integer followed by a unit letter, such as "12h".
type Duration string

const day = 24 * 60 * 60

var unitSeconds = map[byte]int64{'s': 1, 'm': 60, 'h': 60 * 60, 'd': day, 'y': 365 * day}

// Seconds converts a duration in s, m, h or d. It reports false for anything else.
func (d Duration) Seconds() (int64, bool) { return d.in("smhd") }

// Days converts a duration in d or y. It reports false for anything else.
func (d Duration) Days() (int64, bool) {
	seconds, ok := d.in("dy")
	return seconds / day, ok
}

func (d Duration) in(units string) (int64, bool) {
	if d == "" || strings.IndexByte(units, d[len(d)-1]) < 0 {
		return 0, false
	}
	unit := unitSeconds[d[len(d)-1]]
	count, err := strconv.ParseUint(string(d[:len(d)-1]), 10, 63)
	if err != nil || count == 0 || int64(count) > math.MaxInt64/unit {
		return 0, false
	}
	return int64(count) * unit, true
}

// Interval is a count and a unit word, such as "6 hours".
type Interval string

// DecodeSetting implements settings.Custom.
func (i *Interval) DecodeSetting(d *settings.Decoder, n *settings.Node) {
	if !d.Expect(n, settings.String) {
		return
	}
	if words := strings.Fields(strings.ToLower(n.Text)); len(words) == 2 {
		_, err := strconv.ParseUint(words[0], 10, 32)
		switch strings.TrimSuffix(words[1], "s") {
		case "second", "minute", "hour", "day":
			if err == nil {
				*i = Interval(n.Text)
				return
			}
		}
	}
	d.Fail(n, `write it like "6 hours"`, "must be a whole number of seconds, minutes, hours or days")
}
