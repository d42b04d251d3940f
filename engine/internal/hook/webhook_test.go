package hook

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"
)

const webhookKeys = "[hook.webhooks.on_model_error]\n"

// The key, body and digest are test case 2 of RFC 4231.
func TestSignatureAndExplicitKeys(t *testing.T) {
	f := load(t, nil, webhookKeys+`url = "SERVER/in?x=1"
method = "put"
preset = "Slack"
secret = "Jefe"
headers = { content-type = "text/plain", Host = "named" }
body_template = "what do ya want for nothing?"`)
	f.fail(t, "x")
	r := f.received()[0]
	got := fmt.Sprintln(r.Method, r.RequestURI, r.Host, r.Header["Content-Type"], r.Header.Get("X-Rocky-Signature"), f.logged)
	if want := "PUT /in?x=1 named [text/plain] sha256=5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843 \n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRetriesRepeatTheBodyUntilOneSucceeds(t *testing.T) {
	for retries, want := range map[int]int{0: 1, 1: 2, 5: 3} {
		var calls atomic.Int32
		f := load(t, func(w http.ResponseWriter, _ *http.Request) {
			if calls.Add(1) < 3 {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}, webhookKeys+fmt.Sprintf("url = 'SERVER'\non_failure = 'abort'\nretry_delay_ms = 1\nretry_count = %d", retries))
		err := f.Fire(t.Context(), modelError("x"))
		if got := f.received(); len(got) != want || got[0].body != got[want-1].body || (err == nil) != (want == 3) {
			t.Errorf("with %d retries: %d requests, and %v", retries, len(got), err)
		}
	}
}

func TestFailuresNameTheCauseAndNoSecret(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprintf(conn, "%s,%s\r\n\r\n", r.RequestURI, strings.Fields(r.Header.Get("Authorization"))[1])
		conn.Close()
	}
	for _, c := range []struct {
		keys, want string
		handler    http.HandlerFunc
	}{
		{"", "403 Forbidden", func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.RequestURI, http.StatusForbidden) }},
		{"", "redirects are not followed", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/on", http.StatusTemporaryRedirect) }},
		{"", "malformed HTTP", echo},
		{"timeout_ms = 20", "timed out (timeout_ms is 20)", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		{"retry_count = 1\nretry_delay_ms = 9_000_000_000_000_000", "404", http.NotFound},
		{`headers.X-Key = "opensesame\n"`, "X-Key", nil},
	} {
		f := load(t, c.handler, webhookKeys+"url = 'SERVER/services/T000?sig=abc'\nheaders.Authorization = 'Bearer opensesame'\n"+c.keys)
		f.fail(t, "x")
		contains(t, f.logged, "the on_model_error webhook for orders failed: http://127.0.0.1:", c.want)
		lacks(t, f.logged, "T000", "abc", "opensesame")
		if n := len(f.received()); n > 1 {
			t.Errorf("%s: %d requests", c.want, n)
		}
	}
}

func TestAsyncGoesOnAndIsAwaited(t *testing.T) {
	release := make(chan struct{})
	f := load(t, func(w http.ResponseWriter, _ *http.Request) { <-release; w.WriteHeader(http.StatusGone) },
		webhookKeys+"url = 'SERVER'\nasync = true\non_failure = 'abort'")
	for range 2 * asyncAtOnce {
		f.fail(t, "x")
	}
	close(release)
	f.Wait()
	contains(t, f.logged, "cannot abort")
	if n := strings.Count(f.logged, "410 Gone"); n != 2*asyncAtOnce {
		t.Errorf("%d failures were logged", n)
	}
}

func TestDoubtfulSettings(t *testing.T) {
	for keys, c := range map[string]struct {
		want     string
		requests int
	}{
		"url = 'SERVER'\nmethod = 'SEND'":                                    {"POST is used", 1},
		"url = 'SERVER'\npreset = 'irc'":                                     {"no preset", 1},
		"url = 'SERVER'\npreset = 'pagerduty'":                               {"needs a routing key", 1},
		"url = '/services/T000'":                                             {"not a well-formed", 0},
		"url = 'SERVER/T000%zz'":                                             {"not a well-formed", 0},
		"url = 'SERVER'\nbody_template = '{{#if error}}'":                    {"no {{/if}}", 0},
		"url = 'SERVER'\nbody_template = '{{/if}}'":                          {"no {{#if}}", 0},
		"url = 'SERVER'\nbody_template = '{{#if a}}{{#if b}}{{/if}}{{/if}}'": {"do not nest", 0},
	} {
		f := load(t, nil, webhookKeys+keys)
		contains(t, f.logged, c.want)
		f.fail(t, "x")
		lacks(t, f.logged, "T000")
		if len(f.received()) != c.requests || strings.Contains(f.logged, "failed") != (c.requests == 0) {
			t.Errorf("%s: %d requests, and logged %s", keys, len(f.received()), f.logged)
		}
	}
}

func TestTemplateKeepsTextAsText(t *testing.T) {
	f := load(t, nil, webhookKeys+`url = "SERVER"
secret = "signing-key"
body_template = '{"e":"{{event}}","a":{"m":"{{ error }}{{nope}}{{#if table}} in {{table}}{{/if}}{{#if model}} of {{model}}{{/if}}"},"n":{{metadata.n}},"l":"{{metadata.l}}"}'`)
	e := modelError("\"{{run_id}}\"\n\\<signing-key>")
	e.Metadata = Metadata{"n": 12345678.0, "l": []string{"x"}}
	if err := f.Fire(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	if got, want := f.received()[0].body, `{"e":"on_model_error","a":{"m":"\"{{run_id}}\"\n\\<***> of orders"},"n":12345678,"l":"[\"x\"]"}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func at(value any, path string) string {
	for step := range strings.SplitSeq(path, ".") {
		if list, ok := value.([]any); ok {
			value = list[step[0]-'0']
		} else {
			value = value.(map[string]any)[step]
		}
	}
	return textOf(value)
}

func TestPresets(t *testing.T) {
	const title = "shop: model error (orders)"
	for preset, c := range map[string]struct {
		fields map[string]string
		long   string
		limit  int
	}{
		"generic": {map[string]string{"event": "model_error", "model": "orders", "metadata": "{}"}, "error", 10_000},
		"slack":   {map[string]string{"text": title, "blocks.0.type": "header", "blocks.1.text.type": "plain_text"}, "blocks.1.text.text", 3000},
		"datadog": {map[string]string{"title": title, "alert_type": "error", "tags.1": "pipeline:shop"}, "text", 4000},
		"pagerduty": {map[string]string{
			"routing_key": "key", "event_action": "trigger", "payload.severity": "error", "payload.source": "rocky",
		}, "payload.summary", 1024},
		"teams": {map[string]string{
			"type": "message", "attachments.0.contentType": "application/vnd.microsoft.card.adaptive", "attachments.0.content.body.0.inlines.0.text": title,
		}, "attachments.0.content.body.2.inlines.0.text", 4000},
	} {
		f := load(t, nil, webhookKeys+"url = 'SERVER'\nheaders.x-routing-key = 'key'\npreset = '"+strings.ToUpper(preset)+"'")
		f.fail(t, `"bad" `+strings.Repeat("é", 4500))
		var body any
		r := f.received()[0]
		if err := json.Unmarshal([]byte(r.body), &body); err != nil || r.Header.Get("Content-Type") != "application/json" || f.logged != "" {
			t.Fatalf("%s: %v, %v, %s", preset, err, r.Header, f.logged)
		}
		for path, want := range c.fields {
			if got := at(body, path); got != want {
				t.Errorf("%s: %s is %q, want %q", preset, path, got, want)
			}
		}
		text := at(body, c.long)
		if contains(t, text, `"bad" é`); len(text) > c.limit || strings.ContainsRune(text, utf8.RuneError) {
			t.Errorf("%s: %s has %d bytes, or a broken character", preset, c.long, len(text))
		}
	}
}

func TestPresetsNotifyNobody(t *testing.T) {
	e := Event{Kind: MaterializeError, Table: "<!channel>", Error: "bad value @all"}
	lacks(t, slack(e, nil).(object)["text"].(string), "<!channel>")
	lacks(t, string(encode(datadog(e, nil))), "@all")
}
