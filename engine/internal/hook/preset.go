package hook

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

// presets shape an event as a service expects it. Each keeps within the
// service's limits, and uses elements in which an event's text is not markup.
var presets = map[string]func(Event, http.Header) any{
	"generic": generic, "slack": slack, "pagerduty": pagerDuty, "datadog": datadog, "teams": teams,
}

type object = map[string]any

func generic(e Event, _ http.Header) any { return e }

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// slack gives a Block Kit message. Its text is what a notification shows.
func slack(e Event, _ http.Header) any {
	block := func(kind, text string) object {
		return object{"type": kind, "text": object{"type": "plain_text", "text": text, "emoji": false}}
	}
	return object{
		"text":   slackEscapes.Replace(e.title()),
		"blocks": []object{block("header", clip(e.title(), 150)), block("section", clip(e.details(), 3000))},
	}
}

// routingKeyHeader is where the config gives the key that PagerDuty wants in the body.
const routingKeyHeader = "X-Routing-Key"

// pagerDuty gives a trigger of the Events API v2. Its dedup_key makes one alert of all the attempts at a delivery.
func pagerDuty(e Event, header http.Header) any {
	identity := sha256.Sum256(encode(e))
	summary := e.title()
	if firstLine, _, _ := strings.Cut(e.Error, "\n"); firstLine != "" {
		summary += ": " + firstLine
	}
	e.Error = clip(e.Error, longestText)
	return object{
		"routing_key": header.Get(routingKeyHeader), "event_action": "trigger", "dedup_key": hex.EncodeToString(identity[:]),
		"payload": object{
			"summary": clip(summary, 1024), "severity": e.severity(), "source": "rocky", "timestamp": e.Timestamp,
			"group": e.Pipeline, "class": e.Kind, "custom_details": e,
		},
	}
}

// datadog gives an event of the Events API v1, where @name would notify someone.
func datadog(e Event, _ http.Header) any {
	unmention := strings.NewReplacer("@", "@\u200b").Replace
	return object{
		"title": unmention(e.title()), "text": clip(unmention(e.details()), longestText), "alert_type": e.severity(),
		"date_happened": e.Timestamp.Unix(), "aggregation_key": e.RunID,
		"tags": []string{"source:rocky", "pipeline:" + e.Pipeline, "event:" + string(e.Kind)},
	}
}

// teams gives a message with one Adaptive Card. A TextRun, unlike a TextBlock, has no Markdown.
func teams(e Event, _ http.Header) any {
	line := func(text, weight string) object {
		return object{"type": "RichTextBlock", "inlines": []object{{"type": "TextRun", "text": text, "weight": weight}}}
	}
	body := []object{line(e.title(), "bolder")}
	for _, text := range strings.SplitN(clip(e.details(), longestText), "\n", 20) {
		if text != "" {
			body = append(body, line(text, "default"))
		}
	}
	card := object{"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.2", "body": body}
	return object{"type": "message", "attachments": []object{{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}}}
}

// title gives "shop: model error (orders)".
func (e Event) title() string {
	title := e.Pipeline + ": " + strings.ReplaceAll(string(e.Kind), "_", " ")
	if subject := e.subject(); subject != "" {
		title += " (" + subject + ")"
	}
	return title
}

// details gives a line to each fact that the title lacks. The error, which may be long, is last.
func (e Event) details() string {
	names := []string{"run_id", "duration_ms"}
	for _, key := range slices.Sorted(maps.Keys(e.Metadata)) {
		names = append(names, "metadata."+key)
	}
	var lines []string
	for _, name := range append(names, "error") {
		if value := e.field(name); value != "" {
			lines = append(lines, strings.TrimPrefix(name, "metadata.")+": "+value)
		}
	}
	return strings.Join(lines, "\n")
}

// severity is in the words that PagerDuty and Datadog share.
func (e Event) severity() string {
	switch {
	case e.Error != "":
		return "error"
	case e.Metadata["passed"] == false:
		return cmp.Or(e.field("metadata.severity"), "error")
	case e.Kind == DriftDetected, e.Kind == AnomalyDetected, e.Kind == BudgetBreach, e.Kind == AfterChecks && e.field("metadata.failed") != "0":
		return "warning"
	}
	return "info"
}

const longestText = 4000

// clip cuts text to so many bytes, which is then within a limit on characters however they are counted.
func clip(text string, limit int) string {
	const mark = "..."
	if len(text) <= limit {
		return text
	}
	end := limit - len(mark)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + mark
}
