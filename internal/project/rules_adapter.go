package project

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"rockygo/internal/project/internal/settings"
)

// adapterRules are the rules that hold even for commands that never connect.
func (c *checker) adapterRules(a *Adapter) {
	at, kind := adapterPlace(a), adapterTypeNamed(a.Type)
	if a.awaits("type") {
		return
	}
	if kind.name == "" {
		var known []string
		for _, t := range adapterTypes {
			known = append(known, t.name)
		}
		c.fail("V017", at.in("type"), "unknown type `%s`; the types are: %s", a.Type, strings.Join(known, ", ")).
			help(settings.Suggest(a.Type, known))
		return
	}
	switch {
	case a.Type == "trino" || a.awaits("kind"):
	case !kind.data && a.Kind != "discovery":
		c.fail("V032", at.in("kind"), "%s can only discover sources, and must say so", a.Type).help(`set kind = "discovery"`)
	case !kind.discovery && a.Kind == "discovery":
		c.fail("V032", at.in("kind"), "%s cannot discover sources", a.Type).help(`remove the key, or set kind = "data"`)
	}
	switch {
	case a.Type == "manual" && len(a.unset) == 0:
		c.manualSchemas(a)
	case a.Type != "manual" && a.Schemas != nil:
		c.fail("V057", at.in("schemas"), "only an adapter of type manual can list `schemas`")
	case a.Type == "fivetran":
		needs := map[string][]string{
			"file": {"file_root"}, "object_store": {"object_store_url"}, "valkey": {"valkey_url"}, "tiered": {"object_store_url", "valkey_url"},
		}
		c.backendKeys(at.in("cache"), a.Cache.Backend, needs)
		delete(needs, "file") // shared waits have a place of their own
		c.backendKeys(at.in("ratelimit"), a.RateLimit.Backend, needs)
		c.backendKeys(at.in("stampede"), a.Stampede.Backend, needs)
		c.backendKeys(at.in("circuit_breaker"), a.CircuitBreaker.Backend, needs)
	}
}

func (c *checker) manualSchemas(a *Adapter) {
	at := adapterPlace(a).in("schemas")
	if len(a.Schemas) == 0 {
		c.warn("V057", at, "no `schemas` are listed, so discovery will fail")
	}
	check := func(seen map[string]bool, at place, what, name string) {
		if !isIdentifier(name) {
			c.fail("V057", at, "the %s `%s` is not an identifier", what, name).help(identifierHelp)
		} else if seen[strings.ToLower(name)] {
			c.fail("V057", at, "the %s `%s` is listed twice", what, name)
		}
		seen[strings.ToLower(name)] = true
	}
	schemas := map[string]bool{}
	for i, schema := range a.Schemas {
		check(schemas, at.item(i).in("name"), "schema", schema.Name)
		if len(schema.Tables) == 0 {
			c.fail("V057", at.item(i).in("tables"), "the schema `%s` lists no tables", schema.Name)
		}
		tables := map[string]bool{}
		for j, table := range schema.Tables {
			check(tables, at.item(i).in("tables").item(j), "table", table)
		}
	}
}

// missingFieldCodes are the fields whose absence is not V011.
var missingFieldCodes = map[string]string{"http_path": "V012", "api_key": "V014", "api_secret": "V015", "destination_id": "V016"}

// connection checks what an adapter needs in order to connect.
func (c *checker) connection(a *Adapter) {
	at := adapterPlace(a)
	for _, key := range adapterTypeNamed(a.Type).required {
		if c.isBlank(at.in(key)) {
			c.fail(cmp.Or(missingFieldCodes[key], "V011"), at.in(key), "%s needs `%s`", a.Type, key)
		}
	}
	if choices, configured := a.auth(); choices != "" && !configured {
		if a.Type == "databricks" {
			c.fail("V013", at.in("token"), "no auth configured (%s)", choices)
		} else {
			c.warn("V011", at, "no auth configured (%s)", choices)
		}
	}
	for _, rule := range connectionRules {
		if slices.Contains(rule.types, a.Type) && rule.broken(a) {
			c.fail("V011", at.in(rule.key...), "%s", rule.message)
		}
	}
}

// auth lists the ways that the type can log in, or gives "" if the file need hold none.
func (a *Adapter) auth() (choices string, configured bool) {
	password := a.Username != "" && a.Password.IsSet()
	switch a.Type {
	case "databricks":
		return "token or client_id/secret", a.Token.IsSet() || a.ClientID != "" && a.ClientSecret.IsSet()
	case "snowflake":
		return "pat, oauth_token, or username with private_key_path or password",
			a.PAT.IsSet() || a.OAuthToken.IsSet() || password || a.Username != "" && a.PrivateKeyPath != ""
	case "trino":
		return "token, or username and password", a.Token.IsSet() || password
	case "postgres", "redshift":
		return "password", a.Password.IsSet()
	case "sqlserver":
		return "username and password, oauth_token, or client_id, client_secret and extra.tenant_id",
			password || a.OAuthToken.IsSet() || a.ClientID != "" && a.ClientSecret.IsSet() && a.Extra.TenantID != ""
	}
	return "", false
}

var connectionRules = []struct {
	types   []string
	key     place
	broken  func(*Adapter) bool
	message string
}{
	{
		[]string{"postgres", "redshift", "sqlserver", "spark"}, place{"host"},
		func(a *Adapter) bool { return !validPort(a.Host) },
		"`host` must be a host name, with an optional port between 1 and 65535",
	},
	{
		[]string{"bigquery"}, place{"project_id"},
		func(a *Adapter) bool { return a.ProjectID != "" && !consistsOf(a.ProjectID, "-") },
		"`project_id` may hold only letters, digits, _ and -",
	},
	{
		[]string{"redshift"}, place{"extra", "merge_mode"},
		func(a *Adapter) bool { return a.Extra.MergeMode == "on_conflict" },
		"Redshift has no ON CONFLICT, so `extra.merge_mode` must be merge",
	},
	{
		[]string{"clickhouse"}, place{"extra", "ca_cert"},
		func(a *Adapter) bool { return a.Extra.CACert != "" && !a.Extra.Secure },
		"`extra.ca_cert` needs `extra.secure = true`",
	},
	{
		[]string{"sqlserver"}, place{"host"},
		func(a *Adapter) bool { return strings.Contains(a.Host, `\`) },
		"`host` cannot name an instance; give that instance's port instead",
	},
	{
		[]string{"sqlserver"}, place{"extra", "ca_cert"},
		func(a *Adapter) bool { return a.Extra.CACert != "" && a.Extra.TrustServerCertificate },
		"set `extra.ca_cert` or `extra.trust_server_certificate`, not both",
	},
	{
		[]string{"sqlserver"}, place{"password"},
		func(a *Adapter) bool { return a.Extra.Flavor == "fabric" && a.Password.IsSet() },
		"Fabric does not accept a password; use `oauth_token` or `client_id` and `client_secret`",
	},
	{
		[]string{"sqlserver"}, nil,
		func(a *Adapter) bool {
			password, token, client := a.Password.IsSet(), a.OAuthToken.IsSet(), a.ClientSecret.IsSet()
			return password && (token || client) || token && client
		},
		"set only one of `password`, `oauth_token` and `client_secret`",
	},
	{
		[]string{"spark"}, place{"host"},
		func(a *Adapter) bool { return strings.ContainsAny(a.Host, ";?") },
		"`host` cannot carry URL parameters; use the adapter's own keys",
	},
	{
		[]string{"spark"}, place{"extra", "use_ssl"},
		func(a *Adapter) bool { return a.Token.IsSet() && a.Extra.UseSSL != nil && !*a.Extra.UseSSL },
		"`extra.use_ssl` cannot be false when there is a `token`, which would travel in the clear",
	},
}

// validPort reports whether a host has no port, or a good one after ":" or ",".
func validPort(host string) bool {
	host = strings.TrimPrefix(strings.TrimPrefix(host, "tcp:"), "sc://")
	host, _, _ = strings.Cut(host, "/;")
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	host = host[strings.LastIndexByte(host, ']')+1:]
	mark := strings.IndexAny(host, ":,")
	if mark < 0 {
		return true
	}
	port, err := strconv.ParseUint(strings.TrimSuffix(host[mark+1:], "/"), 10, 16)
	return err == nil && port > 0
}
