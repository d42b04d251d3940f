package partition

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestWindows(t *testing.T) {
	// It is still the 1st of March in UTC.
	now := time.Date(2028, time.March, 2, 1, 30, 0, 0, time.FixedZone("east", 3*3600))
	built := map[string]time.Time{
		"2028-02-26": now, "2028-02-28": now,
		"2028-02-29": time.Date(2028, time.February, 29, 23, 0, 0, 0, time.UTC), // before it ended
		"2028-03-01": now,
	}
	for _, c := range []struct {
		scheme Scheme
		choice Choice
		want   string
	}{
		{Scheme{Grain: "hour"}, Choice{}, "2028-03-01T22"},
		{Scheme{Grain: "day", Lookback: 2}, Choice{}, "2028-02-28 2028-02-29 2028-03-01"},
		{Scheme{Grain: "day", Lookback: 2}, Choice{Lookback: new(0)}, "2028-03-01"},
		{Scheme{Grain: "month", Lookback: 9, First: "2027-12", BatchSize: 3}, Choice{}, "2027-12+2028-01+2028-02 2028-03"},
		{Scheme{Grain: "year", Lookback: 1, First: "2027"}, Choice{From: "2024", To: "2025"}, "2024 2025"},
		{Scheme{Grain: "year", Lookback: 9}, Choice{From: "0002", To: "0002"}, "0001 0002"},
		{Scheme{Grain: "day", First: "2028-02-25", BatchSize: 9}, Choice{Missing: true}, "2028-02-25 2028-02-27 2028-02-29"},
		{Scheme{Grain: "day", First: "2028-02-26", BatchSize: 9, Lookback: 1}, Choice{Missing: true}, "2028-02-26+2028-02-27+2028-02-28+2028-02-29"},
		{Scheme{Grain: "year", First: "2030"}, Choice{Missing: true}, ""},
		{Scheme{Grain: "day"}, Choice{Missing: true}, "--missing needs first_partition under [strategy], to know where to start"},
		{Scheme{Grain: "hour"}, Choice{From: "2028-03-01T6", To: "2028-03-01T07"}, `"2028-03-01T6" is not the key of a partition by hour, which is written like 2027-05-09T06`},
		{Scheme{Grain: "hour"}, Choice{From: "0228-03-01T06", To: "2028-03-01T07"}, "0228-03-01T06 to 2028-03-01T07 is past the limit of 200000 partitions in a run"},
	} {
		windows, err := c.scheme.Windows(c.choice, now, func(key string) time.Time { return built[key] })
		var got []string
		for _, w := range windows {
			if got = append(got, strings.Join(w.Keys, "+")); c.scheme.Grain.Key(w.Start) != w.Keys[0] || c.scheme.Grain.Key(w.End.Add(-1)) != w.Keys[len(w.Keys)-1] {
				t.Errorf("%v has the wrong bounds", w)
			}
		}
		if err != nil {
			got = []string{fmt.Sprint(err)}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v with %+v gives %q, want %q", c.scheme, c.choice, got, c.want)
		}
	}
}
