package hook

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"rockygo/internal/project"
)

// Origin is the part of a webhook's address that may be shown: its scheme and
// host. It is "" if no request can go there.
func Origin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}

// shortestSecret keeps "/" and "v2" from being found inside unrelated words.
const shortestSecret = 8

// secretsOf hides what the webhooks send, should a command or a server repeat it.
func secretsOf(webhooks []project.Webhook) *strings.Replacer {
	var values []string
	for _, w := range webhooks {
		if parsed, err := url.Parse(w.URL); err == nil {
			password, _ := parsed.User.Password()
			values = append(values, parsed.RequestURI(), parsed.Path, parsed.RawQuery, password)
		}
		for _, value := range w.Headers {
			_, credential, _ := strings.Cut(value, " ") // as in "Bearer TOKEN"
			values = append(values, value, credential)
		}
	}
	// Longest first, or a value that starts another would leave that one's tail.
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		if len(value) >= shortestSecret {
			pairs = append(pairs, value, "***")
		}
	}
	return strings.NewReplacer(pairs...)
}
