package planfile

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/zeebo/blake3"
)

// testdata/run-v1.json holds this plan. The file is never regenerated: a new
// format gets a new file beside it.
var (
	goldenRun = &Run{
		Pipeline: "apiary", Model: new("yield"), ModelsDir: new("R&D/modèles"), Parallel: 2,
		Models: []string{"yield"}, ExecutionLayers: [][]string{{"yield"}},
		Fingerprints: &Fingerprints{Scheme: 1, Models: map[string]string{"yield": "aa"}, Config: "bb"},
	}
	goldenCanonical = `{"kind":"run","payload":{"execution_layers":[["yield"]],"model":"yield","models":["yield"],` +
		`"models_dir":"R&D/modèles","parallel":2,"pipeline":"apiary","policy_capabilities":{"config_fingerprint":"bb",` +
		`"fingerprint_scheme":1,"model_fingerprints":{"yield":"aa"}},"run_all":false}}`
	goldenSum = blake3.Sum256([]byte(goldenCanonical))
	goldenID  = hex.EncodeToString(goldenSum[:])
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func golden() string { return string(must(os.ReadFile("testdata/run-v1.json"))) }

// read stores content as the plan with that id, and reads it back.
func read(t *testing.T, id, content string) (*File, error) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Dir(path(root, id)), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path(root, id), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return Read(root, id)
}

func TestWritesTheGoldenFile(t *testing.T) {
	root := t.TempDir()
	plan := must(New(KindRun, goldenRun, "human", time.Date(2027, 5, 9, 6, 0, 0, 0, time.UTC)))
	if plan.ID != goldenID {
		t.Errorf("id is %s, want %s", plan.ID, goldenID)
	}
	if got := string(must(os.ReadFile(must(plan.Write(root))))); got != golden() {
		t.Errorf("wrote\n%s", got)
	}
	if got := string(must(os.ReadFile(filepath.Join(root, ".rocky", ".gitignore")))); got != "*\n" {
		t.Errorf(".gitignore holds %q", got)
	}
}

func TestReadsTheGoldenFileInAnyLayout(t *testing.T) {
	for name, content := range map[string]string{
		"as written":   golden(),
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(golden(), "\n", "\r\n"),
		"escaped":      strings.NewReplacer("&", `\u0026`, "è", `\u00e8`, "\n", "").Replace(golden()),
	} {
		plan, err := read(t, goldenID, content)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := must(plan.Run()); !reflect.DeepEqual(got, goldenRun) {
			t.Errorf("%s: read %+v", name, got)
		}
	}
}

func TestRefusesWhatIsNotThePlanAskedFor(t *testing.T) {
	other := strings.Repeat("0", 64)
	edited := func(old, text string) string { return strings.Replace(golden(), old, text, 1) }
	for name, c := range map[string]struct{ id, content, want string }{
		"payload edited": {goldenID, edited(`"parallel": 2`, `"parallel": 3`), "was changed"},
		"kind edited":    {goldenID, edited(`"run"`, `"gc"`), "was changed"},
		"id edited":      {goldenID, edited(goldenID, other), "was changed"},
		"renamed":        {other, edited(goldenID, other), "was changed"},
		"later format":   {goldenID, edited(`"format_version": 1`, `"format_version": 9`), "format_version 9"},
		"truncated":      {goldenID, golden()[:200], "not a plan file"},
		"other JSON":     {goldenID, "{}", "no payload"},
		"not an id":      {"../plans", golden(), "not a plan id"},
	} {
		if _, err := read(t, c.id, c.content); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, c.want)
		}
	}
}

func TestUnknownKeysPassOnlyWhenUnset(t *testing.T) {
	decode := func(kind string, payload map[string]any) error {
		_, err := must(New(kind, payload, "human", time.Time{})).Run()
		return err
	}
	if err := decode(KindRun, map[string]any{"rehearse": false, "branch": nil, "filter": ""}); err != nil {
		t.Error(err)
	}
	if err := decode(KindRun, map[string]any{"rehearse": true}); err == nil || !strings.Contains(err.Error(), `"rehearse"`) {
		t.Errorf("got %v, want a refusal that names rehearse", err)
	}
	if err := decode("gc", map[string]any{}); err == nil || !strings.Contains(err.Error(), `"gc"`) {
		t.Errorf("got %v, want a refusal that names gc", err)
	}
}
