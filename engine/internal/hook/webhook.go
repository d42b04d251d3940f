package hook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"rockygo/internal/project"
	"rockygo/internal/version"
)

type webhook struct {
	project.Webhook
	header http.Header
	body   func(Event) []byte
	// fault, if set, is why no request can be made.
	fault error
}

// client follows no redirect, which would hand the headers and the body to an
// address that the config does not name.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

var methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions}

// Method is the HTTP method that a webhook uses, given the one that is written.
func Method(written string) string {
	if method := strings.ToUpper(written); slices.Contains(methods, method) {
		return method
	}
	return http.MethodPost
}

// newWebhook also lists the settings that will not do what they say.
func newWebhook(settings project.Webhook) (w *webhook, doubts []string) {
	w = &webhook{Webhook: settings, header: http.Header{"Content-Type": {"application/json"}, "User-Agent": {"rocky/" + version.Number}}}
	for name, value := range w.Headers {
		w.header.Set(name, value)
	}
	if w.Method = Method(w.Method); !strings.EqualFold(w.Method, settings.Method) {
		doubts = append(doubts, fmt.Sprintf("%q is not an HTTP method, so POST is used", settings.Method))
	}
	if w.Async && w.OnFailure == "abort" {
		doubts = append(doubts, "it is async, so it cannot abort the run; its failure is a warning")
	}
	if doubt := w.chooseBody(); doubt != "" {
		doubts = append(doubts, doubt)
	}
	if Origin(w.URL) == "" {
		w.fault = errors.New("its url is not a well-formed http:// or https:// address")
	}
	if w.fault != nil {
		doubts = append(doubts, w.fault.Error())
	}
	return w, doubts
}

func (w *webhook) chooseBody() (doubt string) {
	name := strings.ToLower(cmp.Or(w.Preset, "generic"))
	shape := presets[name]
	if shape == nil {
		shape, doubt = generic, fmt.Sprintf("there is no preset %q, so it is ignored; the presets are slack, pagerduty, datadog, teams and generic", w.Preset)
	}
	if w.BodyTemplate != "" {
		var t template
		t, w.fault = parseTemplate(w.BodyTemplate)
		w.body = t.render
		return doubt
	}
	if name == "pagerduty" && w.header.Get(routingKeyHeader) == "" {
		doubt = "PagerDuty needs a routing key; give it in headers, as " + routingKeyHeader
	}
	w.body = func(e Event) []byte { return encode(shape(e, w.header)) }
	return doubt
}

// deliver sends the same bytes at each attempt, so a receiver can tell a repeat.
func (w *webhook) deliver(ctx context.Context, e Event) (string, error) {
	if w.fault != nil {
		return "", w.fault
	}
	ctx, cancel := context.WithTimeout(ctx, deliveryLimit)
	defer cancel()
	body := w.body(e)
	for attempts := 1; ; attempts++ {
		err := w.attempt(ctx, body)
		switch {
		case err == nil:
			return "", nil
		case attempts <= w.RetryCount && pause(ctx, milliseconds(w.RetryDelayMS)):
		case attempts > 1:
			return "", fmt.Errorf("%s: %w, on the last of %d attempts", Origin(w.URL), err, attempts)
		default:
			return "", fmt.Errorf("%s: %w", Origin(w.URL), err)
		}
	}
}

// pause reports whether there is time left after it. One that would use it all is not taken.
func pause(ctx context.Context, length time.Duration) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= length {
		return false
	}
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err() == nil
}

// drainBytes is how much of an answer is read, so that its connection can serve again.
const drainBytes = 64 << 10

func (w *webhook) attempt(delivery context.Context, body []byte) error {
	ctx, cancel := context.WithTimeout(delivery, milliseconds(w.TimeoutMS))
	defer cancel()
	response, err := w.send(ctx, body)
	if whole, ok := errors.AsType[*url.Error](err); ok {
		err = whole.Err // the rest quotes the URL
	}
	switch {
	case err != nil && delivery.Err() != nil:
		return fmt.Errorf("it was not delivered in the %.0f s that a webhook gets", deliveryLimit.Seconds())
	case err != nil && ctx.Err() != nil:
		return timedOut(w.TimeoutMS)
	case err != nil:
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, drainBytes)
	return refusalIn(response.StatusCode)
}

func (w *webhook) send(ctx context.Context, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, w.Method, w.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header, request.Host = w.header.Clone(), cmp.Or(w.header.Get("Host"), request.Host)
	if w.Secret.IsSet() {
		mac := hmac.New(sha256.New, []byte(w.Secret.Reveal()))
		mac.Write(body)
		request.Header.Set("X-Rocky-Signature", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	return client.Do(request)
}

// refusalIn quotes nothing that the server wrote, since that may repeat the request.
func refusalIn(status int) error {
	answer := strings.TrimSpace(fmt.Sprintf("it answered %d %s", status, http.StatusText(status)))
	switch status / 100 {
	case 2:
		return nil
	case 3:
		return errors.New(answer + ", and redirects are not followed")
	}
	return errors.New(answer)
}
