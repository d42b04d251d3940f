package project

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"rockygo/internal/project/internal/settings"
)

const hidden = "***"

// Secret is a credential. Printing or marshalling one gives "***"; only Reveal
// gives its value. The zero Secret is empty.
type Secret struct {
	value *string // a pointer, so that even reflection prints only an address
}

// Reveal returns the credential, to be handed to a driver and nowhere else.
func (s Secret) Reveal() string {
	if s.value == nil {
		return ""
	}
	return *s.value
}

// IsSet reports whether the credential is present and not empty.
func (s Secret) IsSet() bool { return s.Reveal() != "" }

// Format implements fmt.Formatter.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hidden) }

// MarshalText implements encoding.TextMarshaler.
func (Secret) MarshalText() ([]byte, error) { return []byte(hidden), nil }

// DecodeSetting implements settings.Custom.
func (s *Secret) DecodeSetting(d *settings.Decoder, n *settings.Node) {
	if d.Expect(n, settings.String) {
		s.value, n.Secret = new(n.Text), true
	}
}

// minRedacted is the shortest value that is replaced wherever it occurs. Shorter
// ones, such as "dev" or "4", would be found inside unrelated words.
const minRedacted = 8

// redactor replaces sensitive values in a message.
type redactor struct {
	long  *strings.Replacer
	short *regexp.Regexp // credentials below minRedacted, as whole words; may be nil
}

// newRedactor hides the credentials, and prints ${NAME} for each value that a
// variable supplied, except variables that name a target.
func newRedactor(variables []settings.Variable, credentials []string) redactor {
	public := map[string]bool{}
	for _, v := range variables {
		public[v.Name] = public[v.Name] || namesTarget(v.Node)
	}
	var pairs [][2]string
	for _, v := range variables {
		if len(v.Value) >= minRedacted && !public[v.Name] {
			pairs = append(pairs, [2]string{v.Value, "${" + v.Name + "}"})
		}
	}
	var short []string
	for _, credential := range credentials {
		if len(credential) >= minRedacted {
			pairs = append(pairs, [2]string{credential, hidden})
		} else if credential != "" {
			short = append(short, asWord(credential))
		}
	}
	// Longest first, or a value that starts another would leave that one's tail.
	slices.SortStableFunc(pairs, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	var flat []string
	for _, pair := range pairs {
		flat = append(flat, pair[:]...)
	}
	r := redactor{long: strings.NewReplacer(flat...)}
	if short != nil {
		r.short = regexp.MustCompile(strings.Join(short, "|"))
		r.short.Longest()
	}
	return r
}

func asWord(s string) string {
	pattern := regexp.QuoteMeta(s)
	if isIdentifier(s[:1]) {
		pattern = `\b` + pattern
	}
	if isIdentifier(s[len(s)-1:]) {
		pattern += `\b`
	}
	return pattern
}

func namesTarget(n *settings.Node) bool {
	if n == nil || n.Parent.Key != "target" {
		return false
	}
	return slices.Contains([]string{"catalog", "schema", "table", "catalog_template", "schema_template"}, n.Key)
}

func (r redactor) redact(s string) string {
	if r.long != nil {
		s = r.long.Replace(s)
	}
	if r.short != nil {
		s = r.short.ReplaceAllLiteralString(s, hidden)
	}
	return s
}

// hideVariables redacts problems in place. Their messages never quote a
// credential key, so only substituted values need hiding.
func hideVariables(doc *settings.Document, problems []*Problem) {
	if len(doc.Variables) == 0 || len(problems) == 0 {
		return
	}
	r := newRedactor(doc.Variables, nil)
	for _, p := range problems {
		p.Field, p.Message, p.Help = r.redact(p.Field), r.redact(p.Message), r.redact(p.Help)
	}
}

// credentials lists the value of every Secret in the config, and the password
// of any that is a URL, which a driver may quote on its own.
func (c *Config) credentials() []string {
	var values []string
	c.doc.Root.Walk(func(n *settings.Node) {
		if n.Secret {
			values = append(values, n.Text, urlPassword(n.Text))
		}
	})
	for _, a := range c.Adapters {
		values = append(values, urlPassword(a.Host))
	}
	return values
}

func urlPassword(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	password, _ := parsed.User.Password()
	return password
}
