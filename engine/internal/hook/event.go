package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"
)

// Kind names an event as its payload does: its key in [hook], without on_.
type Kind string

// The events.
const (
	PipelineStart     Kind = "pipeline_start"
	DiscoverComplete  Kind = "discover_complete"
	CompileComplete   Kind = "compile_complete"
	PipelineComplete  Kind = "pipeline_complete"
	PipelineError     Kind = "pipeline_error"
	BeforeMaterialize Kind = "before_materialize"
	AfterMaterialize  Kind = "after_materialize"
	MaterializeError  Kind = "materialize_error"
	BeforeModelRun    Kind = "before_model_run"
	AfterModelRun     Kind = "after_model_run"
	ModelError        Kind = "model_error"
	BeforeChecks      Kind = "before_checks"
	CheckResult       Kind = "check_result"
	AfterChecks       Kind = "after_checks"
	DriftDetected     Kind = "drift_detected"
	AnomalyDetected   Kind = "anomaly_detected"
	StateSynced       Kind = "state_synced"
	BudgetBreach      Kind = "budget_breach"
)

// Key is the event's key in [hook].
func (k Kind) Key() string { return "on_" + string(k) }

// KindOf is the inverse of Key.
func KindOf(key string) Kind { return Kind(strings.TrimPrefix(key, "on_")) }

// Event is the payload that a hook gets.
type Event struct {
	Kind       Kind      `json:"event"`
	RunID      string    `json:"run_id"`
	Pipeline   string    `json:"pipeline"`
	Timestamp  time.Time `json:"timestamp"`
	Model      string    `json:"model,omitempty"`
	Table      string    `json:"table,omitempty"`
	DurationMS *int64    `json:"duration_ms,omitempty"`
	Error      string    `json:"error,omitempty"`
	Metadata   Metadata  `json:"metadata"`
}

// Metadata holds the facts that only some kinds of event have.
type Metadata map[string]any

// stamped is the event as it is sent: with the time, and with no secret in its free text.
func (e Event) stamped(redact func(string) string) Event {
	own := Metadata{}
	maps.Copy(own, e.Metadata)
	for key, value := range own {
		if text, ok := value.(string); ok {
			own[key] = redact(text)
		}
	}
	e.Timestamp, e.Error, e.Metadata = time.Now().UTC().Truncate(time.Millisecond), redact(e.Error), own
	return e
}

// subject is the model or the table that the event is about, or "".
func (e Event) subject() string { return cmp.Or(e.Model, e.Table) }

// field gives a field of the payload as text, or "" if there is none. As in a
// template, the event keeps its on_.
func (e Event) field(name string) string {
	if key, ok := strings.CutPrefix(name, "metadata."); ok {
		return textOf(e.Metadata[key])
	}
	if name == "duration_ms" && e.DurationMS != nil {
		return fmt.Sprint(*e.DurationMS)
	}
	return map[string]string{
		"event": e.Kind.Key(), "run_id": e.RunID, "pipeline": e.Pipeline, "timestamp": e.Timestamp.Format(time.RFC3339Nano),
		"model": e.Model, "table": e.Table, "error": e.Error,
	}[name]
}

func textOf(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	return string(encode(value))
}

// encode gives compact JSON. Payloads hold only text, finite numbers, lists and maps, which always encode.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
