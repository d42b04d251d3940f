package conformance

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDiscoveryInAnIcebergCatalog(t *testing.T) {
	catalog := serverAt(t, "ROCKY_TEST_ICEBERG") + "/v1/lake"
	create := func(path, body string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, catalog+path, strings.NewReader(body))
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		if response.Body.Close(); response.StatusCode != http.StatusOK {
			t.Fatalf("POST %s: %s", path, response.Status)
		}
	}
	prefix := "t" + strings.ToLower(rand.Text()[:8]) + "__"
	for namespace, tables := range map[string][]string{"acme__shop": {"orders", "carts"}, "zeta__shop": nil, "odd": {"other"}} {
		create("/namespaces", `{"namespace": ["`+prefix+namespace+`"]}`)
		for _, table := range tables {
			create("/namespaces/"+prefix+namespace+"/tables",
				`{"name": "`+table+`", "schema": {"type": "struct", "fields": [{"id": 1, "name": "id", "type": "long", "required": true}]}}`)
		}
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "rocky.toml"), fmt.Appendf(nil, `
adapter.default = { type = "duckdb", path = "yard.duckdb" }
adapter.lake = { type = "iceberg", kind = "discovery", host = %q }
[pipeline.copy]
source.discovery.adapter = "lake"
source.schema_pattern = { prefix = %q, separator = "__", components = ["client", "app"] }
target = { catalog_template = "yard", schema_template = "raw_{client}" }
`, catalog, prefix), 0o600))
	var found struct {
		Sources []struct {
			ID     string
			Tables []struct{ Name string }
		}
	}
	must(t, json.Unmarshal(rocky(t, dir, "discover"), &found))
	if got, want := strings.ReplaceAll(fmt.Sprint(found.Sources), prefix, ""), "[{acme__shop [{carts} {orders}]} {zeta__shop []}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if report := string(rocky(t, dir, "doctor", "--check", "auth")); !strings.Contains(report, "the catalog answers") {
		t.Errorf("the doctor says %s", report)
	}
}
