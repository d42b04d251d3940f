package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"rockygo/engine"
	"rockygo/internal/project"
)

// startOf is the zero time for a window of all.
func startOf(window string) (time.Time, error) {
	if window == "all" {
		return time.Time{}, nil
	}
	const longest = 200 * 365 * 24 * 60 * 60 // a Duration holds little more
	seconds, ok := project.Duration(window).Seconds()
	if !ok || !strings.ContainsAny(window, "dh") {
		return time.Time{}, fmt.Errorf("--window is %q; it must be all, or a number of days or hours such as 30d or 12h", window)
	}
	return time.Now().UTC().Add(-time.Duration(min(seconds, longest)) * time.Second), nil
}

type scorecardOutput struct {
	header
	By           string              `json:"by"`
	Window       string              `json:"window"`
	WindowStart  time.Time           `json:"window_start,omitzero"`
	Availability string              `json:"availability"`
	Total        int                 `json:"total_decisions"`
	Groups       []*scorecardGroup   `json:"groups"`
	Verified     *verificationRate   `json:"verify_after,omitempty"`
	Unavailable  []unavailableMetric `json:"unavailable_metrics"`
}

type scorecardGroup struct {
	Key            string   `json:"key"`
	Total          int      `json:"total"`
	Allow          int      `json:"allow"`
	Review         int      `json:"require_review"`
	Deny           int      `json:"deny"`
	AcceptanceRate float64  `json:"acceptance_rate"`
	ReviewRate     float64  `json:"review_rate"`
	DenialRate     float64  `json:"denial_rate"`
	Refs           []string `json:"decision_refs"`
}

type verificationRate struct {
	Total    int     `json:"total"`
	Passed   int     `json:"passed"`
	Failed   int     `json:"failed"`
	PassRate float64 `json:"pass_rate"`
}

type unavailableMetric struct {
	section
	Metric string `json:"metric"`
}

func groupKey(d engine.PolicyDecision, by string) string {
	switch {
	case by == "principal":
		return d.Principal
	case by == "scope":
		return d.Model
	case d.Rule == nil:
		return "default"
	}
	return "rule " + strconv.Itoa(*d.Rule)
}

func scorecardOf(trail engine.Trail, by, window string, since time.Time) scorecardOutput {
	out := scorecardOutput{
		header: headerOf("audit"), By: by, Window: window, WindowStart: since, Total: len(trail.Decisions),
		Availability: sectionOf(len(trail.Decisions)).Availability, Groups: []*scorecardGroup{},
		Unavailable: []unavailableMetric{{section{"unavailable", "nothing records that a change was undone"}, "reverts"}},
	}
	byKey := map[string]*scorecardGroup{}
	for _, d := range trail.Decisions {
		key := groupKey(d, by)
		if byKey[key] == nil {
			byKey[key] = &scorecardGroup{Key: key}
			out.Groups = append(out.Groups, byKey[key])
		}
		byKey[key].add(d)
	}
	slices.SortFunc(out.Groups, func(a, b *scorecardGroup) int { return cmp.Or(b.Total-a.Total, cmp.Compare(a.Key, b.Key)) })
	if total := len(trail.Verifications); total > 0 {
		failed := len(slices.DeleteFunc(trail.Verifications, func(v engine.Verification) bool { return v.Passed }))
		out.Verified = &verificationRate{total, total - failed, failed, float64(total-failed) / float64(total)}
	}
	return out
}

func (s *scorecardGroup) add(d engine.PolicyDecision) {
	switch s.Total, s.Refs = s.Total+1, append(s.Refs, refOf(d)); d.Effect {
	case "allow":
		s.Allow++
	case "deny":
		s.Deny++
	default:
		s.Review++
	}
	total := float64(s.Total)
	s.AcceptanceRate, s.ReviewRate, s.DenialRate = float64(s.Allow)/total, float64(s.Review)/total, float64(s.Deny)/total
}

func (g *globals) printScorecard(out scorecardOutput) error {
	if g.JSON() {
		return g.PrintJSON(out)
	}
	percent := func(rate float64) string { return fmt.Sprintf("%.0f%%", 100*rate) }
	printTable(g.Stdout, []string{out.By, "decisions", "allowed", "reviewed", "denied"}, each(out.Groups, func(s *scorecardGroup) []string {
		return []string{visible(s.Key), strconv.Itoa(s.Total), percent(s.AcceptanceRate), percent(s.ReviewRate), percent(s.DenialRate)}
	}))
	if v := out.Verified; v != nil {
		fmt.Fprintf(g.Stdout, "\n%d of %s passed.\n", v.Passed, counted(v.Total, "verification"))
	}
	return nil
}
