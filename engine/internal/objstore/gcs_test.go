package objstore

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The emulator in the conformance suite asks for no credentials, so a fake checks them here.
func TestCloudStorageRequestsCarryTheDefaultCredentials(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/token" && r.FormValue("refresh_token") == "right-secret":
			_, _ = io.WriteString(w, `{"access_token": "granted", "token_type": "Bearer", "expires_in": 3600}`)
		case r.URL.Path == "/token":
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprintf(w, `{"error": "invalid_grant", "error_description": %q}`, r.FormValue("refresh_token"))
		case r.Header.Get("Authorization") == "Bearer granted":
			w.Header().Set("X-Goog-Generation", "7")
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	get := func(secret string) (Object, error) {
		path := filepath.Join(t.TempDir(), "credentials.json")
		credentials, _ := json.Marshal(map[string]string{"type": "authorized_user", "refresh_token": secret, "token_uri": server.URL + "/token"})
		if err := os.WriteFile(path, credentials, 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", path)
		t.Setenv("STORAGE_EMULATOR_HOST", "")
		g := newGCS("bucket", "")
		g.endpoint = server.URL
		return g.Get(t.Context(), "name")
	}
	if found, err := get("right-secret"); found.Version != "7" {
		t.Errorf("got %v, %v", found, err)
	}
	if _, err := get("wrong-secret"); !strings.HasSuffix(fmt.Sprint(err), "400 Bad Request (invalid_grant)") {
		t.Errorf("a wrong secret gave %v", err)
	}
}
